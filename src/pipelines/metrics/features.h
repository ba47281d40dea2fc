// From pictures on the device to the features that the metrics compare.
#pragma once

#include "models/features/inception.h"
#include "models/features/vgg16.h"
#include "models/moments.h"
#include "pipelines/metrics/metric.h"
#include "runtime/plan.h"

namespace gan::metrics {

/// Resizes uint8 [N,H,W,C] to float32 RGB [N,3,side,side], from 0 to 255 and unrounded. Alpha is put over white.
at::Tensor resized(const at::Tensor& pictures, int64_t side, Resize mode);

/// What is kept of a set's features.
struct Needs {
  bool moments = false;    ///< of Inception's, for FID
  bool inception = false;  ///< each picture's, for KID and the score
  bool vgg = false;        ///< each picture's, for precision and recall

  void add(Kind kind);
  bool runs_inception() const { return moments || inception; }
  bool any() const { return runs_inception() || vgg; }
};

struct Features {
  models::Moments moments{};
  at::Tensor inception{}, vgg{};  ///< float32 [N,D], on the CPU
};

/// The feature networks, which run in float32 whatever the generator's precision. One that is not needed is null.
struct FeatureNetworks {
  std::shared_ptr<models::Inception> inception;
  std::shared_ptr<models::Vgg16> vgg;
  Resize resize;
  runtime::Target target;
  runtime::Options options;
};

/// Takes a known number of pictures in groups of any sizes, and runs the networks on full batches of them.
class FeatureCollector {
 public:
  /// `networks` must outlive this object.
  FeatureCollector(const FeatureNetworks& networks, Needs needs, int64_t count);

  /// pictures: uint8 [N,H,W,C], on the device. They may be overwritten by later work on the current stream.
  void add(const at::Tensor& pictures);

  /// Throws a UserError if a feature is not finite.
  Features finish();

  int batch() const { return batch_; }

 private:
  /// Runs the networks on what waits: on all of it, or else on its full batches.
  void flush(bool all);
  void run(const at::Tensor& for_inception, const at::Tensor& for_vgg);

  const FeatureNetworks& networks_;
  Needs needs_;
  int batch_;
  std::vector<at::Tensor> for_inception_, for_vgg_;  ///< resized, and waiting
  int64_t waiting_ = 0, done_ = 0;
  Features features_;
};

}  // namespace gan::metrics
