#include "pipelines/metrics/metric.h"

#include "base/text.h"

namespace gan::metrics {

int64_t Metric::least_samples() const {
  if (needs_network()) return 1;
  return kind == Kind::kInceptionScore ? 10 : kind == Kind::kPrecisionRecall ? 4 : 2;
}

std::string Metric::name_for(int64_t samples) const {
  constexpr std::string_view kUsual = "50k";
  if (samples == kUsualSamples) return std::string(name);
  const bool thousands = samples % 1000 == 0;
  const std::string count = thousands ? concat(samples / 1000, "k") : concat(samples);
  const size_t place = name.find(kUsual);
  if (place == std::string_view::npos) return concat(name, "_", count);
  const bool before_a_digit = kind == Kind::kPrecisionRecall;
  return concat(name.substr(0, place), count, before_a_digit && !thousands ? "_" : "",
                name.substr(place + kUsual.size()));
}

std::vector<std::string> Metric::result_keys(int64_t samples) const {
  const std::string own = name_for(samples);
  if (kind == Kind::kPrecisionRecall) return {own + "_precision", own + "_recall"};
  if (kind == Kind::kInceptionScore) return {own + "_mean", own + "_std"};
  return {own};
}

const char* name_of(Resize resize) { return std::array{"tf", "pytorch", "clean"}.at(static_cast<size_t>(resize)); }

}  // namespace gan::metrics
