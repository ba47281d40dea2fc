// What the checks of both StyleGAN families' architectures share.
#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <utility>

#include "checkpoint/content_error.h"
#include "weights/activations.h"
#include "weights/mapping.h"

namespace gan::weights {

inline constexpr int64_t kMaxWidth = 65536;
inline constexpr int64_t kMaxImageChannels = 4;

/// Checks the fields of one module, which its messages name.
class Rules {
 public:
  Rules(std::string module, std::string_view cure) : module_(std::move(module)), cure_(cure) {}

  template <typename... Parts>
  void require(bool holds, const Parts&... complaint) const {
    if (!holds) throw checkpoint::ContentError(module_, ": ", complaint..., ". ", cure_);
  }

  void within(const char* field, int64_t value, int64_t least, int64_t most) const {
    require(value >= least && value <= most, field, " is ", value, ", but must be from ", least, " to ", most);
  }

  void equal(const char* field, int64_t value, int64_t expected, const char* reason) const {
    require(value == expected, field, " is ", value, ", but must be ", expected, ", ", reason);
  }

  void positive(const char* field, double value) const {
    const bool holds = value >= std::numeric_limits<float>::min() && value <= std::numeric_limits<float>::max();
    require(holds, field, " is ", value, ", but must be a positive number that fits float32");
  }

  void known_activation(std::string_view name) const {
    require(default_gain(name).has_value(), "the activation ", checkpoint::excerpt(name), " is not known");
  }

 private:
  std::string module_;
  std::string_view cure_;
};

void check_mapping(const Mapping& mapping, std::string_view cure);

}  // namespace gan::weights
