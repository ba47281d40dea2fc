#include "pipelines/rendering/lines.h"

#include <unordered_map>

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "pipelines/network.h"
#include "pipelines/rendering/production.h"
#include "pipelines/rendering/series.h"

namespace gan::pipelines {
namespace {

namespace fs = std::filesystem;

/// What a stream is planned for: enough to repay a CUDA graph, and too few for tuning to delay the first answer.
constexpr int64_t kPicturesOfAStream = 2048;

/// Turns lines into entries.
class LineTaker {
 public:
  LineTaker(const ImagesJob& job, const Outline& model, Production& production)
      : delivery_(job.delivery), wants_sheet_(job.grid), maker_(model), production_(production) {}

  /// Nothing for a line of another shard.
  std::optional<Entry> take(const JobLine& line) {
    Entry entry{taken_++};
    entry.order.emplace().key.line = line.number;
    try {
      if (!line.error.empty()) throw UserError(line.error);
      Order order = name(line, entry.number);  // in every shard, so that they agree on who has a name
      if (!production_.needs(entry.number)) return std::nullopt;
      Item item = only_item(line.request);
      order.key = item.key;
      order.key.line = line.number;
      order.record = std::move(item.record);
      if (line.output.has_parent_path()) make_folder(line.output.parent_path());
      entry.shot = std::move(item.shot);
      entry.order = std::move(order);
    } catch (const UserError& error) {
      entry.error = error.what();
    }
    return production_.needs(entry.number) ? std::optional(std::move(entry)) : std::nullopt;
  }

 private:
  Order name(const JobLine& line, int64_t number) {
    const Destinations& destinations = production_.destinations();
    Order order = line.output.empty() ? destinations.order({}, "job" + padded(number, 6), {})
                                      : destinations.order_at({}, line.output, {});
    if (wants_sheet_ && resolved(order.output) == resolved(destinations.sheet_order({}).output)) {
      throw UserError(order.output.string() + ": --grid writes this file. Choose another name.");
    }
    if (order.format) claim(order.output, line.number);
    if (delivery_.save_latents) claim(order.latents, line.number);
    return order;
  }

  void claim(const fs::path& output, int64_t line) {
    if (const auto [owner, is_new] = owners_.emplace(resolved(output), line); !is_new) {
      throw UserError(
          concat(output.string(), ": line ", owner->second, " has this output already. Choose another name."));
    }
  }

  Item only_item(const Request& request) {
    const Series series = maker_.make(request);
    if (series.size() != 1) {
      throw UserError(concat("it asks for ", series.size(), " pictures, but a line makes one. Give one seed, one ",
                             "strength, and for a file of several latents an \"index\"."));
    }
    production_.destinations().protect(series.files());
    return series[0];
  }

  const Delivery& delivery_;
  bool wants_sheet_;
  SeriesMaker maker_;
  Production& production_;
  int64_t taken_ = 0;
  std::unordered_map<std::string, int64_t> owners_;
};

}  // namespace

int64_t render_lines(const ImagesJob& job, const JobLines& lines, const Observer& observer) {
  weights::GeneratorModel model = open_network(job.network);
  if (job.grid) Sheet::check_size("grid.png", *job.grid, Outline(model).picture);
  const Recorder recorder(model);
  const int64_t pictures = job.delivery.shard.share_of(lines.count.value_or(kPicturesOfAStream));
  Renderer renderer(std::move(model), job.runtime, {pictures, /*with_latents=*/true, job.request.settings.noise_mode});

  Observer naming_lines = observer;
  naming_lines.finished = [&](PictureResult result) {
    if (!result.error.empty())
      result.error = concat(lines.name, ", line ", result.key.line.value_or(0), ": ", result.error);
    if (observer.finished) observer.finished(result);
  };
  Production production(job, renderer, recorder, naming_lines, {Record(), job.grid, /*tireless=*/!lines.count});
  LineTaker taker(job, renderer.outline(), production);
  if (observer.started) observer.started(lines.count ? std::optional(pictures) : std::nullopt);
  return production.run([&](bool wait) -> std::optional<Entry> {
    while (const std::optional<JobLine> line = lines.next(wait)) {
      if (std::optional<Entry> entry = taker.take(*line)) return entry;
    }
    return std::nullopt;
  });
}

}  // namespace gan::pipelines
