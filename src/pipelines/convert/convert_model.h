#pragma once

#include <filesystem>
#include <string_view>

#include "jobs/output.h"
#include "pipelines/convert/targets.h"
#include "weights_convert/convert.h"

namespace gan::convert {

/// Opens `in`, and writes model.json and model.safetensors into the folder of `files`, by the rule for outputs.
/// Returns the model, with the SHA-256 of its source. Failures are UserErrors.
weights::AnyModel convert_model(const std::filesystem::path& in, const jobs::OutputOptions& files,
                                const Overrides& overrides = {});

/// Opens `in`, and writes the file `out` for the classes of `target`, which is kToRosinality or kToStateDict, by the
/// rule for outputs. Logs the warnings. Failures are UserErrors.
Export export_model(const std::filesystem::path& in, const std::filesystem::path& out, std::string_view target,
                    const jobs::OutputOptions& files = {}, const Overrides& overrides = {});

}  // namespace gan::convert
