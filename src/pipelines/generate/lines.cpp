#include "pipelines/generate/lines.h"

#include <set>

#include "base/error.h"
#include "base/files.h"
#include "base/partial_file.h"
#include "base/text.h"
#include "hub/network.h"
#include "pipelines/generate/claims.h"
#include "pipelines/generate/production.h"
#include "pipelines/generate/series.h"

namespace gan::pipelines {
namespace {

namespace fs = std::filesystem;

/// What a stream is planned for: enough to repay a CUDA graph, and too few for tuning to delay the first answer.
constexpr int64_t kPicturesOfAStream = 2048;

/// Turns lines into entries.
class LineTaker {
 public:
  LineTaker(const ImagesJob& job, const Outline& model, Production& production, Claims& claims)
      : wants_sheet_(job.grid), maker_(model), production_(production), claims_(claims) {}

  /// Nothing for a line of another shard.
  std::optional<Entry> take(const JobLine& line) {
    Entry entry{taken_++};
    entry.order.emplace().key.line = line.number;
    try {
      if (!line.error.empty()) throw UserError(line.error);
      Order order = name(line, entry.number);  // in every shard, so that they agree on who has a name
      if (!production_.needs(entry.number)) return std::nullopt;
      Item item = only_item(line);
      order.key = item.key;
      order.key.line = line.number;
      order.record = std::move(item.record);
      make_room(order.output.has_parent_path() ? order.output.parent_path() : ".");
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
    if (order.format) claims_.claim(order.output, line.number);
    if (!order.latents.empty()) claims_.claim(order.latents, line.number);
    return order;
  }

  void make_room(const fs::path& folder) {
    make_folder(folder);
    if (cleared_.insert(folder).second) remove_abandoned_files(folder);
  }

  Item only_item(const JobLine& line) {
    for (const fs::path& input : named_files(line.request)) claims_.check_readable(input);
    const Series series = maker_.make(line.request);
    if (series.size() != 1) {
      throw UserError(concat("it asks for ", series.size(), " pictures, but a line makes one. Give one seed, one ",
                             "strength, and for a file of several latents an \"index\"."));
    }
    production_.destinations().protect(series.files());
    return series[0];
  }

  bool wants_sheet_;
  SeriesMaker maker_;
  Production& production_;
  Claims& claims_;
  int64_t taken_ = 0;
  std::set<fs::path> cleared_;
};

}  // namespace

int64_t render_lines(const ImagesJob& job, const JobLines& lines, const Observer& observer) {
  weights::GeneratorModel model = hub::open_network(job.network);
  if (job.grid) Sheet::check_size("grid.png", *job.grid, Outline(model).picture);
  const Recorder recorder(model);
  const int64_t pictures = job.delivery.shard.share_of(lines.count.value_or(kPicturesOfAStream));
  Renderer renderer(std::move(model), job.runtime, {pictures, /*with_latents=*/true, job.request.settings.noise_mode});

  Claims claims(lines.inputs, /*stream=*/!lines.count);
  Observer naming_lines = observer;
  naming_lines.finished = [&](PictureResult result) {
    claims.answer(result.key.line.value_or(0), /*failed=*/!result.error.empty());
    if (!result.error.empty())
      result.error = concat(lines.name, ", line ", result.key.line.value_or(0), ": ", result.error);
    if (observer.finished) observer.finished(result);
  };
  Production production(job, renderer, recorder, naming_lines, {Record(), job.grid, /*tireless=*/!lines.count});
  if (job.grid && job.delivery.shard.index == 0) prepare_folder(job.delivery.outdir);
  LineTaker taker(job, renderer.outline(), production, claims);
  if (observer.started) observer.started(lines.count ? std::optional(pictures) : std::nullopt);
  return production.run([&](bool wait) -> std::optional<Entry> {
    while (const std::optional<JobLine> line = lines.next(wait)) {
      if (std::optional<Entry> entry = taker.take(*line)) return entry;
    }
    return std::nullopt;
  });
}

}  // namespace gan::pipelines
