#include "pipelines/generate/image_writer.h"

#include "base/error.h"
#include "base/interrupt.h"
#include "base/log.h"
#include "base/text.h"
#include "pipelines/generate/latent_file.h"
#include "pipelines/generate/origin.h"
#include "pipelines/generate/output_names.h"

namespace gan::generate {
namespace {

/// On a GPU a whole batch arrives at once, and should not have to wait. A picture of many cells takes several batches.
int queue_capacity(const GeneratorSession& session, int64_t samples_in_a_picture) {
  return std::max<int>(1, std::max(session.target().threads, session.plan().batch) / samples_in_a_picture);
}

weights::PictureShape tiled(const weights::PictureShape& cell, const Grid& grid) {
  return {grid.columns * cell.width, grid.rows * cell.height, cell.channels};
}

}  // namespace

ImageWriter::ImageWriter(const Job& job, const GeneratorSession& session, const jobs::Observer& observer,
                         const Settings& settings)
    : job_(job),
      session_(session),
      observer_(observer),
      samples_in_a_picture_(settings.frame.cells()),
      files_(job.files),
      finisher_(job, session.target(), tiled(session.info().picture, settings.frame)),
      shape_(finisher_.shape(job.request.settings.finishing)),
      writer_(observer, session.target().threads, queue_capacity(session, samples_in_a_picture_), settings.keep_going) {
  session.provenance();  // A checkpoint that has changed meanwhile is refused before anything is drawn.
  files_.protect(job.network, "the model");
  files_.protect(job.origin.file);
  for (const std::filesystem::path& input : settings.inputs) files_.protect(input);

  const Finishing& finishing = job.request.settings.finishing;
  check_origin(job.origin, {session.provenance(), finisher_.provenance(finishing)});

  const jobs::Shard& shard = job.files.shard;
  const bool resumable = settings.joint_provenance.has_value();
  const jobs::Provenance joint =
      whole_record(settings.joint_provenance.value_or(jobs::Provenance::object()), finishing);
  if (!job.format) {
    jobs::Output& archive = archive_output_.emplace(jobs::Output{.path = archive_path(job), .provenance = joint});
    if (shard.count > 1) archive.provenance["shard"] = concat(shard.index, "/", shard.count);
    if (job.save_latents) archive.provenance["save_latents"] = true;
    files_.decide(archive, resumable);
  }
  const std::optional<Grid>& grid = settings.contact_sheet;
  const CellStyle& style = settings.cell_style;
  if (grid) ImageGrid::check_size("grid.png", *grid, ContactSheet::cell_shape(style, shape_));
  if (grid && shard.index == 0) {
    jobs::Output& sheet = sheet_output_.emplace(jobs::Output{.path = contact_sheet_path(job), .provenance = joint});
    sheet.provenance["grid"] = concat(grid->columns, "x", grid->rows);
    if (style.thumbnail) sheet.provenance["thumbnail"] = *style.thumbnail;
    if (style.labels) sheet.provenance["labels"] = true;
    files_.decide(sheet, resumable);
    if (!sheet.is_pending()) return;
    sheet_.emplace(*grid, style, shape_);
    sheet_cells_ = grid->cells();
  }
}

jobs::Provenance ImageWriter::whole_record(const jobs::Provenance& settings, const Finishing& finishing) {
  jobs::Provenance record = session_.provenance();
  record.update(settings);
  record.update(finisher_.provenance(finishing));
  for (const std::filesystem::path& file : finisher_.files(finishing)) files_.protect(file, "a model");
  return record;
}

void ImageWriter::complete_output(Sample& sample) {
  jobs::Output& output = sample.output.value();
  const Finishing& finishing = sample.settings.finishing;
  if (output.path.empty()) name_output(job_, sample.name, output);
  output.provenance = whole_record(output.provenance, finishing);
  const weights::PictureShape shape = finisher_.shape(finishing);
  if (is_archived(output) && (shape.width != shape_.width || shape.height != shape_.height)) {
    throw UserError(concat(output.path.string(), ": its pictures are ", shape_.width, "x", shape_.height,
                           ", and this one is not. Give the line an \"output\" of its own."));
  }
  if (const std::optional<media::Format> format = picture_format_by_name(output.path)) {
    media::check_size(output.path, shape.width, shape.height, *format);
    if (format == media::Format::kJpeg && shape.channels % 2 == 0 && !std::exchange(alpha_noted_, true))
      log::info("JPEG has no alpha, so these pictures are put over white. png and webp keep it.");
    if (media::quality_counts(*format, finishing.quality)) output.provenance["quality"] = *finishing.quality;
  }
  files_.decide(output, /*resumable=*/!is_archived(output));
  if (is_archived(output)) output.skipped = archive_output_->skipped;
}

void ImageWriter::admit(Sample& sample, int64_t number) {
  if (number < sheet_cells_) {
    ++holes_;  // until its picture is pasted
    if (!sample.output || sample.output->error.empty()) sample.cell = number;
    if (sample.output && sample.cell_label.empty()) sample.cell_label = label_of(*sample.output);
  }
  if (!is_in_shard(number)) sample.output.reset();
  if (sample.output && sample.output->is_pending()) jobs::attempt(*sample.output, [&] { complete_output(sample); });
  sample.needs_pixels = !sample.repeats && (sample.cell || (sample.output && sample.output->is_pending()));
}

void ImageWriter::save(Sample sample) {
  jobs::Output unsaved;  // A picture that is only for the sheet leaves a hole there if it fails.
  jobs::Output& output = sample.output ? *sample.output : unsaved;
  if (output.is_pending() && !sample.pixels.defined()) output.error = why_not_finite(output);
  if (sample.pixels.defined()) {
    jobs::attempt(output, [&] {
      const at::Tensor finished = finisher_.finish(sample.pixels, sample.settings.finishing);
      sample.pixels = finished.cpu().contiguous();
      if (!sample.cell) return;
      sheet_.value().paste(*sample.cell, finished.to(session_.target().device), sample.cell_label);
      --holes_;
    });
  }
  if (!sample.output) return;

  const auto write_files = [this, pixels = sample.pixels, ws = sample.ws, noise = sample.noise,
                            quality = sample.settings.finishing.quality](const jobs::Output& named) {
    if (!named.companion.empty()) write_latents(named, ws, noise.get());
    if (!is_archived(named)) write_picture(named, pixels, quality);
  };
  jobs::Writer::Work append;
  if (is_archived(output)) append = [this, pixels = sample.pixels](const jobs::Output&) { append_to_archive(pixels); };
  writer_.add(std::move(output), write_files, append);
}

void ImageWriter::write_picture(const jobs::Output& output, const at::Tensor& pixels, std::optional<int> quality) {
  const std::string bytes =
      media::encode_picture(output.path, view_of(pixels), picture_format_by_name(output.path).value(),
                            jobs::to_text(output.provenance), quality);
  files_.write(output.path, output.provenance, bytes);
}

void ImageWriter::write_latents(const jobs::Output& output, const at::Tensor& ws, const checkpoint::Arrays* noise) {
  files_.write(output.companion, output.provenance,
               encode_latent_file(std::span(ws.const_data_ptr<float>(), ws.numel()), ws.size(1),
                                  noise != nullptr ? *noise : checkpoint::Arrays(), jobs::to_text(output.provenance)));
}

void ImageWriter::append_to_archive(const at::Tensor& pixels) {
  if (!archive_) archive_.emplace(archive_output_->path, "arr_0", media::NpzWriter::Type::kBytes, pixels.sizes().vec());
  archive_->append(pixels.const_data_ptr());
}

std::string ImageWriter::why_not_finite(const jobs::Output& output) const {
  const jobs::Output::Json& key = output.key;
  const std::string subject = key.contains("frame")   ? concat("frame ", key["frame"])
                              : key.contains("index") ? concat("latent ", key["index"])
                                                      : concat("seed ", key.value("seed", int64_t{0}));
  return concat(session_.info().origin, ": ", subject,
                " gives values that are not finite, even in fp32. The weights are damaged, or a latent, --strength, "
                "--truncation or --translate is far too large.");
}

int64_t ImageWriter::finish() {
  const int64_t failures = writer_.finish();
  if (archive_) finish_archive(/*complete=*/failures == 0);
  return failures + (sheet_output_ && !interrupted() ? finish_contact_sheet() : 0);
}

void ImageWriter::finish_archive(bool complete) {
  jobs::Output& output = archive_output_.value();
  check_not_interrupted(output.path);
  if (!complete) output.provenance[jobs::kIncomplete] = true;
  files_.make_way(output.path, output.provenance);
  archive_->finish(jobs::to_text(output.provenance));
}

int64_t ImageWriter::finish_contact_sheet() {
  jobs::Output& output = sheet_output_.value();
  if (holes_ > 0) {
    log::warning(output.path.string() + ": the cells of pictures that failed are black.");
    output.provenance[jobs::kIncomplete] = true;
  }
  if (sheet_) jobs::attempt(output, [&] { write_picture(output, sheet_->pixels()); });
  observer_.grid_finished(output);
  return output.error.empty() ? 0 : 1;
}

}  // namespace gan::generate
