#include "pipelines/restore/restorer.h"

#include <ATen/ops/stack.h>

#include <deque>
#include <span>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "imaging/resize.h"
#include "pipelines/restore/face_image.h"
#include "runtime/memory.h"
#include "runtime/plan.h"

namespace gan::restore {
namespace {

std::string cause_and_cure(const std::exception& error, Task task) {
  if (runtime::memory_ran_out(error)) {
    return concat(runtime::gpu_memory_ran_out(error) ? "out of GPU memory. Use --device cpu"
                                                     : concat("out of memory. ", kFreeMemory),
                  ", or try a smaller ",
                  task == Task::kUpscale ? "--tile." : "--upscale, --detection-size or --bg-tile.");
  }
  const std::string_view message = error.what();
  return std::string(message.substr(0, message.find('\n')));
}

}  // namespace

class Restorer::Queue {
 public:
  Queue(const Settings& settings, std::shared_ptr<const Networks> networks)
      : settings_(settings),
        networks_(std::move(networks)),
        finder_(*networks_, settings),
        batch_size_(networks_->batch) {
    if (!settings.mask.empty()) holes_ = read_holes(settings.mask, target().device);
  }

  const runtime::Target& target() const { return networks_->target; }

  void add(media::Picture input, std::string origin, Done done, Advanced advanced) {
    Waiting& picture = waiting_.emplace_back(
        Waiting{std::move(origin), {std::move(done)}, std::move(advanced), int64_t{input.width} * input.height});
    attempt(picture, [&] {
      picture.image = settings_.task == Task::kUpscale ? upscaled_photo(std::move(input), settings_, *networks_)
                      : settings_.whole_photos() ? whole_photo(std::move(input), settings_, *networks_, finder_)
                                                 : aligned_face(std::move(input), settings_, target().device, holes_);
    });
    advance(/*to_the_end=*/false);
  }

  void keep_place(Done done) {
    if (waiting_.empty()) {
      done({});
    } else {
      waiting_.back().done.push_back(std::move(done));
    }
  }

  void advance(bool to_the_end) {
    for (hand_over(); !waiting_.empty(); hand_over()) {
      const std::vector<Slot> batch = next_batch();
      if (std::ssize(batch) < batch_size_ && !to_the_end && !is_crowded()) return;
      for (const Slot& slot : batch) ++slot.picture->next_face;
      run(batch);
      const Waiting& last = *batch.back().picture;
      if (last.advanced) last.advanced(last.next_face, last.image->faces());
    }
  }

 private:
  /// A picture whose faces are not all back yet.
  struct Waiting {
    std::string origin;
    std::vector<Done> done;  ///< its own, and then those of the places that were kept behind it
    Advanced advanced;
    int64_t pixels;
    std::unique_ptr<FaceImage> image{};
    int next_face = 0;
    std::string error{};

    int faces_left() const { return error.empty() ? image->faces() - next_face : 0; }
  };

  /// One face of a batch.
  struct Slot {
    Waiting* picture;
    int face;
  };

  /// What goes wrong in `work` fails that picture alone.
  void attempt(Waiting& picture, const std::function<void()>& work) const {
    if (!picture.error.empty()) return;
    try {
      work();
    } catch (const std::exception& error) {
      picture.error = concat(picture.origin, ": ", cause_and_cure(error, settings_.task));
    }
  }

  /// Whether too much is waiting for a batch to fill.
  bool is_crowded() const {
    constexpr int64_t kMostPixels = 64 << 20;
    int64_t pixels = 0;
    for (const Waiting& picture : waiting_) pixels += picture.pixels;
    return pixels > kMostPixels || std::ssize(waiting_) >= 2 * batch_size_;
  }

  std::vector<Slot> next_batch() {
    std::vector<Slot> batch;
    for (Waiting& picture : waiting_) {
      for (int i = 0; i < picture.faces_left() && std::ssize(batch) < batch_size_; ++i) {
        batch.push_back({&picture, picture.next_face + i});
      }
    }
    return batch;
  }

  /// A batch's faces as they are to be pasted, and the parser's classes for each.
  struct Parsed {
    std::vector<at::Tensor> faces, classes;
  };

