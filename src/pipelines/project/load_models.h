#pragma once

#include "pipelines/project/projector.h"

namespace gan::project {

/// Opens the generator, the latent to start from and LPIPS's weights, and checks the settings against them.
/// Failures are UserErrors.
Models load_models(const Job& job);

/// The face detector's weights, for --align.
weights::FixedModel load_detector_weights(const Job& job);

/// The record of all that shapes a projection, apart from its target.
jobs::Provenance settings_provenance(const Job& job, const Models& models,
                                     const std::optional<weights::FixedModel>& detector);

}  // namespace gan::project
