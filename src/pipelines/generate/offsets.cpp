#include "pipelines/generate/offsets.h"

#include <array>
#include <numbers>
#include <random>

namespace gan::generate {
namespace {

/// In the mixed rows, the offset takes away what the mapping network gives, and adds the donor's.
void mix_styles(Sample& sample, GeneratorSession& session) {
  if (!sample.mix) return;
  const auto [rows, donor] = *std::exchange(sample.mix, std::nullopt);
  Sample mapped = sample;
  mapped.offset.clear();
  const at::Tensor ws = session.ws_of(std::array{mapped, *donor});
  const int64_t width = ws.size(2);
  const float *const own = ws.const_data_ptr<float>(), *const given = own + ws.stride(0);
  sample.offset.resize(ws.stride(0));
  for (int64_t i = 0; i < ws.stride(0); ++i) {
    if (rows.contains(i / width)) sample.offset[i] += given[i] - own[i];
  }
}

void vary(Sample& sample, GeneratorSession& session) {
  if (!sample.variation) return;
  const auto [number, radius] = *std::exchange(sample.variation, std::nullopt);
  const std::vector<float> step = random_step(sample, number, session);
  sample.offset.resize(step.size());
  for (size_t i = 0; i < step.size(); ++i) sample.offset[i] += static_cast<float>(radius * step[i]);
}

}  // namespace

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

void complete_offset(Sample& sample, GeneratorSession& session) {
  mix_styles(sample, session);
  vary(sample, session);
}

}  // namespace gan::generate
