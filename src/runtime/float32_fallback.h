#pragma once

#include <c10/core/ScalarType.h>

#include <functional>
#include <memory>
#include <string>
#include <utility>

#include "base/log.h"

namespace gan::runtime {

/// The rule for a picture that float16 cannot make: it alone goes through the network again in float32. That network is
/// built when it is first needed, and the log says so once.
template <typename Network>
class Float32Fallback {
 public:
  /// `dtype` is the type that the usual network runs in, and `origin` is what messages call the model.
  Float32Fallback(c10::ScalarType dtype, std::string origin, std::function<std::unique_ptr<Network>()> build)
      : applies_(dtype != c10::kFloat), origin_(std::move(origin)), build_(std::move(build)) {}

  /// Whether a second try could give another result.
  bool applies() const { return applies_; }

  Network& network() {
    if (!std::exchange(announced_, true)) {
      log::info(origin_ + ": a picture is beyond the range of fp16. Such pictures are made in fp32, which is slower.");
    }
    if (!network_) network_ = build_();
    return *network_;
  }

  /// Frees the network until it is needed again.
  void release() { network_.reset(); }

 private:
  bool applies_, announced_ = false;
  std::string origin_;
  std::function<std::unique_ptr<Network>()> build_;
  std::unique_ptr<Network> network_;
};

}  // namespace gan::runtime
