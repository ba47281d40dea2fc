// NVIDIA's metrics, by their names.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace gan::metrics {

inline constexpr int64_t kUsualSamples = 50'000;

enum class Kind { kFid, kKid, kPrecisionRecall, kInceptionScore, kPathLength, kEqInteger, kEqFractional, kEqRotation };

struct Metric {
  std::string_view name;
  Kind kind;
  int64_t most_real = 0;  ///< it takes the first so many real pictures

  /// Only these take mirrored copies, which follow all the originals.
  bool can_mirror() const { return most_real == kUsualSamples; }

  bool is_equivariance() const { return kind >= Kind::kEqInteger; }

  /// Whether it asks more of a generator than its pictures.
  bool needs_network() const { return kind >= Kind::kPathLength; }

  bool lower_is_better() const { return kind == Kind::kFid || kind == Kind::kKid || kind == Kind::kPathLength; }

  /// The fewest pictures of a set for which it is defined.
  int64_t least_samples() const;

  /// Its name for that many samples, such as "fid2k_full".
  std::string name_for(int64_t samples) const;

  /// The keys of its results, in order.
  std::vector<std::string> result_keys(int64_t samples) const;

  bool operator==(const Metric&) const = default;
};

inline constexpr auto kMetrics = std::to_array<Metric>({
    {"fid50k_full", Kind::kFid, INT64_MAX},
    {"kid50k_full", Kind::kKid, 1'000'000},
    {"pr50k3_full", Kind::kPrecisionRecall, 200'000},
    {"fid50k", Kind::kFid, kUsualSamples},
    {"kid50k", Kind::kKid, kUsualSamples},
    {"pr50k3", Kind::kPrecisionRecall, kUsualSamples},
    {"is50k", Kind::kInceptionScore},
    {"ppl2_wend", Kind::kPathLength},
    {"eqt50k_int", Kind::kEqInteger},
    {"eqt50k_frac", Kind::kEqFractional},
    {"eqr50k", Kind::kEqRotation},
});

/// How a picture is brought to Inception's size: as by TensorFlow and NVIDIA, by pytorch-fid, or by clean-fid.
enum class Resize { kTensorFlow, kPyTorch, kClean };

/// "tf", "pytorch" or "clean".
const char* name_of(Resize resize);

}  // namespace gan::metrics
