#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "checkpoint/checkpoint.h"
#include "weights/stylegan3_architecture.h"

namespace gan::convert {

/// What a pickled module recorded about itself: its attributes, and failing those its constructor's arguments.
/// Each getter returns std::nullopt for a key that is absent, as all are in a state dict, and throws a ContentError for
/// a value of the wrong kind.
class Attributes {
 public:
  /// `dict` may be null. The checkpoint must outlive this object.
  Attributes(checkpoint::Checkpoint& checkpoint, const checkpoint::Value* dict, std::string module);

  std::optional<std::string> text(const char* key) const;
  std::optional<double> number(const char* key) const;
  std::optional<std::vector<double>> numbers(const char* key) const;
  std::optional<int64_t> integer(const char* key) const;
  std::optional<std::vector<int64_t>> integers(const char* key, size_t count) const;
  /// A size that is given as one number, or as [width, height].
  std::optional<weights::MapSize> size(const char* key) const;
  /// Reads `conv_clamp`: std::nullopt if it is None, which means no clamp, and `assumed` if it is absent.
  std::optional<double> clamp(std::optional<double> assumed) const;

 private:
  const checkpoint::Value* find(const char* key) const;
  std::vector<double> numbers(const char* key, const checkpoint::Value& value) const;
  int64_t whole(const char* key, double number) const;
  [[noreturn]] void refuse(const char* key, const std::string& wanted) const;

  checkpoint::Checkpoint* checkpoint_;
  std::string module_;
  const checkpoint::Value* attributes_;
};

}  // namespace gan::convert
