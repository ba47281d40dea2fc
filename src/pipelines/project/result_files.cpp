#include "pipelines/project/result_files.h"

#include <ATen/ops/cat.h>

#include "base/log.h"
#include "base/partial_file.h"
#include "base/text.h"
#include "jobs/writer.h"
#include "media/encode_picture.h"
#include "pipelines/generate/latent_file.h"
#include "pipelines/generate/session.h"

namespace gan::project {
namespace {

namespace fs = std::filesystem;

constexpr const char *kTargetFile = "target.png", *kComparisonFile = "compare.png", *kVideoFile = "proj.mp4";

fs::path beside(const jobs::Output& output, const char* name) { return output.path.parent_path() / name; }

std::string encode_latents(const Projection& projection, std::string_view provenance) {
  const auto values_of = [](const at::Tensor& x) { return std::span(x.const_data_ptr<float>(), x.numel()); };
  checkpoint::Arrays noise;
  for (const auto& [layer, map] : projection.noise) {
    const auto values = values_of(map);
    noise[layer] = checkpoint::make_array({map.size(2), map.size(3)}, {values.begin(), values.end()});
  }
  return generate::encode_latent_file(values_of(projection.ws), projection.ws.size(1), noise, provenance);
}

media::VideoWriter::Settings video_settings(const at::Tensor& target) {
  return {.width = static_cast<int>(2 * target.size(1)),
          .height = static_cast<int>(target.size(0)),
          .frame_rate = "10",
          .channels = static_cast<int>(target.size(2))};
}

}  // namespace

ResultFiles::ResultFiles(const Job& job, const std::vector<jobs::Input>& inputs, jobs::Provenance settings)
    : job_(job), settings_(std::move(settings)), files_(job.files) {
  files_.protect(job.network, "the model");
  files_.protect(job.start);
  for (const jobs::Input& input : inputs) files_.protect(input.file);
}

jobs::Output ResultFiles::output_of(const jobs::Input& input) {
  const fs::path folder = input.file == job_.target ? job_.files.folder : job_.files.folder / input.name;
  jobs::Output output{.key = {{"target", input.file.string()}},
                      .path = folder / "proj.png",
                      .companion = folder / "projected_w.npz",
                      .provenance = settings_};
  output.details["latents"] = output.companion.string();
  jobs::attempt(output, [&] {
    output.provenance["input"] = input.file.filename().string();
    output.provenance[jobs::kInputDigest] = jobs::digest_of_file(input.file);
    for (const char* name : {kTargetFile, kComparisonFile, kVideoFile}) files_.check_not_input(beside(output, name));
  });
  const auto is_done = [&](const char* name) { return files_.is_done(beside(output, name), output.provenance); };
  files_.decide(output, /*resumable=*/is_done(kTargetFile) && is_done(kComparisonFile) &&
                            (!job_.save_video || is_done(kVideoFile)));
  return output;
}

void ResultFiles::write(const jobs::Output& output, const at::Tensor& target, const Projection& projection,
                        bool complete) {
  jobs::Provenance record = output.provenance;
  if (!complete) {
    record[jobs::kIncomplete] = true;
    const std::scoped_lock lock(mutex_);
    if (saved_early_.insert(output.path).second)
      files_.keep(output.companion, "it may be nearer than this search has come");
  } else if (!job_.save_video && identify_file(beside(output, kVideoFile))) {
    log::info(beside(output, kVideoFile).string() + ": this is of an earlier search. Pass --save-video for a new one.");
  }
  const std::string provenance = jobs::to_text(record);
  const auto write_picture = [&](const fs::path& path, const at::Tensor& pixels) {
    files_.write(path, record, media::encode_picture(path, generate::view_of(pixels), media::Format::kPng, provenance));
  };
  write_picture(beside(output, kTargetFile), target);
  write_picture(beside(output, kComparisonFile), at::cat({target, projection.pixels}, 1));
  files_.write(output.companion, record, encode_latents(projection, provenance));
  write_picture(output.path, projection.pixels);
}

ResultFiles::Video::Video(const jobs::Output& output, at::Tensor target)
    : target_(std::move(target)), writer_(beside(output, kVideoFile), video_settings(target_)) {}

void ResultFiles::Video::add(const at::Tensor& image) {
  writer_.write(generate::view_of(at::cat({target_, bytes_of(image)}, 1).contiguous()));
}

void ResultFiles::finish(const jobs::Output& output, Video& video) {
  files_.make_way(beside(output, kVideoFile), output.provenance);
  video.writer_.finish(jobs::to_text(output.provenance));
}

}  // namespace gan::project
