#pragma once

#include "cli/command.h"
#include "cli/common_flags.h"
#include "pipelines/metrics/job.h"

namespace gan::cli {

/// `gan-generate metrics`. Its flags include those of NVIDIA's calc_metrics.py.
struct MetricsCommand : Command {
  static constexpr const char* kSummary = "Measures a model, a training run's snapshots, or a set of pictures.";
  static constexpr const char* kEpilogue = R"(Metrics:
  fid50k_full, kid50k_full, pr50k3_full  FID, KID, and precision and recall, against all the real pictures
  fid50k, kid50k, pr50k3                 The same against the first 50,000, perhaps mirrored
  is50k, ppl2_wend                       The Inception score, and the perceptual path length
  eqt50k_int, eqt50k_frac, eqr50k        StyleGAN3's equivariance

Examples:
  gan-generate metrics --network network-snapshot-005000.pkl --data faces.zip
  gan-generate metrics --network training-runs/00003-faces --data faces.zip --metrics fid50k_full,pr50k3_full
  gan-generate metrics --data faces.zip --save-stats faces.npz
)";

  metrics::Job job;
  bool has_metrics = false;
  Timing timing;
  Reporting reporting;

  void declare(Flags& flags) override;
  int run() const override;
};

}  // namespace gan::cli
