#include "pipelines/restore/gray.h"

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
