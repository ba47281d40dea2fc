// What the original CodeFormer made of random weights and drawn pictures, as tensors.
#pragma once

#include <ATen/ops/from_blob.h>

#include <map>

#include "pipelines/restore/detection.h"
#include "tests/support/devices.h"
#include "tests/support/files.h"
#include "tests/support/tensors.h"

namespace gan::test {

/// In the checkout or, for those of colorization and inpainting, in the folder of outside references.
inline std::filesystem::path golden_path(const std::string& name) {
  const std::filesystem::path ours = source_path("tests/data/codeformer/" + name);
  return std::filesystem::exists(ours) ? ours : shared_path("reference/codeformer/" + name);
}

/// All in float32.
inline std::map<std::string, at::Tensor> read_goldens(const std::string& name) {
  return read_tensors(golden_path(name + ".safetensors"));
}

inline at::Tensor golden_picture(const std::string& name, at::Device device = at::kCPU) {
  return read_pixels(golden_path(name + ".png")).to(device);
}

/// Rows and columns 0, 7, 14 and so on, where the rows are axis `rows`.
inline at::Tensor every_seventh(const at::Tensor& x, int64_t rows = 0) {
  return x.slice(rows, 0, std::nullopt, 7).slice(rows + 1, 0, std::nullopt, 7);
}

/// What the detector finds at the original's threshold.
inline std::vector<restore::Detection> faces_in(const restore::Networks& networks, const at::Tensor& picture,
                                                int64_t most_pixels = restore::kMostPixelsUntiled) {
  constexpr double kThreshold = 0.8;
  std::vector<restore::Detection> found = restore::detect(networks, picture, kThreshold, most_pixels);
  std::erase_if(found, [](const restore::Detection& face) { return face.score <= kThreshold; });
  return found;
}

inline restore::Networks no_networks(at::Device device) { return {{device, "test", at::kFloat, 2}}; }

}  // namespace gan::test
