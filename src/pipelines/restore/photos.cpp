#include "pipelines/restore/photos.h"

#include <deque>
#include <future>
#include <mutex>

#include "base/interrupt.h"
#include "base/text.h"
#include "jobs/writer.h"
#include "media/read_picture.h"
#include "pipelines/restore/restorer.h"

namespace gan::restore {
namespace {

struct ReadPhoto {
  media::Picture picture;
  jobs::Output outcome;  ///< has the photo's record, or why it cannot be read
  std::vector<std::string> warnings{};
};

/// Reads and hashes a few of the pending photos on other threads, ahead of the networks.
class ReadAhead {
 public:
  ReadAhead(std::span<const InputResults> photos, ResultFiles& files, media::MetadataKept metadata, int threads)
      : files_(files), provenance_(files.provenance()), metadata_(metadata), threads_(threads) {
    for (const InputResults& photo : photos) {
      if (photo.is_pending()) unread_.push_back(&photo);
    }
  }

  /// The next photo that is pending.
  ReadPhoto next() {
    for (; !unread_.empty() && std::ssize(reading_) <= threads_; unread_.pop_front()) {
      reading_.push_back(std::async(&ReadAhead::read, this, unread_.front()));
    }
    ReadPhoto photo = reading_.front().get();
    reading_.pop_front();
    return photo;
  }

 private:
  ReadPhoto read(const InputResults* photo) const {
    const Input& input = photo->input;
    ReadPhoto result{{}, {.path = photo->outputs.front().path}};
    jobs::attempt(result.outcome, [&] {
      const FileVersion version = version_of(input.file);
      result.picture = media::read_picture(input.file, metadata_, &result.warnings);
      files_.check_size(input.name, result.picture);
      result.outcome.provenance = provenance_.of(input.file);
      check_unchanged(input.file, version);
    });
    return result;
  }

  const ResultFiles& files_;
  const JobProvenance& provenance_;
  media::MetadataKept metadata_;
  int threads_;
  std::deque<const InputResults*> unread_;
  std::deque<std::future<ReadPhoto>> reading_;
};

/// Queues the files of what was made of a photo.
void save_results(InputResults& photo, RestoredImage image, const jobs::Provenance& record, ResultFiles& files,
                  jobs::Writer& writer) {
  if (!image.error.empty()) photo.outputs = {failure_of(photo.input, image.error)};
  const auto made = std::make_shared<const RestoredImage>(std::move(image));
  for (size_t index = 0; index < photo.outputs.size(); ++index) {
    describe_result(*made, photo.outputs[index]);
    writer.add(std::move(photo.outputs[index]), [&files, &input = photo.input, made, record, index](const auto&) {
      files.write(input, *made, record, index);
    });
  }
}

}  // namespace

int64_t restore_photos(const Job& job, std::span<InputResults> photos, ResultFiles& files,
                       const jobs::Observer& observer, const std::shared_ptr<const Networks>& networks) {
  // Faces are reported from this thread, and outputs from the writer's.
  std::mutex reporting;
  const jobs::Observer in_turn{.finished = [&](const jobs::Output& output) {
    const std::scoped_lock lock(reporting);
    observer.finished(output);
  }};
  const auto report_face = [&](const InputResults& photo, int done, int faces) {
    const std::scoped_lock lock(reporting);
    // Writing the files is taken to last as long as one more face.
    observer.progressed(photo.outputs_before + 1.0 * photo.outputs.size() * done / (faces + 1),
                        concat("face ", done, "/", faces));
  };

  Restorer restorer(job.settings, networks);
  ReadAhead reader(photos, files, job.settings.metadata, restorer.spare_threads());
  jobs::Writer writer(in_turn, restorer.spare_threads(), /*capacity=*/1);
  for (InputResults& photo : photos) {
    if (interrupted()) break;
    ReadPhoto read = photo.is_pending() ? reader.next() : ReadPhoto();
    if (!read.outcome.error.empty()) photo.outputs = {failure_of(photo.input, read.outcome.error)};
    if (!photo.is_pending()) {
      restorer.keep_place([&](const RestoredImage&) {
        for (jobs::Output& output : photo.outputs) writer.add(std::move(output));
      });
      continue;
    }
    restorer.add(
        std::move(read.picture), photo.input.file,
        [&, record = std::move(read.outcome.provenance), warnings = std::move(read.warnings)](RestoredImage made) {
          for (const std::string& warning : warnings) made.warnings.push_back({kPartlyRead, warning, {}});
          save_results(photo, std::move(made), record, files, writer);
        },
        std::bind_front(report_face, std::cref(photo)));
  }
  restorer.finish();
  return writer.finish();
}

}  // namespace gan::restore
