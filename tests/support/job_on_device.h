#pragma once

#include "pipelines/generate/images.h"
#include "tests/support/captured_log.h"
#include "tests/support/devices.h"
#include "tests/support/files.h"
#include "tests/support/picture.h"
#include "tests/support/variable.h"

namespace gan::test {

/// A job that studies a generator, with a folder and a cache of its own, on each device.
template <typename Job>
class JobOnDevice : public OnDevice {
 protected:
  JobOnDevice() {
    job.files.folder = folder / "out";
    job.runtime.device = on_cpu() ? runtime::DeviceKind::kCpu : runtime::DeviceKind::kCuda;
  }

  static std::string checkpoint(const std::string& name) { return source_path("tests/data/checkpoints/" + name); }

  /// A job that renders those seeds into a sub-folder, on the same device.
  generate::ImagesJob rendering(const std::string& network, const std::string& seeds,
                                const std::string& subfolder) const {
    generate::ImagesJob images{{.network = network, .files = {folder / subfolder}, .runtime = job.runtime},
                               std::nullopt};
    if (!seeds.empty()) images.request.seeds = generate::Seeds(seeds);
    return images;
  }

  static void render(const generate::ImagesJob& images) { ASSERT_EQ(generate::render_images(images, {}), 0); }

  static Difference difference(const std::filesystem::path& a, const std::filesystem::path& b) {
    return compare(read_png(a).pixels, read_png(b).pixels);
  }

  jobs::Observer observer() {
    outputs.clear();
    return {.finished = [this](const jobs::Output& output) { outputs.push_back(output); }};
  }

  TempDir folder;
  Variable cache{"GAN_GENERATE_CACHE", folder / "cache"};
  Job job;
  std::vector<jobs::Output> outputs;
};

}  // namespace gan::test
