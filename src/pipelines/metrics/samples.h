#pragma once

#include "models/generator_info.h"
#include "pipelines/generate/sample.h"
#include "pipelines/metrics/picture_set.h"

namespace gan::metrics {

/// A real picture's label: a class number, or a vector that the mapping network takes as it is.
using Label = std::variant<int64_t, std::vector<float>>;

/// The labels of a set's pictures in order, from its dataset.json; none if it has none. Failures are UserErrors.
std::vector<Label> read_labels(PictureSet& set);

/// What a generator draws for the metrics. Sample i is the picture of seed `seed * count + i`, with no truncation and
/// with random noise. A conditional model gets the label of a random real picture or, without labels, a random class.
class Samples {
 public:
  /// `labels` must outlive this object. Throws a UserError if they do not suit the model.
  Samples(const models::GeneratorInfo& model, int64_t count, uint32_t seed, const std::vector<Label>& labels);

  int64_t size() const { return count_; }

  /// Returns up to `most` samples, starting at number `first`.
  std::vector<generate::Sample> from(int64_t first, int64_t most) const;

 private:
  int64_t count_;
  uint32_t first_seed_;
  std::span<const Label> labels_;
};

}  // namespace gan::metrics
