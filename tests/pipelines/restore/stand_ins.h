// Jobs that run on quick stand-ins for the networks, to test all that goes on around them.
#pragma once

#include <c10/core/DeviceType.h>
#include <gtest/gtest.h>

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "imaging/geometry.h"
#include "pipelines/restore/job.h"
#include "tests/support/files.h"

namespace gan::test {

/// What the stand-in for CodeFormer does to a crop.
enum class Restoration {
  kPaint,  ///< all kPaintColour
  kCopy,
  kFidelity,  ///< a gray of 200 times the fidelity
  kShades,    ///< colourful, and dark but for a few bright pixels
};

inline constexpr std::array<int, 3> kPaintColour{250, 10, 120};

/// Grain in every channel, from 32 to 223 in bytes.
media::Picture grain(int width, int height, int channels = 3, int depth = 8);

/// Bytes, all of one value.
media::Picture flat(int width, int height, int channels, uint8_t value);

/// A gray RGB photo with one face: a square, red above and blue below, left of the centre and above it.
media::Picture marked_photo(int width, int height);

/// The samples of one pixel.
std::vector<int> pixel(const media::Picture& picture, int x, int y);

/// The job reads `in` and writes `out`, in a folder of its own.
class StandIns : public testing::Test {
 protected:
  StandIns();

  /// Saves an input under `in`, in the format of its extension.
  std::filesystem::path give(const std::string& name, const media::Picture& picture) const;

  /// Expects that many failures, and gives the results in the order in which they were reported.
  std::vector<jobs::Output> run(int64_t failures = 0);

  /// Runs the job on that one picture and reads its result.
  media::Picture result_of(const media::Picture& picture);

  /// Every file under `out`.
  std::set<std::string> written() const;

  restore::NetworkLoader loader();

  TempDir folder_, weights_;
  restore::Job job_;

  /// The detector finds a face at each of these, in shares of the width and the height, unless all it sees is black.
  std::vector<imaging::Point> spots_{{0.5, 0.5}};
  double eye_distance_ = 0.1;  ///< as a share of the shorter side
  /// If set, the detector finds the face of `marked_photo` in place of the spots, and gives it this score unless it is
  /// upright.
  std::optional<double> score_when_turned_;
  Restoration restoration_ = Restoration::kPaint;
  c10::DeviceType device_ = c10::kCPU;
  int batch_ = 1;
  int largest_batch_ = 100;     ///< a larger one runs out of memory
  bool fail_on_white_ = false;  ///< a crop that is white in its middle gives NaN

  int loads_ = 0;
  std::vector<int64_t> batches_;
  std::vector<imaging::Size> searched_;  ///< each picture or patch
  std::vector<double> progress_;
  std::function<void(const jobs::Output&)> on_result_;
};

}  // namespace gan::test