  /// Gives the batch for each fidelity. It can be done again.
  std::vector<Parsed> through_networks(std::span<const Slot> batch) const {
    std::vector<at::Tensor> crops;
    for (const auto& [picture, face] : batch) crops.push_back(picture->image->crop(face));
    const at::Tensor restored = networks_->restore(at::stack(crops));
    require_finite(restored, "network");
    std::vector<Parsed> parsed;
    for (const at::Tensor& bytes : imaging::in_type(restored, at::kByte).split(kFaceSize.height, 1)) {
      // The parser's next call would overwrite its last result.
      if (!parsed.empty()) std::ranges::for_each(parsed.back().classes, [](at::Tensor& map) { map = map.clone(); });
      parsed.push_back(parse(batch, parsed.size(), bytes));
    }
    return parsed;
  }

  /// Hands the restored faces of one fidelity to their pictures. Gives nothing if they are not to be pasted.
  Parsed parse(std::span<const Slot> batch, size_t result, const at::Tensor& bytes) const {
    std::vector<at::Tensor> faces = bytes.unbind();
    for (size_t i = 0; i < batch.size(); ++i) faces[i] = batch[i].picture->image->take(batch[i].face, result, faces[i]);
    if (!settings_.whole_photos()) return {};
    if (settings_.upsample_faces) {
      for (at::Tensor& face : faces) face = imaging::in_type(face, at::kByte);
      faces = networks_->upsample(faces, settings_.upscale, settings_.tile);
    }
    std::vector<at::Tensor> small = faces;
    for (at::Tensor& face : small) face = imaging::resize_linear(face, kFaceSize);
    const at::Tensor classes = networks_->parse(at::stack(small));
    require_finite(classes, "parser");
    return {faces, classes.unbind()};
  }

  void run(std::span<const Slot> batch) {
    std::vector<Parsed> parsed;
    if (batch.size() == 1) {
      attempt(*batch[0].picture, [&] { parsed = through_networks(batch); });
    } else {
      try {
        parsed = through_networks(batch);
      } catch (const std::exception& error) {
        if (runtime::memory_ran_out(error) && std::ssize(batch) <= batch_size_) {
          batch_size_ = runtime::halved_batch(target(), static_cast<int>(batch.size()));
        }
        // Halves need less memory, and in the end they show which face is at fault.
        run(batch.first(batch.size() / 2));
        run(batch.subspan(batch.size() / 2));
      }
    }
    for (size_t result = 0; result < parsed.size(); ++result) {
      const Parsed& these = parsed[result];
      for (size_t i = 0; i < these.faces.size(); ++i) {
        attempt(*batch[i].picture,
                [&] { batch[i].picture->image->paste(batch[i].face, result, these.faces[i], these.classes[i]); });
      }
    }
  }

  void hand_over() {
    while (!waiting_.empty() && waiting_.front().faces_left() == 0) {
      Waiting picture = std::move(waiting_.front());
      waiting_.pop_front();
      RestoredImage made;
      attempt(picture, [&] { made = picture.image->finish(); });
      made.error = picture.error;
      picture.image.reset();
      for (const Done& done : picture.done) done(std::exchange(made, {}));
    }
  }

  const Settings& settings_;
  std::shared_ptr<const Networks> networks_;
  FaceFinder finder_;
  int64_t batch_size_;  ///< it falls when a batch does not fit
  at::Tensor holes_;
  std::deque<Waiting> waiting_;
};

Restorer::Restorer(const Settings& settings, std::shared_ptr<const Networks> networks)
    : queue_(std::make_unique<Queue>(settings, std::move(networks))) {}

Restorer::~Restorer() = default;

void Restorer::add(media::Picture picture, std::string origin, Done done, Advanced advanced) {
  queue_->add(std::move(picture), std::move(origin), std::move(done), std::move(advanced));
}

void Restorer::keep_place(Done done) { queue_->keep_place(std::move(done)); }

void Restorer::finish() { queue_->advance(/*to_the_end=*/true); }

int Restorer::spare_threads() const {
  constexpr int kMost = 8;  // Each holds a whole picture.
  const runtime::Target& target = queue_->target();
  return target.device.is_cpu() ? 1 : std::clamp(target.threads / 2, 1, kMost);
}

}  // namespace gan::restore
