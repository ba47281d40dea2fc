#include "pipelines/generate/render_to_files.h"

#include "base/interrupt.h"
#include "pipelines/generate/offsets.h"

namespace gan::generate {
namespace {

/// Takes samples from `number` on until a batch of them needs pixels, or no more have come. It waits for a sample only
/// when there is nothing else to do.
std::vector<Sample> next_batch(const SampleAt& sample_at, int64_t& number, GeneratorSession& session,
                               ImageWriter& writer) {
  // Without this limit, a long run of skipped samples would pile up behind a batch that is not full.
  constexpr size_t kMostSamples = 16384;
  std::vector<Sample> batch;
  for (int pictures = 0; pictures < session.plan().batch && batch.size() < kMostSamples && !interrupted();) {
    while (!writer.needs(number)) ++number;
    std::optional<Sample> sample = sample_at(number, /*wait=*/batch.empty() && session.is_idle());
    if (!sample) break;
    writer.admit(*sample, number++);
    if (sample->needs_pixels) {
      complete_offset(*sample, session);
      ++pictures;
    }
    batch.push_back(*std::move(sample));
  }
  return batch;
}

}  // namespace

int64_t render_to_files(const SampleAt& sample_at, GeneratorSession& session, ImageWriter& writer, int64_t first) {
  for (int64_t number = first;;) {
    std::vector<Sample> batch = next_batch(sample_at, number, session, writer);
    if (batch.empty() && session.is_idle()) return writer.finish();
    std::vector<Sample> drawn = session.run(std::move(batch));
    for (Sample& sample : drawn) writer.save(std::move(sample));
  }
}

}  // namespace gan::generate
