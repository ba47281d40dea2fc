// Converts other projects' checkpoints to our models. Nothing in a file is ever run, and every failure is a UserError.
#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "base/mapped_file.h"
#include "weights/model.h"

namespace gan::convert {

/// `--set KEY=VALUE`: hyper-parameters that a state dict lacks. An override also wins over a recorded value.
using Overrides = std::map<std::string, std::string>;

/// Throws a UsageError for an unknown key or a bad value.
void check_overrides(const Overrides& overrides);

/// Opens any checkpoint, a converted folder, or that folder's model.json or model.safetensors. Reads only the
/// network's bytes and hashes nothing. The tensors match the architecture and are finite.
weights::AnyModel open_any_model(const std::filesystem::path& path, const Overrides& overrides = {});

/// Returns `model` as a StyleGAN generator. Throws if it is a fixed network.
weights::GeneratorModel as_generator(weights::AnyModel model);

/// Opens a model that must be a generator.
weights::GeneratorModel open_model(const std::filesystem::path& path, const Overrides& overrides = {});

/// Opens a model that must be the `wanted` network. VGG16's trunk is also taken out of a whole VGG16.
weights::FixedModel open_fixed_model(const std::filesystem::path& path, weights::FixedNetwork wanted);

/// Opens a generator that is already in memory. Messages call it `origin`.
weights::GeneratorModel open_model(const Bytes& bytes, const std::string& origin);

/// The file from which open_any_model reads the tensors of `path`.
std::filesystem::path tensors_file(const std::filesystem::path& path);

}  // namespace gan::convert
