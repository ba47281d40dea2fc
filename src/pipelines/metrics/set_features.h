// The features of a set of pictures: measured, cached by their content, or read from a file of statistics.
#pragma once

#include "jobs/output.h"
#include "pipelines/metrics/distances.h"
#include "pipelines/metrics/features.h"
#include "pipelines/metrics/picture_set.h"

namespace gan::metrics {

/// The digests of the feature networks' weights. That of one that is not needed is empty.
struct WeightDigests {
  std::string inception, vgg;
};

/// The features of a set's first `count` pictures. Past its end come the same pictures mirrored. What the cache lacks
/// is measured in one pass, and kept there.
Features features_of(PictureSet& set, int64_t count, Needs needs, const FeatureNetworks& networks,
                     const WeightDigests& digests, const jobs::Observer& observer);

/// The `mu` and `sigma` of an .npz.
struct Statistics {
  Gaussian gaussian;             ///< the covariance is divided by one less than the count
  std::optional<int64_t> count;  ///< known only of our own files
};

/// Returns nullopt if the set is no such file. Throws a UserError if they are not Inception's, or are known to be for
/// another resize.
std::optional<Statistics> read_statistics(PictureSet& set, Resize resize);

/// The bytes of such an .npz, as pytorch-fid and clean-fid read it.
std::string encode_statistics(const models::Moments& moments, std::string_view provenance);

/// Where the cache keeps the file of that name, whose folder is made; nullopt if there is no cache to write to.
std::optional<std::filesystem::path> cache_file(const std::string& name);

}  // namespace gan::metrics
