#include "pipelines/generate/keyframes.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "pipelines/generate/offsets.h"
#include "pipelines/generate/origin.h"

namespace gan::generate {
namespace {

int64_t keyframes_of(const VideoJob& job, int64_t given) {
  constexpr int64_t kMost = 32768;  // they are all held in memory
  const int64_t cells = job.grid.cells();
  if (!job.keyframes && given % cells != 0) {
    throw UsageError(concat(given, " keyframes cannot be shared out among the ", cells,
                            " cells of --grid. Give a multiple of that, or pass --num-keyframes."));
  }
  const int64_t each = job.keyframes.value_or(given / cells);
  if (job.interpolation == Interpolation::kCircle && each != 1) {
    throw UsageError(
        concat("a circle goes round one keyframe, but there are ", each, ". Give one seed for each cell of --grid."));
  }
  if (each > kMost / cells) {
    throw UsageError(
        concat("a video takes at most ", kMost, " keyframes in all. Give fewer, or pass --num-keyframes."));
  }
  return each;
}

std::span<const float> floats_of(const at::Tensor& tensor) {
  return {tensor.const_data_ptr<float>(), static_cast<size_t>(tensor.numel())};
}

}  // namespace

Keyframes::Keyframes(const VideoJob& job, const models::GeneratorInfo& model)
    : job_(job),
      samples_(job.request, model),
      keyframes_(keyframes_of(job, samples_.size())),
      timeline_(job, keyframes_),
      stabilise_(job.stabilise && model.has_transform) {
  if (job.stabilise && !stabilise_) log::info("--stabilize-video has no effect: it is for StyleGAN3.");
  if (stabilise_ && !model.has_mean_latent) {
    throw UserError(concat(model.origin, ": it has no mapping.w_avg to hold on to. Leave --stabilize-video out."));
  }
  if (keyframes_ == 1 && job.interpolation != Interpolation::kCircle) {
    log::info("With one keyframe, the picture does not move, unless you pass --interpolation circle.");
  }
  if (!job.origin.file.empty()) check_origin(job.origin, {samples_.joint_provenance(), samples_[0].output->provenance});
}

Keyframes::Cell Keyframes::cell_through(const std::vector<Sample>& samples, GeneratorSession& session) const {
  const at::Tensor ws = session.ws_of(samples);
  const Sample& first = samples.front();
  if (job_.interpolation == Interpolation::kCircle) {
    // The numbers of its two steps are beyond those of any variation.
    const LatentCircle circle(floats_of(ws), random_step(first, UINT32_MAX, session),
                              random_step(first, UINT32_MAX - 1, session), job_.request.radius.value_or(kUsualRadius));
    return {first, [circle](const Timeline::Moment& moment) { return circle.at(moment.fraction); }};
  }
  return {first, [path = LatentPath(floats_of(ws), mean_, ws.size(2), job_.interpolation)](
                     const Timeline::Moment& moment) { return path.at(moment.keyframe, moment.fraction); }};
}

void Keyframes::map_keyframes(GeneratorSession& session) {
  const at::Tensor mean = session.ws_of(std::array{Sample{.settings = {.truncation = 0}}});
  mean_.assign(floats_of(mean).begin(), floats_of(mean).end());

  std::vector<int64_t> order(job_.grid.cells() * keyframes_);
  std::iota(order.begin(), order.end(), 0);
  if (job_.shuffle_seed) order = NumpyRandom(*job_.shuffle_seed).permutation(std::ssize(order));
  for (int64_t cell = 0; cell < job_.grid.cells(); ++cell) {
    std::vector<Sample> samples;
    for (const int64_t place : std::span(order).subspan(cell * keyframes_, keyframes_)) {
      samples.push_back(samples_[place % samples_.size()]);
      complete_offset(samples.back(), session);
      if (samples.size() > 1) samples.back().noise.reset();  // The first keyframe's serves the whole loop.
    }
    cells_.push_back(cell_through(samples, session));
  }
  mean_.resize(session.info().w_dim);
}

int64_t Keyframes::frames() const { return std::min(timeline_.frames(), job_.most_frames.value_or(INT64_MAX)); }

Sample Keyframes::sample(int64_t frame, int64_t cell) const {
  const Timeline::Moment moment = timeline_.at(frame);
  std::vector<float> w = cells_[cell].path(moment);
  // The first row of w does nothing but move and turn the input.
  if (stabilise_) std::ranges::copy(mean_, w.begin());
  Sample sample{cells_[cell].first.seed, cells_[cell].first.settings};
  sample.use_ws(std::move(w));
  sample.noise = cells_[cell].first.noise;
  sample.repeats = moment.is_held && job_.is_whole();
  return sample;
}

jobs::Provenance Keyframes::provenance() const {
  constexpr std::array kInterpolations = {"cubic", "linear", "slerp", "circle"};
  jobs::Provenance record = samples_.joint_provenance();
  record["grid"] = concat(job_.grid.columns, "x", job_.grid.rows);
  record["num_keyframes"] = keyframes_;
  timeline_.record(record);
  record["interpolation"] = kInterpolations.at(static_cast<size_t>(job_.interpolation));
  if (job_.interpolation == Interpolation::kCircle) samples_.record_radius(record);
  if (job_.shuffle_seed) record["shuffle_seed"] = *job_.shuffle_seed;
  if (stabilise_) record["stabilize_video"] = true;
  return record;
}

}  // namespace gan::generate
