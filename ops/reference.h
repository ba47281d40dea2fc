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

}  // namespace gan::ops
