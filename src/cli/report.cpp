#include "cli/report.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "base/interrupt.h"
#include "base/log.h"
#include "base/system.h"
#include "base/text.h"
#include "cli/output.h"
#include "media/file_kind.h"

namespace gan::cli {
namespace {

constexpr size_t kMostFailuresListed = 100;

Json result_line(const jobs::Output& output) {
  Json object = output.key;
  if (!output.error.empty()) {
    object["error"] = output.error;
    return object;
  }
  object["output"] = output.path.string();
  object.update(output.details);
  if (output.skipped) object["skipped"] = true;
  return object;
}

std::filesystem::path common_start(const std::filesystem::path& first, const std::filesystem::path& second) {
  std::filesystem::path common;
  for (auto a = first.begin(), b = second.begin(); a != first.end() && b != second.end() && *a == *b; ++a, ++b)
    common /= *a;
  return common;
}

}  // namespace

jobs::Observer Report::observer() {
  return {.started = std::bind_front(&Report::start, this),
          .finished = std::bind_front(&Report::add, this),
          .advanced = std::bind_front(&Report::advance, this),
          .grid_finished = std::bind_front(&Report::add_grid, this),
          .progressed = std::bind_front(&Report::move_bar, this)};
}

void Report::start(std::optional<int64_t> total) {
  catch_interrupts();  // From now on there are files to finish, so an interrupt no longer ends the process at once.
  start_ = Clock::now();
  total_ = total.value_or(0);
  if (total_ > 0) show_progress(total_);
}

void Report::show_progress(int64_t total) {
  if (reporting_.quiet) return;
  const bool json_would_cross_the_bar = reporting_.json && terminal_columns(stdout);
  progress_.emplace(total, json_would_cross_the_bar ? std::nullopt : terminal_columns(stderr));
}

void Report::advance(int64_t done, int64_t total, const std::string& remark) {
  if (done == 0) {
    work_start_ = Clock::now();
    show_progress(total);
  } else if (progress_) {
    progress_->update(done, std::chrono::duration<double>(Clock::now() - work_start_).count(), printable(remark));
  }
}

void Report::print(const Json& line) {
  progress_.reset();
  printed_ = true;
  print_json(line);
}

void Report::move_bar(double outputs, const std::string& remark) {
  if (!progress_ || total_ == 0) return;
  const int64_t done = std::min(written_ + skipped_ + failed_, total_);
  reached_ = std::clamp<double>(std::max(reached_, outputs), done, total_);
  progress_->update(done, seconds(), remark, reached_ - done);
}

void Report::add(const jobs::Output& output) {
  const bool is_video =
      noun_ == "picture" && media::kind_by_name(output.key.value("input", "")) == media::FileKind::kVideo;
  if (!output.error.empty()) {
    add_failure(output);
  } else if (output.skipped) {
    ++skipped_;
    if (is_video) ++videos_skipped_;
    if (progress_ && total_ > 0) progress_->skip();
  } else {
    if (output.details.contains("faces")) add_faces(output);
    if (!output.is_part) add_written(output);
    if (!output.is_part && is_video) ++videos_written_;
  }
  if (reporting_.json) print_json(result_line(output));
  if (!output.is_part) move_bar(0, "");
}

void Report::add_faces(const jobs::Output& output) {
  const std::string input = output.key.value("input", "");
  const Json source = Json::array({input, output.key.value("frame", Json())});
  if (std::exchange(last_source_, source) == source) return;
  const Json& details = output.details;
  if (details.contains("warnings")) second_look_.add(input, details["warnings"]);
  const int64_t faces = std::ssize(details["faces"]);
  faces_ += faces;
  if (!counts_faces_ || output.key.contains("frame")) return;
  if (details.contains("turn")) {
    log::info(concat(input, ": ", counted(faces, "face"), ", lying ",
                     details["turn"] == 180 ? "upside down" : "sideways", ". The photo itself is not turned."));
  } else {
    log::debug(concat(input, ": ", counted(faces, "face"), "."));
  }
}

void Report::add_written(const jobs::Output& output) {
  place_ = ++written_ == 1 ? output.path : common_start(place_, output.path);
  if (const Json& found = output.details; found.contains("lpips")) {
    log::info(concat(output.key.value("target", ""), ": LPIPS ", fixed(found["lpips"], 4), " and ",
                     fixed(found["psnr"], 1), " dB after ", counted(found["steps"], "step"), "."));
  }
}

void Report::add_failure(const jobs::Output& output) {
  ++failed_;
  log::error(output.error);
  if (first_failures_.size() == kMostFailuresListed) return;
  const Json& key = output.key;
  if (key.contains("input") || key.contains("target")) {
    first_failures_.push_back((failed_ > 1 ? " " : "") + key.value("input", key.value("target", "")));
    return;
  }
  for (const auto& [name, plural] :
       {std::pair("line", "lines "), {"frame", "frames "}, {"index", "latents "}, {"seed", "--seeds "}}) {
    if (!key.contains(name)) continue;
    failures_are_ = plural;
    first_failures_.push_back(concat(key[name], key.contains("style_seed") ? concat(" with ", key["style_seed"]) : ""));
    return;
  }
}

void Report::add_grid(const jobs::Output& grid) {
  Json object = {{"grid", grid.path.string()}};
  if (!grid.error.empty()) {
    object["error"] = grid.error;
    log::error(grid.error);
  } else if (grid.skipped) {
    object["skipped"] = true;
  } else {
    grid_ = grid.path;
  }
  if (reporting_.json) print_json(object);
}

std::string Report::describe(int64_t outputs, int64_t videos) const {
  if (videos == 0) return counted(outputs, noun_);
  return (outputs > videos ? counted(outputs - videos, noun_) + " and " : "") + counted(videos, "video");
}

int Report::finish(int64_t failures) {
  progress_.reset();
  if (skipped_ > 0)
    log::info(concat("Skipped ", describe(skipped_, videos_skipped_), " that an earlier run has made."));
  if (written_ > 0) {
    const std::string what =
        written_ == 1 ? place_.string()
                      : describe(written_, videos_written_) + (place_.empty() ? "" : " to " + place_.string());
    log::info(concat("Wrote ", what, counts_faces_ ? concat(", with ", counted(faces_, "face"), ",") : "", " in ",
                     fixed(seconds(), 2), " s."));
  }
  if (!grid_.empty()) log::info(concat("Wrote ", grid_.string(), "."));
  second_look_.summarise();
  if (failed_ > 0) {
    log::error(concat(failed_, " of ", written_ + skipped_ + failed_, " failed: ", failures_are_,
                      join(first_failures_, ","),
                      std::cmp_greater(failed_, kMostFailuresListed) ? " and the others above" : ""));
  }
  if (interrupted()) {
    log::warning("Interrupted. To go on, run the same command with --resume.");
  } else if (written_ + skipped_ + failed_ + failures == 0 && !printed_) {
    log::warning(concat("There were no ", noun_, "s to make."));
  }
  return failures == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace gan::cli
