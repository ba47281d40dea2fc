#include "pipelines/generate/output_names.h"

#include <map>

#include "base/error.h"
#include "base/text.h"

namespace gan::generate {
namespace {

void add_latents_file(const Job& job, const std::filesystem::path& path, jobs::Output& output) {
  if (!job.save_latents) return;
  output.companion = path;
  output.details["latents"] = path.string();
}

}  // namespace

void name_output(const Job& job, const std::string& name, jobs::Output& output) {
  output.path = job.format ? job.files.folder / concat(name, media::extension(*job.format)) : archive_path(job);
  add_latents_file(job, job.files.folder / (name + ".npz"), output);
}

void name_output_at(const Job& job, const std::filesystem::path& path, jobs::Output& output) {
  if (!picture_format_by_name(path)) {
    throw UserError(concat(path.string(), ": the name gives no format. End it in .png, .jpg or .webp."));
  }
  output.path = path;
  add_latents_file(job, std::filesystem::path(path).replace_extension(".npz"), output);
}

std::optional<media::Format> picture_format_by_name(const std::filesystem::path& path) {
  using enum media::Format;
  static const std::map<std::string, media::Format> formats = {
      {".png", kPng}, {".jpg", kJpeg}, {".jpeg", kJpeg}, {".webp", kWebp}};
  const auto found = formats.find(lowercase(path.extension()));
  return found == formats.end() ? std::nullopt : std::optional(found->second);
}

std::filesystem::path archive_path(const Job& job) {
  const jobs::Shard& shard = job.files.shard;
  return job.files.folder /
         (shard.count == 1 ? "samples.npz" : concat("samples-", shard.index, "-of-", shard.count, ".npz"));
}

std::filesystem::path contact_sheet_path(const Job& job) { return job.files.folder / "grid.png"; }

}  // namespace gan::generate
