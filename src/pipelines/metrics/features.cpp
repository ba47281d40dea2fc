#include "pipelines/metrics/features.h"

#include <ATen/Context.h>
#include <ATen/ops/_upsample_bicubic2d_aa.h>
#include <ATen/ops/arange.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/empty.h>

#include <cmath>

#include "base/error.h"
#include "ops/reference.h"
#include "runtime/memory.h"

namespace gan::metrics {
namespace {

/// Two taps along one axis, with no antialiasing. They are gathered before they are widened, since from a large picture
/// they read only a part.
at::Tensor two_taps(const at::Tensor& pictures, int64_t axis, int64_t side, bool half_pixel) {
  const int64_t size = pictures.size(axis);
  const double step = static_cast<double>(size) / static_cast<double>(side);
  at::Tensor positions = at::arange(side, pictures.options().dtype(at::kDouble)).mul_(step);
  if (half_pixel) positions.add_((step - 1) / 2).clamp_min_(0);
  const at::Tensor before = positions.to(at::kLong);
  std::array<int64_t, 4> shape{1, 1, 1, 1};
  shape[axis] = side;
  const auto at_index = [&](const at::Tensor& indices) { return pictures.index_select(axis, indices).to(at::kFloat); };
  return at_index(before).lerp_(at_index(before.add(1).clamp_max_(size - 1)),
                                positions.sub_(before).to(at::kFloat).view(shape));
}

at::Tensor without_alpha(const at::Tensor& pictures) {
  if (pictures.size(3) % 2 == 1) return pictures;
  const at::Tensor cover = pictures.slice(3, -1).to(at::kFloat).div_(255);
  return pictures.slice(3, 0, -1).to(at::kFloat).sub_(255).mul_(cover).add_(255.5).to(at::kByte);
}

int batch_for(const FeatureNetworks& networks, int64_t count) {
  // The networks' small last maps fill a card only in a large batch, whatever the generator's is.
  constexpr int kLargestBatch = 64, kBatchOnTheCpu = 4;
  constexpr int64_t kBytes = 64 << 20;
  if (networks.target.device.is_cpu()) return kBatchOnTheCpu;
  if (networks.options.deterministic) return kLargestBatch / 2;
  return runtime::make_plan({}, {count, /*pixels=*/1, kBytes, kLargestBatch}, networks.target).batch;
}

}  // namespace

at::Tensor resized(const at::Tensor& pictures, int64_t side, Resize mode) {
  const at::Tensor colours = without_alpha(pictures);
  const bool half_pixel = mode == Resize::kPyTorch;
  const at::Tensor planes =
      mode == Resize::kClean
          ? at::_upsample_bicubic2d_aa(colours.permute({0, 3, 1, 2}).to(at::kFloat), {side, side},
                                       /*align_corners=*/false)
                .clamp_(0, 255)
          : two_taps(two_taps(colours, 1, side, half_pixel), 2, side, half_pixel).permute({0, 3, 1, 2});
  return planes.expand({-1, 3, -1, -1});
}

void Needs::add(Kind kind) {
  moments |= kind == Kind::kFid;
  inception |= kind == Kind::kKid || kind == Kind::kInceptionScore;
  vgg |= kind == Kind::kPrecisionRecall;
}

FeatureCollector::FeatureCollector(const FeatureNetworks& networks, Needs needs, int64_t count)
    : networks_(networks), needs_(needs), batch_(batch_for(networks, count)) {
  if (needs.inception) features_.inception = at::empty({count, weights::inception::kFeatures});
  if (needs.vgg) features_.vgg = at::empty({count, weights::vgg16::kFeatures});
}

void FeatureCollector::add(const at::Tensor& pictures) {
  if (needs_.runs_inception()) {
    const double half_range = networks_.resize == Resize::kPyTorch ? 127.5 : 128;
    for_inception_.push_back(resized(pictures, weights::inception::kSide, networks_.resize).div(half_range).sub_(1));
  }
  if (needs_.vgg) for_vgg_.push_back(resized(pictures, weights::vgg16::kSide, Resize::kTensorFlow).div(127.5).sub_(1));
  waiting_ += pictures.size(0);
  if (waiting_ >= batch_) flush(/*all=*/false);
}

void FeatureCollector::flush(bool all) {
  const auto join = [](std::vector<at::Tensor>& parts) {
    if (parts.size() > 1) parts = {at::cat(parts)};
  };
  const auto first = [&](const std::vector<at::Tensor>& parts) {
    return parts.empty() ? at::Tensor() : parts[0].slice(0, 0, batch_);
  };
  join(for_inception_);
  join(for_vgg_);
  while (waiting_ >= (all ? 1 : batch_)) {
    if (!runtime::has_memory_for([&] { run(first(for_inception_), first(for_vgg_)); })) {
      if (batch_ == 1 || networks_.options.deterministic)
        throw UserError("out of memory in the feature networks. Free some, or pass a smaller --batch.");
      batch_ = runtime::halved_batch(networks_.target, batch_);
      continue;
    }
    const int64_t taken = std::min<int64_t>(batch_, waiting_);
    waiting_ -= taken;
    done_ += taken;
    for (std::vector<at::Tensor>* parts : {&for_inception_, &for_vgg_}) {
      if (!parts->empty())
        *parts = waiting_ > 0 ? std::vector{parts->front().slice(0, taken)} : std::vector<at::Tensor>();
    }
  }
}

void FeatureCollector::run(const at::Tensor& for_inception, const at::Tensor& for_vgg) {
  const ops::ReferenceScope decompositions(networks_.options.reference_ops);
  // In float32, cuDNN's search tries kernels so slow that it takes longer than it could save.
  const bool searching = at::globalContext().benchmarkCuDNN();
  const auto restore = [searching](at::Context* context) { context->setBenchmarkCuDNN(searching); };
  const std::unique_ptr<at::Context, decltype(restore)> context(&at::globalContext(), restore);
  context->setBenchmarkCuDNN(false);

  const auto keep = [&](const at::Tensor& rows, const at::Tensor& all) {
    all.narrow(0, done_, rows.size(0)).copy_(rows);
  };
  if (needs_.vgg) keep(networks_.vgg->features(for_vgg), features_.vgg);
  if (!needs_.runs_inception()) return;
  const at::Tensor rows = networks_.inception->features(for_inception);
  if (needs_.inception) keep(rows, features_.inception);
  if (needs_.moments) features_.moments.add(rows);
}

Features FeatureCollector::finish() {
  flush(/*all=*/true);
  if (needs_.moments) features_.moments = {done_, features_.moments.sum.cpu(), features_.moments.outer.cpu()};
  for (const at::Tensor& values : {features_.moments.sum, features_.inception, features_.vgg}) {
    if (!values.defined() || std::isfinite(values.sum().item<double>())) continue;
    throw UserError("a feature network gave values that are not finite. Use another copy of its weights.");
  }
  return features_;
}

}  // namespace gan::metrics
