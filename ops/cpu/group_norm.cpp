// Computes  group norm with an optional bias before and SiLU after, on channels-last float32.
// Tiling    A task is a share of one sample's pixels, the same on any number of threads. The first pass sums each
//           channel about its first pixel, in float32 over a run that fits L1 and in float64 from there. The second
//           applies the resulting scale and shift to each channel.
// Traffic   Two reads and one write for each element.
#include <algorithm>
#include <cmath>
#include <vector>

#include "ops/cpu/instruction_sets.h"
#include "ops/cpu/integers.h"
#include "ops/cpu/memory.h"
#include "ops/cpu/threads.h"
#include "ops/detail/kernels.h"

namespace gan::ops::cpu {
namespace {

using detail::GroupNormProblem;

constexpr int64_t kRunPixels = 32;
constexpr int64_t kTaskPixels = 32 * kRunPixels;

/// The mean and the variance of a channel or a group. While a channel is being measured, they hold the sums of the
/// differences from its first pixel and of their squares.
struct Moments {
  double mean = 0, variance = 0;
};

class Sample {
 public:
  Sample(const GroupNormProblem& problem, int64_t index, const simd::Kernels& kernels)
      : problem_(problem),
        kernels_(kernels),
        channels_(problem.x.c),
        pixels_(problem.x.h * problem.x.w),
        x_(static_cast<const float*>(problem.x.data) + index * pixels_ * channels_),
        y_(static_cast<float*>(problem.y.data) + index * pixels_ * channels_) {}

  void normalise() const {
    const std::vector<Moments> moments = measure();
    std::vector<float> origin(channels_), slope(channels_), level(channels_);
    const auto offset = [&](int64_t channel) {
      return problem_.input_bias ? static_cast<const float*>(problem_.input_bias)[channel] : 0.0;
    };
    const int64_t size = channels_ / problem_.groups;
    for (int64_t first = 0; first < channels_; first += size) {
      Moments group;
      for (int64_t c = first; c < first + size; ++c) group.mean += (moments[c].mean + offset(c)) / size;
      for (int64_t c = first; c < first + size; ++c) {
        group.variance += (moments[c].variance + std::pow(moments[c].mean + offset(c) - group.mean, 2)) / size;
      }
      for (int64_t c = first; c < first + size; ++c) {
        origin[c] = moments[c].mean;
        slope[c] = static_cast<const float*>(problem_.weight)[c] / std::sqrt(group.variance + problem_.eps);
        level[c] = static_cast<const float*>(problem_.bias)[c] + slope[c] * (origin[c] + offset(c) - group.mean);
      }
    }
    parallel_for(tasks(), [&](int64_t task, int /*thread*/) {
      const int64_t first = task * kTaskPixels;
      kernels_.normalise_pixels(run(first, kTaskPixels), {origin.data(), slope.data(), level.data()}, problem_.silu,
                                y_ + first * channels_);
    });
  }

 private:
  int64_t tasks() const { return ceil_div(pixels_, kTaskPixels); }

  simd::PixelRun run(int64_t first, int64_t most) const {
    return {x_ + first * channels_, std::min(most, pixels_ - first), channels_};
  }

  std::vector<Moments> measure() const {
    std::vector<Moments> parts(tasks() * channels_);
    parallel_for(tasks(), [&](int64_t task, int /*thread*/) {
      std::vector<float> sums(channels_), squares(channels_);
      const int64_t end = std::min((task + 1) * kTaskPixels, pixels_);
      for (int64_t first = task * kTaskPixels; first < end; first += kRunPixels) {
        kernels_.sum_pixels(run(first, kRunPixels), x_, sums.data(), squares.data());
        for (int64_t c = 0; c < channels_; ++c) {
          parts[task * channels_ + c].mean += sums[c];
          parts[task * channels_ + c].variance += squares[c];
        }
      }
    });
    std::vector<Moments> moments(channels_);
    for (size_t i = 0; i < parts.size(); ++i) {
      moments[i % channels_].mean += parts[i].mean / pixels_;
      moments[i % channels_].variance += parts[i].variance / pixels_;
    }
    for (int64_t c = 0; c < channels_; ++c) {
      moments[c] = {x_[c] + moments[c].mean, std::max(moments[c].variance - moments[c].mean * moments[c].mean, 0.0)};
    }
    return moments;
  }

  const GroupNormProblem& problem_;
  const simd::Kernels& kernels_;
  int64_t channels_, pixels_;
  const float* x_;
  float* y_;
};

}  // namespace

void group_norm(const GroupNormProblem& problem, const simd::Kernels& kernels) {
  const detail::Map& y = problem.y;
  prefer_huge_pages(y.data, y.n * y.c * y.h * y.w * int64_t{sizeof(float)});
  for (int64_t sample = 0; sample < y.n; ++sample) Sample(problem, sample, kernels).normalise();
}

void group_norm(const GroupNormProblem& problem) { group_norm(problem, *chosen_instruction_set().kernels); }

}  // namespace gan::ops::cpu
