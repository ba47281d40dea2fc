// What the record of a restored file holds. docs/formats.md lists the keys.
#pragma once

#include <vector>

#include "jobs/provenance.h"
#include "pipelines/restore/weights_folder.h"

namespace gan::restore {

/// The command, the digests of its weights, and the settings that shape a result. This may have to read all the
/// weights.
jobs::Provenance settings_provenance(const Job& job, const std::vector<WeightsFile>& weights);

/// The part of a result's record that shapes its crops, which runs with other settings share.
jobs::Provenance crop_provenance(const jobs::Provenance& result);

}  // namespace gan::restore
