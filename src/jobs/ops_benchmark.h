// Times the fused operators alone, against a copy.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "runtime/options.h"

namespace gan::jobs {

struct OpTime {
  std::string op, call;  ///< such as "upfirdn2d" and "blur"
  std::string type, layout;
  double ms = 0;        ///< the median
  double gb_per_s = 0;  ///< of the maps that it must read and write
};

struct OpsReport {
  std::string device, device_name, ops;
  std::vector<int64_t> shape;  ///< of the larger of each call's input and output
  double copy_gb_per_s = 0;
  std::vector<OpTime> times;
};

/// Without a precision in `options`, a GPU times float16, bfloat16 and float32.
OpsReport benchmark_ops(const runtime::Options& options, std::optional<int> iterations);

}  // namespace gan::jobs
