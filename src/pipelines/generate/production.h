// Takes a job's pictures through the renderer to their files, and to its contact sheet.
#pragma once

#include <optional>

#include "pipelines/generate/saver.h"
#include "pipelines/generate/sheet.h"

namespace gan::pipelines {

/// One place in a job.
struct Entry {
  int64_t number = 0;  ///< which decides its shard, and is its cell on the sheet
  Shot shot{};
  std::optional<Order> order{};  ///< without one, the picture is only for the sheet
  std::string error{};           ///< why its order cannot be met; then there is no picture
};

class Production {
 public:
  struct Settings {
    Record whole;  ///< as Destinations takes it
    std::optional<Grid> sheet{};
    bool tireless = false;  ///< as Saver takes it
  };

  /// The first shard makes the whole sheet.
  Production(const Job& job, Renderer& renderer, const Recorder& recorder, const Observer& observer,
             const Settings& settings);

  Destinations& destinations() { return destinations_; }
  /// Whether this process has any use for that entry.
  bool needs(int64_t number) const { return shard_.takes(number) || is_on_sheet(number); }

  /// Both return the number of files that failed. After an interrupt they finish the pictures under way, and return.
  /// `next` is like a Feed, and gives only entries that are needed.
  int64_t run(const std::function<std::optional<Entry>(bool wait)>& next);
  int64_t run(int64_t first, int64_t end, const std::function<Entry(int64_t)>& entry_at);

 private:
  bool is_on_sheet(int64_t number) const { return number < cells_; }
  Task task_for(Entry entry);

  Renderer& renderer_;
  const Observer& observer_;
  Shard shard_;
  Destinations destinations_;
  std::optional<Order> sheet_order_;
  std::optional<PictureResult> sheet_settled_;
  std::optional<Sheet> sheet_;
  int64_t cells_ = 0, holes_ = 0;
  Saver saver_;
};

}  // namespace gan::pipelines
