#include "explore/pictures.h"

#include "base/text.h"
#include "explore/commands.h"

namespace gan::explore {
namespace {

int64_t frames_between(const Call& call) {
  constexpr int64_t kMost = 100'000;
  return call.integer("w_frames", 1, kMost).value_or(generate::VideoJob().frames_between);
}

}  // namespace

struct Pictures::LoopPreview {
  std::string line;
  generate::VideoJob job;
  std::optional<generate::Keyframes> keyframes{};
};

std::shared_ptr<const Drawing> Pictures::drawing_of(const generate::Sample& sample, const std::string& channel) {
  if (!sample.output) return std::make_shared<Drawing>(queue_.draw(sample, channel));
  const std::string provenance = jobs::to_text(renderer_.provenance_of(sample));
  std::unique_lock lock(mutex_);
  if (last_.provenance == provenance) return last_.drawing;
  lock.unlock();
  const auto drawing = std::make_shared<const Drawing>(queue_.draw(sample, channel));
  lock.lock();
  if (!channel.empty()) last_ = {provenance, drawing};
  return drawing;
}

generate::Sample Pictures::frame_of(const Call& call) {
  constexpr int64_t kMostKeyframes = 500;
  std::unique_lock lock(mutex_);
  std::shared_ptr<const LoopPreview> loop = loop_;
  lock.unlock();
  if (!loop || loop->line != call.body || loop->job.frames_between != frames_between(call)) {
    const auto fresh = std::make_shared<LoopPreview>(call.body, generate::VideoJob());
    fresh->job.request = reader_.read(call.body);
    fresh->job.frames_between = frames_between(call);
    if (generate::SampleList(fresh->job.request, renderer_.info()).size() > kMostKeyframes) {
      throw UserError(concat("the server previews loops of at most ", kMostKeyframes, " keyframes."));
    }
    generate::Keyframes& keyframes = fresh->keyframes.emplace(fresh->job, renderer_.info());
    queue_.submit(DeviceQueue::Length::kShort, [&] { keyframes.map_keyframes(renderer_.session()); }).get();
    lock.lock();
    loop = loop_ = fresh;
    lock.unlock();
  }
  const generate::Keyframes& keyframes = loop->keyframes.value();
  return keyframes.sample(call.integer("frame", 0, keyframes.frames() - 1).value(), /*cell=*/0);
}

Reply Pictures::draw(const Call& call, media::Format format) {
  const generate::Sample sample =
      call.parameters.contains("frame") ? frame_of(call) : reader_.only_sample(reader_.read(call.body));
  const std::shared_ptr<const Drawing> drawing = drawing_of(sample, call.text("channel"));
  const std::optional<int> quality = sample.settings.finishing.quality;
  jobs::Provenance record = renderer_.provenance_of(sample);
  if (media::quality_counts(format, quality)) record["quality"] = *quality;

  const std::string name = concat("picture", media::extension(format));
  Reply reply = file_reply(name, media::encode_picture(name, media::view_of(drawing->picture), format,
                                                       sample.output ? jobs::to_text(record) : "", quality));
  reply.headers["X-Batch"] = std::to_string(drawing->batch);
  return reply;
}

std::string Pictures::save_picture(std::string_view line) {
  const generate::Sample sample = reader_.only_sample(reader_.read(line));
  const jobs::Provenance record = renderer_.provenance_of(sample);
  std::string name = KnownFiles::name_for(sample.name, record, ".png");
  files_.save(name, record,
              media::encode_picture(name, media::view_of(drawing_of(sample, "")->picture), media::Format::kPng,
                                    jobs::to_text(record)));
  return name;
}

std::string Pictures::save_latent(std::string_view line) {
  const generate::Sample sample = reader_.only_sample(reader_.read(line));
  return files_.save_latent(sample.name, renderer_.provenance_of(sample), drawing_of(sample, "")->ws,
                            renderer_.info().w_dim);
}

Json Pictures::picture_command(std::string_view line) {
  const generate::Request request = reader_.read(line);
  const generate::Sample sample = reader_.only_sample(request);
  const jobs::Provenance record = renderer_.provenance_of(sample);
  Json flags = line_of(record, request);
  flags["output"] = KnownFiles::name_for(sample.name, record, ".png");
  return {{"command", command_of(job_, "", flags)}, {"line", flags}};
}

Json Pictures::loop_command(const Call& call) {
  const generate::Request request = reader_.read(call.body);
  jobs::Provenance record = generate::SampleList(request, renderer_.info()).joint_provenance();
  if (request.latents && record["seeds"] == "0") record.erase("seeds");
  Json flags = line_of(record, request);
  flags.update({{"w_frames", frames_between(call)}, {"output", "loop.mp4"}});
  return {{"command", command_of(job_, "video", flags)}};
}

}  // namespace gan::explore
