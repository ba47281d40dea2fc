// A converted model on disk: model.json beside model.safetensors. Failures are UserErrors that name the file.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "checkpoint/safetensors.h"
#include "weights/model.h"

namespace gan::weights {

inline constexpr const char* kJsonName = "model.json";
inline constexpr const char* kTensorsName = "model.safetensors";

/// Makes `folder` if need be, and replaces a model that is there. Wherever this fails or is killed, the folder holds
/// the old model or the new one, never half of each.
/// `before` runs once both new files are whole.
void save_model(const AnyModel& model, const std::filesystem::path& folder, const std::function<void()>& before = {});

/// Loads a converted folder. It checks the architecture, the tensors against it, and their checksum if they have one.
AnyModel load_model(const std::filesystem::path& folder);

/// `save_model` also puts a copy of model.json in the header of model.safetensors, so that the file is a whole model
/// even alone. This loads such a file, and returns std::nullopt for any other.
std::optional<AnyModel> load_self_described(const checkpoint::Safetensors& file, const std::string& origin);

/// The model, without its tensors, that a model.json or a model.safetensors of ours describes. Returns nullopt for any
/// other file.
std::optional<AnyModel> read_description(const std::filesystem::path& path);

}  // namespace gan::weights
