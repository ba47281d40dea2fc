#pragma once

#include <filesystem>

#include "jobs/output.h"
#include "weights_convert/convert.h"

namespace gan::convert {

/// Opens `in`, and writes model.json and model.safetensors into the folder of `files`, by the rule for outputs.
/// Returns the model, with the SHA-256 of its source. Failures are UserErrors.
weights::AnyModel convert_model(const std::filesystem::path& in, const jobs::OutputOptions& files,
                                const Overrides& overrides = {});

}  // namespace gan::convert
