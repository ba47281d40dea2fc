#include "pipelines/png_files.h"

#include <iomanip>
#include <mutex>

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "media/png.h"
#include "pipelines/latents.h"
#include "pipelines/worker_pool.h"

namespace gan::pipelines {
namespace {

/// So many failed writes in a row mean that the folder takes no more.
constexpr int kFailedWritesToStop = 16;

std::string encode(const at::Tensor& pixels) {
  return media::encode_png({pixels.const_data_ptr<uint8_t>(), static_cast<int>(pixels.size(1)),
                            static_cast<int>(pixels.size(0)), static_cast<int>(pixels.size(2))});
}

/// Any thread may save a picture.
class PictureSaver {
 public:
  PictureSaver(const Outline& model, const ImagesJob& job, const ImagesObserver& observer)
      : model_(model), job_(job), observer_(observer) {}

  void save(uint32_t seed, const at::Tensor& pixels) {
    PictureResult result{seed, label_of(model_.mapping, job_.settings, seed),
                         job_.outdir / concat("seed", std::setfill('0'), std::setw(4), seed, ".png"), ""};
    result.error = pixels.defined()
                       ? write(result.output, pixels)
                       : concat(model_.origin, ": seed ", seed,
                                " gives values that are not finite, even in fp32. The weights are damaged, "
                                "or --truncation or --translate is far too large.");

    const std::scoped_lock lock(mutex_);
    if (observer_.finished) observer_.finished(result);
    if (!result.error.empty()) ++failures_;
    if (pixels.defined()) failed_writes_ = result.error.empty() ? 0 : failed_writes_ + 1;
    if (failed_writes_ >= kFailedWritesToStop) {
      throw UserError(
          concat("stopped after ", kFailedWritesToStop, " files in a row could not be written. ", result.error));
    }
  }

  int64_t failures() const { return failures_; }

 private:
  /// Gives the reason if it fails.
  std::string write(const std::filesystem::path& output, const at::Tensor& pixels) const {
    if (std::error_code absent; std::filesystem::equivalent(output, job_.network, absent)) {
      return concat(output.string(), ": this is the model, and is not replaced. Choose another --outdir.");
    }
    try {
      write_file(output, encode(pixels));
      return "";
    } catch (const UserError& error) {
      return error.what();
    }
  }

  const Outline& model_;
  const ImagesJob& job_;
  const ImagesObserver& observer_;
  std::mutex mutex_;
  int64_t failures_ = 0;
  int failed_writes_ = 0;
};

}  // namespace

int64_t write_png_files(Renderer& renderer, const ImagesJob& job, const ImagesObserver& observer) {
  PictureSaver saver(renderer.outline(), job, observer);
  const auto threads = static_cast<int>(std::min<int64_t>(renderer.target().threads, job.seeds.size()));
  WorkerPool encoders(threads, std::max(threads, renderer.plan().batch));
  renderer.render(job.seeds, [&](uint32_t seed, const at::Tensor& pixels) {
    encoders.post([&saver, seed, pixels] { saver.save(seed, pixels); });
  });
  encoders.finish();
  return saver.failures();
}

}  // namespace gan::pipelines
