#pragma once

#include <c10/core/ScalarType.h>

#include <functional>
#include <memory>
#include <string>
#include <utility>

#include "base/log.h"

namespace gan::runtime {

/// The rule for a picture that float16 cannot make: it alone goes through the network again in float32. That network is
/// built when it is first needed, and the log says so once. After a few such pictures in a row float16 is given up, so
/// that a model that always overflows is not run twice for ever.
template <typename Network>
class Float32Fallback {
 public:
  /// `dtype` is the type that the usual network runs in, and `origin` is what messages call the model. A
  /// `deterministic` job never gives float16 up, since a picture would then depend on those before it.
  Float32Fallback(c10::ScalarType dtype, bool deterministic, std::string origin,
                  std::function<std::unique_ptr<Network>()> build)
      : applies_(dtype != c10::kFloat),
        may_give_up_(applies_ && !deterministic),
        origin_(std::move(origin)),
        build_(std::move(build)) {}

  /// Whether a second try could give another result.
  bool applies() const { return applies_; }

  Network& network() {
    if (!std::exchange(announced_, true)) {
      log::info(origin_ + ": a picture is beyond the range of fp16. Such pictures are made in fp32, which is slower.");
    }
    if (!network_) network_ = build_();
    return *network_;
  }

  /// Counts a picture that was made, and whether it needed float32.
  void count(bool overflowed) {
    constexpr int kOverflowsToGiveUp = 4;
    in_a_row_ = overflowed ? in_a_row_ + 1 : 0;
    if (in_a_row_ < kOverflowsToGiveUp || !may_give_up_ || std::exchange(for_good_, true)) return;
    log::info(origin_ + ": several pictures in a row were beyond the range of fp16, so the rest are made in fp32.");
  }

  /// Whether the caller should now run everything in float32.
  bool for_good() const { return for_good_; }

  /// Frees the network until it is needed again.
  void release() { network_.reset(); }

 private:
  bool applies_, may_give_up_, announced_ = false, for_good_ = false;
  int in_a_row_ = 0;
  std::string origin_;
  std::function<std::unique_ptr<Network>()> build_;
  std::unique_ptr<Network> network_;
};

}  // namespace gan::runtime
