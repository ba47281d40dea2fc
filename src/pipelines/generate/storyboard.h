#pragma once

#include <vector>

#include "pipelines/generate/renderer.h"
#include "pipelines/generate/series.h"
#include "pipelines/generate/video.h"

namespace gan::pipelines {

/// What each cell of a video shows in each frame.
class Storyboard {
 public:
  /// Deals the keyframes out to the cells. Throws a UserError if they do not go round, or are too many.
  Storyboard(const VideoJob& job, const Outline& model);

  /// Call it before `shot`.
  void map_keyframes(Renderer& renderer);

  int64_t frames() const;
  Shot shot(int64_t frame, int64_t cell) const;

  /// Of the whole video.
  Record record() const;
  std::vector<std::filesystem::path> files() const { return series_.files(); }

 private:
  struct Cell {
    Shot first;  ///< its seed gives the cell's random noise, which then does not flicker
    Loop loop;
  };

  const VideoJob& job_;
  Series series_;
  int64_t keyframes_;
  bool stabilise_;
  std::vector<Cell> cells_;
  std::vector<float> mean_;
};

}  // namespace gan::pipelines
