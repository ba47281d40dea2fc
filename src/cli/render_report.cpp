#include "cli/render_report.h"

#include <nlohmann/json.hpp>

#include <cstdlib>
#include <utility>

#include "base/log.h"
#include "base/text.h"
#include "cli/output.h"

namespace gan::cli {
namespace {

constexpr size_t kMostFailuresListed = 100;

Json to_json(const pipelines::PictureResult& picture) {
  Json object = Json::object();
  const auto add = [&](const char* name, const auto& value) {
    if (value) object[name] = *value;
  };
  add("line", picture.key.line);
  add("frame", picture.key.frame);
  add("seed", picture.key.seed);
  add("style_seed", picture.key.style_seed);
  add("index", picture.key.index);
  add("class", picture.key.label);
  add("strength", picture.key.strength);
  if (!picture.error.empty()) {
    object["error"] = picture.error;
    return object;
  }
  object["output"] = picture.output.string();
  if (!picture.latents.empty()) object["latents"] = picture.latents.string();
  if (picture.skipped) object["skipped"] = true;
  return object;
}

}  // namespace

pipelines::Observer RenderReport::observer() {
  return {.started = [this](std::optional<int64_t> total) { clock_.start(total, reporting_); },
          .finished = [this](const auto& picture) { add(picture); },
          .sheet_finished = [this](const auto& sheet) { add_sheet(sheet); }};
}

void RenderReport::add(const pipelines::PictureResult& picture) {
  if (!picture.error.empty()) {
    ++failed_;
    note_failure(picture.key);
    log::error(picture.error);
  } else if (picture.skipped) {
    ++skipped_;
    clock_.skip();
  } else if (++written_ == 1) {
    place_ = picture.output;
  } else if (const std::filesystem::path folder = picture.output.parent_path(); place_ != picture.output) {
    place_ = place_ == folder || (written_ == 2 && place_.parent_path() == folder) ? folder : "";
  }
  if (reporting_.json) print_json(to_json(picture));
  clock_.update(written_ + skipped_ + failed_);
}

void RenderReport::add_sheet(const pipelines::PictureResult& sheet) {
  Json object = {{"grid", sheet.output.string()}};
  if (!sheet.error.empty()) {
    object["error"] = sheet.error;
    log::error(sheet.error);
  } else if (sheet.skipped) {
    object["skipped"] = true;
  } else {
    sheet_ = sheet.output;
  }
  if (reporting_.json) print_json(object);
}

void RenderReport::note_failure(const pipelines::PictureKey& key) {
  if (first_failures_.size() == kMostFailuresListed) return;
  const std::optional<int64_t> number = key.line ? key.line : key.frame ? key.frame : key.index;
  failures_are_ = key.line ? "lines" : key.frame ? "frames" : key.index ? "latents" : "--seeds";
  first_failures_.push_back(concat(number.value_or(key.seed.value_or(0))));
  if (key.style_seed) first_failures_.back() += concat(" with ", *key.style_seed);
}

int RenderReport::finish(int64_t failures) {
  const double seconds = clock_.stop();
  if (skipped_ > 0) log::info(concat("Skipped ", counted(skipped_, noun_), " that an earlier run has made."));
  if (written_ > 0) {
    const std::string what =
        written_ == 1 ? place_.string() : counted(written_, noun_) + (place_.empty() ? "" : " to " + place_.string());
    log::info(concat("Wrote ", what, " in ", fixed(seconds, 2), " s."));
  }
  if (!sheet_.empty()) log::info(concat("Wrote ", sheet_.string(), "."));
  if (failed_ > 0) {
    log::error(concat(failed_, " of ", written_ + skipped_ + failed_, " failed: ", failures_are_, " ",
                      join(first_failures_, ","),
                      std::cmp_greater(failed_, kMostFailuresListed) ? " and the others above" : ""));
  }
  if (written_ + skipped_ + failed_ == 0 && !interrupted()) log::warning(concat("There were no ", noun_, "s to make."));
  warn_if_interrupted();
  return failures == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace gan::cli
