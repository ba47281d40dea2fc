// What the user's options come to on this machine.
#pragma once

#include <c10/core/Device.h>
#include <c10/core/ScalarType.h>

#include <string>

#include "runtime/options.h"

namespace gan::runtime {

struct Target {
  c10::Device device;
  std::string device_name;
  c10::ScalarType dtype;  ///< of the feature maps
  int threads;

  const char* precision() const { return dtype == c10::kHalf ? "fp16" : "fp32"; }
};

/// The target on that device, with libtorch left as it is: for a library in another program's process. Throws a
/// UserError if it is a GPU that cannot be used.
Target target_on(c10::Device device, Precision precision);

/// Picks the device and the precision, says which in the log, and sets libtorch up for them, process-wide: the number
/// of threads, and no TF32. Throws a UserError if a GPU is asked for and cannot be had.
Target choose_target(const Options& options);

}  // namespace gan::runtime
