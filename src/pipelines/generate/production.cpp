#include "pipelines/generate/production.h"

#include "base/interrupt.h"
#include "base/log.h"

namespace gan::pipelines {

Production::Production(const Job& job, Renderer& renderer, const Recorder& recorder, const Observer& observer,
                       const Settings& settings)
    : renderer_(renderer),
      observer_(observer),
      shard_(job.delivery.shard),
      destinations_(job, recorder, settings.whole),
      saver_(renderer, recorder, observer, settings.tireless) {
  if (!settings.sheet || shard_.index != 0) return;
  sheet_order_ = destinations_.sheet_order(*settings.sheet);
  sheet_settled_ = destinations_.settled(*sheet_order_);
  if (sheet_settled_) return;
  sheet_.emplace(*settings.sheet, renderer.outline().picture);
  cells_ = settings.sheet->cells();
}

Task Production::task_for(Entry entry) {
  std::optional<Order> order = shard_.takes(entry.number) ? std::move(entry.order) : std::nullopt;
  std::optional<PictureResult> settled;
  if (order) settled = entry.error.empty() ? destinations_.settled(*order) : order->result(entry.error);
  const bool pasted = is_on_sheet(entry.number) && entry.error.empty();
  if (is_on_sheet(entry.number)) ++holes_;
  const bool rendered = pasted || (order && !settled);
  return {rendered ? std::optional(std::move(entry.shot)) : std::nullopt,
          [this, number = entry.number, pasted, order = std::move(order), settled](const Rendered& picture) {
            if (pasted && sheet_ && picture.pixels.defined()) {
              sheet_->paste(number, picture);
              --holes_;
            }
            if (settled) {
              saver_.pass_on(*settled);
            } else if (order) {
              saver_.save(*order, picture);
            }
          }};
}

int64_t Production::run(const std::function<std::optional<Entry>(bool wait)>& next) {
  renderer_.render([&](bool wait) -> std::optional<Task> {
    std::optional<Entry> entry = next(wait);
    return entry ? std::optional(task_for(*std::move(entry))) : std::nullopt;
  });
  const int64_t failures = saver_.finish(destinations_.archive_record());
  if (!sheet_order_ || interrupted()) return failures;
  if (holes_ > 0) {
    log::warning(sheet_order_->output.string() + ": the cells of pictures that failed are black.");
    sheet_order_->record = nullptr;  // so that --resume does not take it for done
  }
  const PictureResult result =
      sheet_ ? saver_.write(*sheet_order_, sheet_->picture()) : sheet_settled_.value_or(PictureResult());
  if (observer_.sheet_finished) observer_.sheet_finished(result);
  return failures + (result.error.empty() ? 0 : 1);
}

int64_t Production::run(int64_t first, int64_t end, const std::function<Entry(int64_t)>& entry_at) {
  return run([&, number = first](bool) mutable -> std::optional<Entry> {
    while (number < end && !needs(number)) ++number;
    if (number == end) return std::nullopt;
    return entry_at(number++);
  });
}

}  // namespace gan::pipelines
