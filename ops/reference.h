// Every operator `gan::NAME` has a decomposition into stock ATen operators, `gan_reference::NAME`. The dispatcher is
// the table that holds them, and it refuses a name that is registered twice. A decomposition is the tests' oracle, the
// baseline of the benchmark, and the route on a device that has no kernel.
#pragma once

namespace gan::ops {

/// While a scope lives, this thread's calls to the functions of gan::ops run the decompositions (or, given false, do
/// not).
class ReferenceScope {
 public:
  explicit ReferenceScope(bool enabled = true);
  ~ReferenceScope();
  ReferenceScope(const ReferenceScope&) = delete;
  ReferenceScope& operator=(const ReferenceScope&) = delete;

  static bool active();

 private:
  bool before_;
};

/// While one lives, this thread's float32 convolutions are libtorch's own, and neither bf16x3 nor Winograd's form. That
/// is for a caller that subtracts two nearly equal results.
class ExactConvolutionScope {
 public:
  ExactConvolutionScope();
  ~ExactConvolutionScope();
  ExactConvolutionScope(const ExactConvolutionScope&) = delete;
  ExactConvolutionScope& operator=(const ExactConvolutionScope&) = delete;

  /// It is also true in a ReferenceScope.
  static bool active();

 private:
  bool before_;
};

}  // namespace gan::ops
