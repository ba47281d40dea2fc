#pragma once

#include <span>

#include "pipelines/restore/result_files.h"

namespace gan::restore {

/// Reads, restores and writes pictures, and reports their outputs in order. Returns how many failed.
int64_t restore_photos(const Job& job, std::span<InputResults> photos, ResultFiles& files,
                       const jobs::Observer& observer, const std::shared_ptr<const Networks>& networks);

}  // namespace gan::restore
