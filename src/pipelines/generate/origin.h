// Holds a job to the model and the files that --from's record names.
#pragma once

#include "pipelines/generate/job.h"

namespace gan::generate {

/// Throws a UserError if the origin has a digest that differs from the same one in each of `records` that has it.
void check_origin(const Origin& origin, const std::vector<jobs::Provenance>& records);

}  // namespace gan::generate
