// How to run a network, as the user asked. No torch header, so that the command line can fill it in.
#pragma once

#include <optional>

namespace gan::runtime {

enum class DeviceKind { kAuto, kCpu, kCuda };
enum class Precision { kAuto, kFp32, kFp16 };

struct Options {
  DeviceKind device = DeviceKind::kAuto;
  int device_index = 0;
  Precision precision = Precision::kAuto;
  bool reference_ops = false;  ///< run the decompositions and not the fused kernels
  std::optional<int> batch, threads;
  bool deterministic = false;
};

}  // namespace gan::runtime
