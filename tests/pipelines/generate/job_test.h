#pragma once

#include "base/files.h"
#include "pipelines/generate/images.h"
#include "pipelines/generate/mix.h"
#include "pipelines/generate/video.h"
#include "tests/support/captured_log.h"
#include "tests/support/devices.h"
#include "tests/support/files.h"
#include "tests/support/picture.h"
#include "tests/weights/tiny_stylegan2.h"
#include "weights/model_folder.h"

namespace gan::test {

/// One kind of rendering job, in a folder of its own, on each device.
template <typename Job>
class JobTest : public OnDevice {
 protected:
  JobTest() {
    job.files.folder = folder / "new folder";
    job.runtime.device = on_cpu() ? runtime::DeviceKind::kCpu : runtime::DeviceKind::kCuda;
    job.runtime.deterministic = true;
  }

  void use(const std::string& checkpoint, const char* seeds) {
    job.network = source_path("tests/data/checkpoints/" + checkpoint);
    job.request.seeds = generate::Seeds(seeds, generate::Seeds::Repeats::kKept);
  }

  /// A StyleGAN2 whose w has 6 rows of 7, and whose pictures are 20 wide and 12 high.
  void use_tiny() {
    job.network = folder / "tiny";
    weights::save_model(tiny_stylegan2({weights::Connections::kSkip, 3, 5}), job.network);
  }

  /// Gives the number of failures.
  int64_t run() {
    results.clear();
    const jobs::Observer observer{.started = [&](auto pictures) { announced = pictures; },
                                  .finished = [&](const auto& result) { results.push_back(result); }};
    if constexpr (std::is_same_v<Job, generate::VideoJob>) {
      return generate::render_video(job, observer).failures;
    } else if constexpr (std::is_same_v<Job, generate::MixJob>) {
      return generate::render_mix(job, observer);
    } else {
      return generate::render_images(job, observer);
    }
  }

  std::vector<std::string> files() const { return names_in(job.files.folder); }
  std::vector<uint8_t> pixels(const std::string& name) const { return read_png(job.files.folder / name).pixels; }

  /// The picture of one seed, with the job's model and settings.
  std::vector<uint8_t> still(uint32_t seed) const {
    const TempDir scratch;
    generate::ImagesJob plain{{.network = job.network, .runtime = job.runtime}, std::nullopt};
    plain.request.seeds = generate::Seeds(std::to_string(seed));
    plain.request.settings = job.request.settings;
    plain.files.folder = scratch.path();
    EXPECT_EQ(generate::render_images(plain), 0);
    return read_png(scratch / names_in(scratch.path()).at(0)).pixels;
  }

  std::vector<bool> skipped() const {
    std::vector<bool> flags;
    for (const jobs::Output& result : results) flags.push_back(result.skipped);
    return flags;
  }

  TempDir folder;
  Job job;
  std::optional<int64_t> announced;
  std::vector<jobs::Output> results;
};

inline std::vector<uint8_t> cell_of(const Picture& sheet, const generate::Grid& grid, int64_t column, int64_t row) {
  const int64_t height = sheet.height / grid.rows;
  const int64_t bytes = sheet.width / grid.columns * sheet.channels;
  std::vector<uint8_t> cell;
  for (int64_t y = row * height; y < (row + 1) * height; ++y) {
    const auto start = sheet.pixels.begin() + (y * grid.columns + column) * bytes;
    cell.insert(cell.end(), start, start + bytes);
  }
  return cell;
}

}  // namespace gan::test
