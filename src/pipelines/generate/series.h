// A request that has met its model.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "pipelines/generate/job.h"
#include "pipelines/generate/latents.h"
#include "pipelines/generate/record.h"
#include "pipelines/generate/request_checker.h"
#include "pipelines/generate/shot.h"

namespace gan::pipelines {

struct Item {
  Shot shot;
  PictureKey key;
  std::string stem;  ///< such as "seed0007", "proj00" or "seed0007_00"
  Record record;
};

/// For each seed or latent, a picture at each strength. They are worked out one at a time.
class Series {
 public:
  int64_t size() const;
  Item operator[](int64_t index) const;

  /// Of them all, for a file that they make together.
  Record record() const;
  /// Whether a renderer must be `with_latents`.
  bool has_offsets() const { return given_w() || direction_; }
  /// Those that it reads.
  std::vector<std::filesystem::path> files() const;

 private:
  friend class SeriesMaker;
  Series(Outline model, const Request& request);

  bool given_w() const { return latents_ && space_ == LatentSpace::kW; }
  const char* latents_key() const { return given_w() ? "projected_w" : "z"; }
  bool seed_counts() const;
  void take_latent(int64_t index, Item& item) const;
  void edit(double strength, Shot& shot) const;
  void record_settings(const Record& label, Record& record) const;
  void record_edit(const Record& strength, Record& record) const;

  Outline model_;
  Seeds seeds_;
  PictureSettings settings_;
  LatentSpace space_;
  std::optional<int64_t> only_;
  std::vector<double> strengths_;
  std::optional<Seeds> styles_;
  std::shared_ptr<const Latents> latents_, direction_;
  std::string direction_digest_;
};

class SeriesMaker {
 public:
  explicit SeriesMaker(const Outline& model) : model_(model), checker_(model) {}

  /// Reads the request's files. Throws a UserError if they or the request do not suit the model.
  Series make(const Request& request);

 private:
  std::shared_ptr<const Latents> load(const LatentSource& source, Latents::Role role);

  Outline model_;
  RequestChecker checker_;
  /// The last that were read, which the next jobs line may name again.
  std::map<Latents::Role, std::shared_ptr<const Latents>> last_;
};

}  // namespace gan::pipelines
