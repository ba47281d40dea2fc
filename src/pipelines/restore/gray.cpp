#include "pipelines/restore/gray.h"

#include <algorithm>
#include <array>

#include "imaging/resize.h"

namespace gan::restore {

bool counts_as_gray(const at::Tensor& picture, Gray choice) {
  constexpr double kMostVariance = 10;
  constexpr int64_t kStripPixels = 1 << 18;
  if (choice != Gray::kAuto) return choice == Gray::kOn;
  const at::Tensor pixels = picture.flatten(0, 1);
  const at::Tensor sums = picture.new_zeros({3}, at::kLong);
  const at::Tensor squares = picture.new_zeros({3}, at::kLong);
  for (const at::Tensor& strip : pixels.split(kStripPixels)) {
    const at::Tensor channels = strip.t().contiguous().to(at::kInt);
    const at::Tensor differences = channels.sub(channels.roll(1, 0));
    sums.add_(differences.sum(1));
    squares.add_(differences.mul_(differences).sum(1));
  }
  const auto mean = [&](const at::Tensor& total) { return total.to(at::kDouble).div(pixels.size(0)); };
  return mean(squares).sub(mean(sums).square()).mean().item<double>() <= kMostVariance;
}

bool has_one_tone(const at::Tensor& picture) {
  // Each pixel of the thumbnail is the mean of a few samples, which evens out a scanner's colour noise.
  constexpr int64_t kSide = 96;
  const auto sampled = [&](const at::Tensor& pixels, int axis) {
    return pixels.slice(axis, 0, std::nullopt, std::max<int64_t>(pixels.size(axis) / (3 * kSide), 1));
  };
  const imaging::Size size{std::min(kSide, picture.size(1)), std::min(kSide, picture.size(0))};
  const at::Tensor thumbnail =
      imaging::resize_area(sampled(sampled(picture, 0), 1).contiguous(), size).contiguous().cpu();

  // The tint of a pixel is its R - G and G - B. It is compared with the mean tint of those that are as bright.
  struct Shade {
    double pixels = 0;
    imaging::Point tints = 0;
  };
  std::array<Shade, 32> shades{};
  double strength = 0;
  for (int64_t i = 0; i < size.area(); ++i) {
    const uint8_t* const rgb = thumbnail.const_data_ptr<uint8_t>() + 3 * i;
    const imaging::Point tint(rgb[0] - rgb[1], rgb[1] - rgb[2]);
    Shade& shade = shades.at((rgb[0] + rgb[1] + rgb[2]) / 24);
    ++shade.pixels;
    shade.tints += tint;
    strength += std::norm(tint);
  }
  double scatter = strength;
  for (const Shade& shade : shades) scatter -= std::norm(shade.tints) / std::max(shade.pixels, 1.0);
  constexpr double kNoise = 6;
  constexpr double kMostScatter = 40;
  constexpr double kMostShare = 0.04;
  return scatter <= std::clamp(kMostShare * strength, kNoise * size.area(), kMostScatter * size.area());
}

at::Tensor toned_like(const at::Tensor& crop, const at::Tensor& face) {
  static constexpr std::array<int64_t, 2> kPlane{0, 1};
  const auto mean = [](const at::Tensor& picture) { return picture.mean(kPlane); };
  const auto deviation = [](const at::Tensor& picture) {
    return picture.var(kPlane, /*unbiased=*/false).add(1e-5).sqrt();
  };
  const std::vector<at::Tensor> colours = face.to(at::kDouble).split(1, 2);
  const at::Tensor luminance = colours[0].mul(0.2989).add_(colours[1], 0.5870).add_(colours[2], 0.1140);
  const at::Tensor tone = crop.to(at::kDouble);
  const at::Tensor standard = luminance.sub(mean(luminance)).div_(deviation(luminance));
  return standard.mul(deviation(tone)).add_(mean(tone)).clamp_(0, 255).to(at::kFloat);
}

}  // namespace gan::restore
