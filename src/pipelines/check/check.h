// Holds the kernels to their decompositions on this machine, for the cards that the tests have never run on. No torch
// header, so that the command line can use it.
#pragma once

#include <string>
#include <vector>

#include "runtime/options.h"

namespace gan::check {

struct Comparison {
  std::string op, call;  ///< such as "upfirdn2d" and "blur"
  std::string type, layout;
  double difference = 0;  ///< as a share of the decomposition's result; NaN if a value is
  double tolerance = 0;
  std::string error{};  ///< why the kernel did not run

  bool passed() const { return error.empty() && difference <= tolerance; }
};

struct Report {
  std::string device, device_name;
  std::vector<Comparison> comparisons;
};

/// Runs every case in each type and layout that the device has kernels for.
Report check_kernels(const runtime::Options& options);

}  // namespace gan::check
