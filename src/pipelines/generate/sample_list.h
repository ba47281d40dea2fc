#pragma once

#include <algorithm>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "pipelines/generate/latent_cache.h"
#include "pipelines/generate/request_checker.h"
#include "pipelines/generate/sample.h"

namespace gan::generate {

/// A request, checked against a model and expanded into samples: one for each seed or latent, class, truncation,
/// variation and strength, of which the last changes fastest. A sample is worked out only when it is asked for.
class SampleList {
 public:
  /// Reads the request's files. Throws a UserError if they or the request do not suit the model.
  SampleList(Request request, const models::GeneratorInfo& model);
  /// Serves one of many requests, which share their notes and the files that they have read.
  SampleList(Request request, models::GeneratorInfo model, RequestChecker& checker, LatentCache& cache);

  int64_t size() const { return bases() * for_each_base(); }
  /// The number of samples of one seed or latent.
  int64_t for_each_base() const { return for_each_base_; }
  /// The sample's provenance holds its settings, but not yet the model.
  Sample operator[](int64_t index) const;

  /// The settings of a file that holds every sample, such as grid.png.
  jobs::Provenance joint_provenance() const;
  /// Whether the samples give ws or move them.
  bool has_offsets() const {
    return request_.gives_w() || request_.mix.has_donor() || direction_ || request_.variations;
  }
  /// The files that the latents, a donor of styles and the direction were read from.
  std::vector<std::filesystem::path> files() const;
  /// Adds the radius to a record, unless it is the usual one.
  void record_radius(jobs::Provenance& record) const;

 private:
  void load(RequestChecker& checker, LatentCache& cache);
  void load_direction(LatentCache& cache);
  void load_donor(LatentCache& cache);
  void count_samples();

  int64_t bases() const;
  int64_t classes() const { return request_.sweep.classes ? request_.sweep.classes->size() : 1; }
  int64_t truncations() const { return std::max<int64_t>(std::ssize(request_.sweep.truncations), 1); }
  int64_t variations() const { return request_.variations ? request_.variations->count : 1; }
  const char* latents_key() const { return request_.gives_w() ? "projected_w" : "z"; }
  bool seed_counts() const;
  void take_latent(int64_t index, Sample& sample) const;
  void take_donor(std::optional<int64_t> label, Sample& sample) const;
  void edit(double strength, Sample& sample) const;
  void take_swept(int64_t class_index, int64_t truncation_index, Sample& sample) const;
  void record_settings(const jobs::Provenance& truncation, const jobs::Provenance& label,
                       jobs::Provenance& record) const;
  void record_edit(const jobs::Provenance& strength, jobs::Provenance& record) const;

  Request request_;
  models::GeneratorInfo model_;
  Seeds seeds_ = request_.seeds.value_or(Seeds());
  std::vector<double> strengths_ =
      request_.direction && !request_.strengths.empty() ? request_.strengths : std::vector{1.0};
  std::shared_ptr<const Latents> latents_, donor_, direction_;
  std::string direction_digest_;
  int64_t for_each_base_ = 1;
};

}  // namespace gan::generate
