// The architectures of configs/, which are built into the program, as models with random weights.
#pragma once

#include <string>
#include <vector>

#include "weights/model.h"

namespace gan::presets {

/// The names of the files in configs/, without ".json".
std::vector<std::string> names();

/// Builds a preset with random weights, which are the same on every run and every machine. Throws a UserError that
/// lists the presets if there is none of this name.
weights::AnyModel random_model(const std::string& name);

}  // namespace gan::presets
