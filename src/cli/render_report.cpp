#include "cli/render_report.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <utility>

#include "base/log.h"
#include "base/text.h"
#include "cli/output.h"

namespace gan::cli {
namespace {

constexpr size_t kMostSeedsListed = 100;

Json to_json(const pipelines::PictureResult& picture) {
  Json object = {{"seed", picture.seed}};
  if (picture.label) object["class"] = *picture.label;
  if (picture.error.empty()) {
    object["output"] = picture.output.string();
  } else {
    object["error"] = picture.error;
  }
  return object;
}

}  // namespace

void RenderReport::add(const pipelines::PictureResult& picture) {
  if (picture.error.empty()) {
    ++written_;
    last_written_ = picture.output;
  } else {
    ++failed_;
    if (first_failed_seeds_.size() < kMostSeedsListed) first_failed_seeds_.push_back(picture.seed);
    log::error(picture.error);
  }
  if (reporting_.json) print_json(to_json(picture));
  clock_.update(written_ + failed_);
}

void RenderReport::finish() {
  const double seconds = clock_.stop();
  if (written_ > 0) {
    const std::string what = written_ == 1 ? last_written_.string()
                                           : concat(written_, " pictures to ", last_written_.parent_path().string());
    log::info(concat("Wrote ", what, " in ", fixed(seconds, 2), " s."));
  }
  if (failed_ > 0) {
    std::ranges::sort(first_failed_seeds_);
    log::error(concat(failed_, " of ", total_, " failed: --seeds ", join(first_failed_seeds_, ","),
                      std::cmp_greater(failed_, kMostSeedsListed) ? " and the others above" : ""));
  }
}

}  // namespace gan::cli
