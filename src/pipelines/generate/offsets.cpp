#include "pipelines/generate/variations.h"

#include <array>
#include <numbers>
#include <random>

namespace gan::generate {

std::vector<float> random_step(const Sample& sample, uint32_t number, GeneratorSession& session) {
  std::array<uint32_t, 2> seeds{};
  std::seed_seq{sample.seed, number}.generate(seeds.begin(), seeds.end());
  // A w from a file has no class, so its steps are those of a random one.
  const int64_t classes = session.info().c_dim;
  std::optional<int64_t> label = sample.label(classes);
  if (!label) label = Sample{.seed = seeds[0]}.label(classes);
  const PictureSettings settings{.label = label.value_or(0)};
  const at::Tensor ws = session.ws_of(std::array{Sample{seeds[0], settings}, Sample{seeds[1], settings}});
  const at::Tensor step = ws[0].sub(ws[1]).div_(std::numbers::sqrt2);
  return {step.const_data_ptr<float>(), step.const_data_ptr<float>() + step.numel()};
}

void vary(Sample& sample, GeneratorSession& session) {
  if (!sample.variation) return;
  const auto [number, radius] = *std::exchange(sample.variation, std::nullopt);
  const std::vector<float> step = random_step(sample, number, session);
  sample.offset.resize(step.size());
  for (size_t i = 0; i < step.size(); ++i) sample.offset[i] += static_cast<float>(radius * step[i]);
}

}  // namespace gan::generate
