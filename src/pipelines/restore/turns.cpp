#include "pipelines/restore/turns.h"

#include <ATen/ops/stack.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "imaging/resize.h"
#include "pipelines/restore/detection.h"

namespace gan::restore {
namespace {

constexpr int kTurns = 4;
constexpr size_t kPatches = 12;  ///< Every batch has this many, so that a GPU chooses its kernels once.

using Votes = std::array<double, kTurns>;

/// A candidate, and the turn in which it is to be looked at.
struct Patch {
  Detection face;
  int turn;
};

/// The logit of a score, less `least`, or else 0.
double logit_above(double score, double least) {
  return std::max(std::log(score / std::max(1 - score, 1e-6)) - least, 0.0);
}

/// The square around a candidate, at a size where the detector is sure of an upright face and of no other.
at::Tensor cut_patch(const at::Tensor& picture, const Patch& patch) {
  constexpr imaging::Size kSize{64, 64};
  constexpr double kContext = 1.5;
  const auto [width, height] = imaging::size_of(picture);
  const imaging::Point sides = patch.face.sides();
  const double side = std::fmin(std::fmax(kContext * std::max(sides.real(), sides.imag()), 1), std::min(width, height));
  const auto start = [&](double centre, int64_t length) {
    return static_cast<int64_t>(std::fmin(std::fmax(centre - side / 2, 0), length - side));
  };
  const imaging::Point centre = patch.face.centre();
  const auto whole = static_cast<int64_t>(side);
  const at::Tensor square =
      imaging::part_of(picture, {start(centre.real(), width), start(centre.imag(), height), {whole, whole}});
  return whole > kSize.width ? imaging::resize_area(square, kSize) : imaging::resize_linear(square, kSize);
}

/// Adds each patch's vote for its turn.
void vote(const Networks& networks, const at::Tensor& picture, const std::vector<Patch>& patches, Votes& votes) {
  constexpr double kLeastLogit = 1.5;
  if (patches.empty()) return;
  std::vector<at::Tensor> squares;
  at::Tensor square;
  for (size_t i = 0; i < patches.size(); ++i) {
    if (i == 0 || patches[i].face.top_left != patches[i - 1].face.top_left) square = cut_patch(picture, patches[i]);
    squares.push_back(square.rot90(patches[i].turn));
  }
  squares.resize(kPatches, square);
  const at::Tensor scores = networks.detect(at::stack(squares)).select(2, 4).amax(1).cpu();
  for (size_t i = 0; i < patches.size(); ++i) {
    votes.at(patches[i].turn) += logit_above(scores.const_data_ptr<float>()[i], kLeastLogit);
  }
}

/// The best candidates, each in every turn.
std::vector<Patch> in_every_turn(const std::vector<Detection>& candidates) {
  std::vector<Patch> patches;
  for (size_t i = 0; i < std::min(kPatches, kTurns * candidates.size()); ++i) {
    patches.push_back({candidates[i / kTurns], static_cast<int>(i % kTurns)});
  }
  return patches;
}

/// The best candidates in a thumbnail that is turned each other way. A small or faded face that lies sideways may have
/// left no trace in the first search.
std::vector<Patch> from_thumbnails(const Networks& networks, const at::Tensor& picture) {
  constexpr double kScale = 0.3;
  constexpr size_t kOfEachTurn = kPatches / (kTurns - 1);
  const auto [width, height] = imaging::size_of(picture);
  const imaging::Size size{std::llround(std::ceil(kScale * width)), std::llround(std::ceil(kScale * height))};
  const at::Tensor thumbnail = imaging::resize_area(picture, size);
  std::vector<Patch> patches;
  for (int turn = 1; turn < kTurns; ++turn) {
    const std::vector<Detection> found = detect(networks, thumbnail.rot90(turn).contiguous(), 1);
    const imaging::Similarity back = imaging::Similarity::unturning(size, turn).then({1 / kScale, 0});
    for (size_t i = 0; i < std::min(kOfEachTurn, found.size()); ++i) patches.push_back({found[i].moved(back), turn});
  }
  return patches;
}

}  // namespace

int likely_turn(const Networks& networks, const at::Tensor& picture, const std::vector<Detection>& candidates) {
  constexpr double kClearFace = 1.5;
  constexpr double kLeadOfUpright = 0.5;
  Votes votes{};
  vote(networks, picture, in_every_turn(candidates), votes);
  if (std::ranges::max(votes) < kClearFace) vote(networks, picture, from_thumbnails(networks, picture), votes);
  votes[0] += kLeadOfUpright;
  return static_cast<int>(std::ranges::max_element(votes) - votes.begin());
}

double evidence_of(const std::vector<Detection>& candidates) {
  constexpr double kLeastLogit = 2;
  double sum = 0;
  for (const Detection& candidate : candidates) sum += logit_above(candidate.score, kLeastLogit);
  return sum;
}

}  // namespace gan::restore
