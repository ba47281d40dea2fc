#include "pipelines/restore/job.h"

#include <algorithm>
#include <deque>
#include <future>

#include "base/interrupt.h"
#include "jobs/writer.h"
#include "media/read_picture.h"
#include "pipelines/restore/restorer.h"
#include "pipelines/restore/result_files.h"
#include "pipelines/restore/video.h"

namespace gan::restore {
namespace {

/// One input of this shard, and its result.
struct Photo {
  Input input;
  jobs::Output output;
};

/// Reads and hashes a few of the pending photos on other threads, ahead of the networks.
class ReadAhead {
 public:
  ReadAhead(std::vector<Photo>& photos, ResultFiles& files, int threads)
      : files_(files), provenance_(files.provenance()), threads_(threads) {
    for (Photo& photo : photos) {
      if (photo.output.is_pending()) unread_.push_back(&photo);
    }
  }

  /// The picture of the next photo that was pending. If it cannot be read, that photo's output has the error.
  media::Picture next() {
    for (; !unread_.empty() && std::ssize(reading_) <= threads_; unread_.pop_front()) {
      reading_.push_back(std::async(&ReadAhead::read, this, unread_.front()));
    }
    media::Picture picture = reading_.front().get();
    reading_.pop_front();
    return picture;
  }

 private:
  media::Picture read(Photo* photo) const {
    media::Picture picture;
    jobs::attempt(photo->output, [&] {
      const FileVersion version = version_of(photo->input.file);
      picture = media::read_picture(photo->input.file);
      files_.check_size(photo->input.name, picture);
      photo->output.provenance = provenance_.of(photo->input.file);
      check_unchanged(photo->input.file, version);
    });
    return picture;
  }

  const ResultFiles& files_;
  const JobProvenance& provenance_;
  int threads_;
  std::deque<Photo*> unread_;
  std::deque<std::future<media::Picture>> reading_;
};

int64_t restore_photos(const Job& job, std::vector<Photo>& photos, ResultFiles& files, const jobs::Observer& observer,
                       const NetworkLoader& load) {
  const JobProvenance& provenance = files.provenance();
  Restorer restorer(job.settings, load(job));
  provenance.confirm();
  files.prepare_folders();
  observer.started(photos.size());

  std::vector<bool> pending;
  pending.reserve(photos.size());
  for (const Photo& photo : photos) pending.push_back(photo.output.is_pending());
  ReadAhead reader(photos, files, restorer.spare_threads());
  jobs::Writer writer(observer, restorer.spare_threads(), /*capacity=*/1);
  for (size_t index = 0; index < photos.size() && !interrupted(); ++index) {
    Photo& photo = photos[index];
    media::Picture picture = pending[index] ? reader.next() : media::Picture();
    if (!photo.output.is_pending()) {
      restorer.keep_place([&](const RestoredImage&) { writer.add(std::move(photo.output)); });
      continue;
    }
    restorer.add(std::move(picture), photo.input.file, [&](RestoredImage made) {
      describe_result(made, photo.output);
      writer.add(std::move(photo.output), [&, made = std::move(made)](const jobs::Output& output) {
        files.write(photo.input.name, made, output.provenance);
      });
    });
  }
  restorer.finish();
  return writer.finish();
}

}  // namespace

int64_t run(const Job& job, const jobs::Observer& observer, const NetworkLoader& load) {
  const std::vector<Input> inputs = list_inputs(job);
  if (job.files.shard.share_of(std::ssize(inputs)) == 0) return 0;
  ResultFiles files(job, inputs);
  if (is_video(job)) {
    restore_video(job, inputs.front(), files, observer, load);
    return 0;
  }

  std::vector<Photo> photos;
  for (size_t index = job.files.shard.index; index < inputs.size(); index += job.files.shard.count) {
    photos.push_back({inputs[index], files.output_for(inputs[index])});
  }
  if (std::ranges::any_of(photos, [](const Photo& photo) { return photo.output.is_pending(); })) {
    return restore_photos(job, photos, files, observer, load);
  }
  jobs::Writer writer(observer, /*threads=*/1, /*capacity=*/1);
  for (Photo& photo : photos) writer.add(std::move(photo.output));
  return writer.finish();
}

}  // namespace gan::restore
