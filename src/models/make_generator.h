#pragma once

#include "models/generator.h"

namespace gan::models {

/// Builds the network of the model's family. It serves with and without gradients, whatever mode it was built in.
std::shared_ptr<Generator> make_generator(const weights::GeneratorModel& model, const Placement& placement);

/// About the memory that one picture's feature maps take while it is rendered. The network need not be built for this.
int64_t bytes_per_picture(const weights::GeneratorModel& model, at::ScalarType dtype);

}  // namespace gan::models
