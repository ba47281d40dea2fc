#include "pipelines/project/search.h"

#include <ATen/CPUGeneratorImpl.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/linalg_eigh.h>
#include <ATen/ops/randn.h>
#include <ATen/ops/zeros.h>
#include <torch/optim/adam.h>

#include <cmath>
#include <numbers>

#include "pipelines/project/lbfgs.h"

namespace gan::project {
namespace {

/// The gradient of the rows that move: in W, the one that all rows share.
at::Tensor of_moving_rows(const at::Tensor& ws_gradient, bool w_plus) {
  return w_plus ? ws_gradient : ws_gradient.sum(1, /*keepdim=*/true);
}

/// Stretches a move along the axes on which w varies most, and gives a unit move the usual spread of w. Without the
/// ridge, the directions in which w hardly varies would be out of reach, and a photo needs them.
at::Tensor preconditioner_of(const at::Tensor& covariance) {
  constexpr double kRidge = 10;
  const auto [variances, axes] = at::linalg_eigh(covariance.to(at::kDouble));
  const at::Tensor ridged = variances.add(variances.mean(), kRidge);
  return axes.mul(ridged.div(1 + kRidge).sqrt()).mm(axes.t());
}

/// L-BFGS on a preconditioned move away from the start. In W+ the move has a row that all layers share, and then one
/// for each layer, so that the search is as quick as in W while the layers still agree.
class LbfgsSearch : public Search {
 public:
  LbfgsSearch(const Settings& settings, const Start& start, int64_t pictures, at::Device device)
      : w_plus_(settings.w_plus),
        device_(device),
        origin_(start.ws),
        noise_(start.noise.defined() ? start.noise.to(device).expand({pictures, -1}) : at::Tensor()),
        moves_(at::zeros({pictures, w_plus_ ? start.ws.size(0) + 1 : 1, start.ws.size(1)}, at::kDouble)),
        preconditioner_(preconditioner_of(start.covariance)),
        searches_(pictures, Lbfgs(moves_[0].numel(), /*longest_step=*/2)) {}

  Point propose(int /*step*/) override {
    for (auto* to = moves_.data_ptr<double>(); const Lbfgs& search : searches_) {
      to = std::copy(std::begin(search.point()), std::end(search.point()), to);
    }
    const at::Tensor moves = w_plus_ ? moves_.slice(1, 1).add(moves_.slice(1, 0, 1)) : moves_;
    return {origin_.add(moves.matmul(preconditioner_).to(at::kFloat)).contiguous().to(device_), noise_};
  }

  void learn(const Evaluation& evaluation) override {
    at::Tensor gradients =
        of_moving_rows(evaluation.gradient.ws, w_plus_).cpu().to(at::kDouble).matmul(preconditioner_);
    if (w_plus_) gradients = at::cat({gradients.sum(1, /*keepdim=*/true), gradients}, 1);
    const auto size = static_cast<size_t>(gradients.stride(0));
    for (size_t i = 0; i < searches_.size(); ++i) {
      searches_[i].learn(evaluation.figures[i].loss, {gradients.const_data_ptr<double>() + i * size, size});
    }
  }

 private:
  bool w_plus_;
  at::Device device_;
  at::Tensor origin_, noise_, moves_, preconditioner_;
  std::vector<Lbfgs> searches_;
};

/// NVIDIA's method: Adam on w and the noise, with a jitter on w that fades.
class AdamSearch : public Search {
 public:
  AdamSearch(const Settings& settings, const Start& start, const NoiseLayout& layout, int64_t pictures,
             at::Device device)
      : settings_(settings),
        layout_(layout),
        random_(at::make_generator<at::CPUGeneratorImpl>(settings.seed)),
        spread_(std::sqrt(start.covariance.trace().item<double>())),
        origin_(start.ws.to(device)),
        moves_(origin_.new_zeros({pictures, settings.w_plus ? origin_.size(0) : 1, origin_.size(1)})),
        noise_(first_noise(start, pictures, device)),
        adam_(noise_.defined() ? std::vector{moves_, noise_} : std::vector{moves_}) {}

  Point propose(int step) override {
    const Schedule schedule(step, settings_.most_steps());
    adam_.param_groups().front().options().set_lr(schedule.rate);
    // The pictures of a batch share their random numbers, so that none depends on its place.
    const at::Tensor jitter = at::randn(moves_.sizes().slice(1), random_).mul_(schedule.jitter * spread_);
    return {origin_.add(moves_.add(jitter.to(moves_.device(), at::kFloat, /*non_blocking=*/true))), noise_};
  }

  void learn(const Evaluation& evaluation) override {
    moves_.mutable_grad() = of_moving_rows(evaluation.gradient.ws, settings_.w_plus);
    if (noise_.defined()) noise_.mutable_grad() = evaluation.gradient.noise;
    for (int64_t i = 0; i < moves_.size(0); ++i) {
      if (std::isfinite(evaluation.figures[i].loss)) continue;
      for (const at::Tensor& unknown : adam_.param_groups().front().params()) unknown.grad()[i].zero_();
    }
    adam_.step();
    adam_.zero_grad();
    if (noise_.defined()) layout_.normalise(noise_);
  }

 private:
  at::Tensor first_noise(const Start& start, int64_t pictures, at::Device device) const {
    if (layout_.size() == 0) return {};
    return (start.noise.defined() ? start.noise : at::randn({1, layout_.size()}, random_))
        .to(device)
        .repeat({pictures, 1});
  }

  Settings settings_;
  const NoiseLayout& layout_;
  at::Generator random_;
  double spread_;  ///< the usual length of a whole deviation of w
  at::Tensor origin_, moves_, noise_;
  torch::optim::Adam adam_;
};

}  // namespace

Schedule::Schedule(int step, int steps) {
  const double t = static_cast<double>(step) / steps;
  rate = 0.1 * std::min(1.0, 20 * t) * (1 - std::cos(std::numbers::pi * std::min(1.0, 4 * (1 - t)))) / 2;
  jitter = 0.05 * std::pow(std::max(0.0, 1 - t / 0.75), 2);
}

std::unique_ptr<Search> make_search(const Settings& settings, const Start& start, const NoiseLayout& noise,
                                    int64_t pictures, at::Device device) {
  if (settings.method == Method::kAdam) return std::make_unique<AdamSearch>(settings, start, noise, pictures, device);
  return std::make_unique<LbfgsSearch>(settings, start, pictures, device);
}

}  // namespace gan::project
