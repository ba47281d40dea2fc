// The record in a file that `convert --to` wrote. It keeps what a state dict cannot say, so that the file opens here
// as the same model.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "weights/model.h"
#include "weights_convert/overrides.h"

namespace gan::convert {

inline constexpr std::string_view kToRosinality = "rosinality", kToStateDict = "state-dict";

/// The record for a model that is written for `target`, which is one of those two names.
nlohmann::ordered_json export_record(const weights::AnyModel& model, std::string_view target);

/// The record of the file at `path`, or std::nullopt if it has none.
std::optional<nlohmann::ordered_json> read_export_record(const std::filesystem::path& path);

/// Has `read` read the file's tensors, and gives them the architecture in its `record`. Throws a UserError.
weights::AnyModel read_exported(std::string_view record, const std::string& origin,
                                const std::function<weights::AnyModel(const Settings&)>& read);

}  // namespace gan::convert
