#pragma once

#include <functional>
#include <vector>

#include "pipelines/generate/sample_list.h"
#include "pipelines/generate/session.h"
#include "pipelines/generate/timeline.h"

namespace gan::generate {

/// What each cell of a video shows in each frame.
class Keyframes {
 public:
  /// Deals the keyframes out to the cells. Throws a UserError if they do not go round, or are too many.
  Keyframes(const VideoJob& job, const models::GeneratorInfo& model);

  /// Finds the keyframes' ws. Call it before `sample`.
  void map_keyframes(GeneratorSession& session);

  int64_t frames() const;
  /// The sample has no output yet.
  Sample sample(int64_t frame, int64_t cell) const;

  /// The settings of the whole video.
  jobs::Provenance provenance() const;
  std::vector<std::filesystem::path> files() const { return samples_.files(); }

 private:
  struct Cell {
    Sample first;  ///< its seed gives the cell's random noise, which then does not flicker
    std::function<std::vector<float>(const Timeline::Moment&)> path;
  };

  Cell cell_through(const std::vector<Sample>& samples, GeneratorSession& session) const;

  const VideoJob& job_;
  SampleList samples_;
  int64_t keyframes_;
  Timeline timeline_;
  bool stabilise_;
  std::vector<Cell> cells_;
  std::vector<float> mean_;
};

}  // namespace gan::generate
