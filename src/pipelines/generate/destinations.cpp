#include "pipelines/generate/destinations.h"

#include <map>

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"

namespace gan::pipelines {
namespace {

namespace fs = std::filesystem;

media::Format format_by_name(const fs::path& path) {
  using enum media::Format;
  const std::map<std::string, media::Format> formats = {
      {".png", kPng}, {".jpg", kJpeg}, {".jpeg", kJpeg}, {".webp", kWebp}};
  const auto found = formats.find(lowercase(path.extension()));
  if (found == formats.end()) {
    throw UserError(concat(path.string(), ": the name gives no format. End it in .png, .jpg or .webp."));
  }
  return found->second;
}

std::string archive_name(const Shard& shard) {
  return shard.count == 1 ? "samples.npz" : concat("samples-", shard.index, "-of-", shard.count, ".npz");
}

}  // namespace

fs::path resolved(const fs::path& path) {
  std::error_code failure;
  const fs::path whole = fs::weakly_canonical(fs::absolute(path, failure), failure);
  return failure ? path : whole;
}

Destinations::Destinations(const Job& job, const Recorder& recorder, Record whole)
    : delivery_(job.delivery), recorder_(recorder), whole_(std::move(whole)), model_(resolved(job.network)) {
  protect(delivery_.inputs);
}

Order Destinations::order(const PictureKey& key, const std::string& stem, Record record) const {
  const std::optional<media::Format>& format = delivery_.format;
  const std::string name = format ? concat(stem, media::extension(*format)) : archive_name(delivery_.shard);
  return {key, delivery_.outdir / name, format, delivery_.save_latents ? delivery_.outdir / (stem + ".npz") : "",
          std::move(record)};
}

Order Destinations::order_at(const PictureKey& key, const fs::path& output, Record record) const {
  return {key, output, format_by_name(output), delivery_.save_latents ? fs::path(output).replace_extension(".npz") : "",
          std::move(record)};
}

Order Destinations::sheet_order(const Grid& grid) const {
  Record record = whole_;
  if (record.is_object()) record["grid"] = concat(grid.columns, "x", grid.rows);
  return {{}, delivery_.outdir / "grid.png", media::Format::kPng, {}, record};
}

Record Destinations::archive_record() const {
  Record record = whole_;
  if (record.is_object() && delivery_.shard.count > 1) {
    record["shard"] = concat(delivery_.shard.index, "/", delivery_.shard.count);
  }
  if (record.is_object() && delivery_.save_latents) record["save_latents"] = true;
  return record;
}

void Destinations::protect(const std::vector<fs::path>& inputs) {
  for (const fs::path& input : inputs) inputs_.insert(resolved(input));
}

void Destinations::check_not_input(const fs::path& output) const {
  if (std::error_code ignored; !fs::exists(output, ignored)) return;
  if (const fs::path file = resolved(output); file == model_ || inputs_.contains(file)) {
    throw UserError(concat(output.string(), ": this is ", file == model_ ? "the model" : "an input",
                           ", and is not replaced. Choose another place for the output."));
  }
}

std::optional<PictureResult> Destinations::settled(const Order& order) {
  try {
    check_not_input(order.output);
    check_not_input(order.latents);
  } catch (const UserError& error) {
    return order.result(error.what());
  }
  if (!delivery_.resume) return std::nullopt;
  if (!order.format && !archive_done_) archive_done_ = is_done(order.output, archive_record());
  const bool done = order.format ? is_done(order.output, order.record) : archive_done_ == true;
  if (!done || (order.format && !order.latents.empty() && !is_done(order.latents, order.record))) return std::nullopt;
  PictureResult result = order.result();
  result.skipped = true;
  return result;
}

bool Destinations::is_done(const fs::path& file, const Record& record) {
  if (std::error_code ignored; record.is_null() || !fs::is_regular_file(file, ignored)) return false;
  const std::optional<Record> found = read_record(file);
  if (found && recorder_.matches(*found, record)) return true;
  if (!std::exchange(warned_, true)) {
    log::warning(concat(file.string(),
                        found ? ": it was made with other settings or another model"
                              : ": it is cut short, or has no record of its settings",
                        ". --resume makes such files again."));
  }
  return false;
}

}  // namespace gan::pipelines
