#pragma once

#include <functional>
#include <string>
#include <utility>

#include "checkpoint/checkpoint.h"
#include "weights_convert/network.h"

namespace gan::convert::stylegan2 {

/// The tensors of a dialect whose names are not ours, each to be taken once. Failures are ContentErrors that call a
/// tensor what the file does.
class ForeignTensors {
 public:
  using Change = std::function<checkpoint::Array(const checkpoint::Array&)>;

  /// The checkpoint must outlive this object.
  ForeignTensors(checkpoint::Checkpoint& checkpoint, NamedValues tensors)
      : checkpoint_(&checkpoint), left_(std::move(tensors)) {}

  const NamedValues& left() const { return left_; }
  bool has(const std::string& name) const { return left_.contains(name); }
  void drop(const std::string& name) { left_.erase(name); }

  /// Takes a tensor, which must have `axes` axes, and applies `change` to it if that is given.
  checkpoint::Array take(const std::string& name, size_t axes, const Change& change = {});
  /// Takes a tensor and drops its first `unit_axes` axes, which must have length 1. `axes` others must follow.
  checkpoint::Array take_squeezed(const std::string& name, size_t unit_axes, size_t axes);

  /// Throws if a tensor was neither taken nor dropped.
  void require_none_left() const;

 private:
  checkpoint::Checkpoint* checkpoint_;
  NamedValues left_;
};

}  // namespace gan::convert::stylegan2
