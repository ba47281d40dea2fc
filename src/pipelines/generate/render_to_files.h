// The loop that pictures, jobs lines, mixes and video all run.
#pragma once

#include <functional>
#include <optional>

#include "pipelines/generate/image_writer.h"
#include "pipelines/generate/session.h"

namespace gan::generate {

/// Gives a job's sample of that number. The numbers rise, and may skip. With `wait`, nullopt means the end. Without it,
/// nullopt may also mean that the sample has not come yet, and it is then asked for again.
using SampleAt = std::function<std::optional<Sample>(int64_t number, bool wait)>;

/// Draws the samples from number `first` on, saves them, and returns the number of files that failed. A picture that
/// fails does not stop the others. After an interrupt it finishes the pictures under way, and returns.
int64_t render_to_files(const SampleAt& sample_at, GeneratorSession& session, ImageWriter& writer, int64_t first = 0);

}  // namespace gan::generate
