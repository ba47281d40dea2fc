#include "cli/faces_report.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>

#include "base/log.h"
#include "base/text.h"
#include "cli/output.h"
#include "pipelines/restore/outputs.h"

namespace gan::cli {
namespace {

using pipelines::restore::Detection;
using pipelines::restore::Result;

constexpr size_t kMostFailuresListed = 20;

double to_decimals(double value, int decimals) {
  return std::round(value * std::pow(10, decimals)) / std::pow(10, decimals);
}

Json coordinates(const auto& points) {
  Json numbers = Json::array();
  for (const imaging::Point& point : points) {
    for (const double coordinate : {point.real(), point.imag()}) numbers.push_back(to_decimals(coordinate, 2));
  }
  return numbers;
}

Json to_json(const Result& result) {
  Json object = {{"input", result.input.string()}};
  if (result.frame) object["frame"] = *result.frame;
  if (!result.error.empty()) {
    object["error"] = result.error;
    return object;
  }
  object["output"] = result.output.string();
  if (result.skipped) {
    object["skipped"] = true;
    return object;
  }
  object["faces"] = Json::array();
  for (const Detection& face : result.faces) {
    object["faces"].push_back({{"box", coordinates(std::array{face.top_left, face.bottom_right})},
                               {"score", to_decimals(face.score, 6)},
                               {"landmarks", coordinates(face.landmarks)}});
  }
  return object;
}

}  // namespace

void FacesReport::add(const Result& result) {
  if (reporting_.json) print_json(to_json(result));
  if (result.skipped) {
    ++skipped_;
    return;
  }
  if (result.error.empty()) {
    ++done_;
    faces_ += std::ssize(result.faces);
    if (job_.settings.whole_photos() && !result.frame) {
      (result.faces.empty() ? log::info : log::debug)(
          concat(result.input.string(), ": ", counted(std::ssize(result.faces), "face"), "."));
    }
  } else {
    ++failed_;
    if (first_failures_.size() < kMostFailuresListed) first_failures_.push_back(result.input);
    log::error(result.error);
  }
  clock_.update(done_ + failed_);
}

void FacesReport::finish() {
  const double seconds = clock_.stop();
  if (skipped_ > 0) log::info(concat("Skipped ", counted(skipped_, "input"), " that an earlier run has done."));
  if (done_ > 0) {
    log::info(concat("Did ", counted(done_, is_video(job_) ? "frame" : "picture"),
                     job_.settings.whole_photos() ? " with " + counted(faces_, "face") : "", " in ", fixed(seconds, 2),
                     " s. The results are in ", output_folder(job_).string(), "."));
  }
  if (failed_ > 0) {
    std::ranges::sort(first_failures_);
    log::error(concat(failed_, " of ", done_ + failed_, " failed: ", join(first_failures_, ", "),
                      failed_ > std::ssize(first_failures_) ? " and the others above" : ""));
  }
  if (skipped_ + done_ + failed_ == 0 && !interrupted()) log::info("This shard has no inputs.");
  warn_if_interrupted();
}

}  // namespace gan::cli
