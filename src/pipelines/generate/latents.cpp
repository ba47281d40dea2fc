#include "pipelines/generate/latents.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "checkpoint/content_error.h"
#include "checkpoint/safetensors.h"
#include "jobs/provenance.h"
#include "pipelines/generate/latent_file.h"

namespace gan::generate {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> files_in(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code ignored;
  for (const fs::path& file : fs::directory_iterator(folder, ignored)) {
    const std::string extension = lowercase(file.extension());
    const bool hidden = file.filename().string().starts_with('.');
    if (!hidden && (extension == ".npy" || extension == ".npz" || extension == ".pt")) files.push_back(file);
  }
  if (files.empty()) throw UserError(folder.string() + ": this folder has no .npy, .npz or .pt file. Check the path.");
  std::ranges::sort(files);
  return files;
}

/// How many latents an array of this shape holds, or 0 if it does not suit.
int64_t count_in(std::vector<int64_t> shape, Latents::Role role, int64_t rows, int64_t width) {
  // Stacking batches of one leaves axes of length 1, before or after the one that counts the latents.
  while (shape.size() > 3 && (shape[0] == 1 || shape[1] == 1)) shape.erase(shape.begin() + (shape[0] == 1 ? 0 : 1));
  if (shape.empty() || shape.size() > 3 || shape.back() != width) return 0;
  if (shape.size() == 1) return 1;
  if (shape.size() == 2 && (role == Latents::Role::kZ || role == Latents::Role::kBank)) return shape[0];
  if (const int64_t given = shape.end()[-2]; given != 1 && given != rows) return 0;
  return shape.size() == 2 ? 1 : shape[0];
}

void require_finite(const std::string& name, const checkpoint::Array& array) {
  if (std::ranges::all_of(array.values(), [](float value) { return std::isfinite(value); })) return;
  throw UserError(concat(name, ": it holds values that are not finite. Make the latents again."));
}

std::vector<std::string> noise_layers_of(const models::GeneratorInfo& model) {
  std::vector<std::string> layers;
  layers.reserve(model.noise_shapes.size());
  for (const auto& [layer, shape] : model.noise_shapes) layers.push_back(layer);
  std::ranges::stable_sort(layers, {}, [&](const std::string& layer) { return model.noise_shapes.at(layer); });
  return layers;
}

}  // namespace

std::vector<fs::path> files_named(const fs::path& name) {
  std::error_code ignored;
  if (fs::is_directory(name, ignored)) return files_in(name);
  if (fs::exists(name, ignored)) return {name};
  const std::vector<std::string_view> parts = split(name.native(), ',');
  return fs::exists(parts.front(), ignored) ? std::vector<fs::path>(parts.begin(), parts.end()) : std::vector{name};
}

Latents::Latents(const LatentSource& source, Role role, const models::GeneratorInfo& model)
    : role_(role),
      rows_(role == Role::kZ ? 1 : model.num_ws),
      width_(role == Role::kZ ? model.z_dim : model.w_dim),
      noise_layers_(noise_layers_of(model)) {
  if (const auto* array = std::get_if<checkpoint::Array>(&source)) {
    add({}, {}, *array, model);
    return;
  }
  for (const fs::path& name : std::get<std::vector<fs::path>>(source)) {
    for (const fs::path& file : files_named(name)) {
      const FileVersion version = version_of(file);
      if (role == Role::kDirection || role == Role::kBank) {
        add_directions(file, version, model);
      } else {
        add_file(file, version, model);
      }
    }
  }
}

void Latents::add(const fs::path& file, const FileVersion& version, checkpoint::Array array,
                  const models::GeneratorInfo& model) {
  const std::string name = file.empty() ? "the array" : file.string();
  const int64_t count = count_in(array.shape, role_, rows_, width_);
  const int64_t start = parts_.empty() ? 0 : size();
  const int64_t as_bank = start + (count > 0 ? count : count_in(array.shape, Role::kBank, rows_, width_));
  if (role_ == Role::kDirection && as_bank > 1) {
    throw UserError(concat(name, ": this makes ", as_bank, " directions. Pass --component with a number from 0 to ",
                           as_bank - 1, "."));
  }
  if (count == 0) {
    const std::string wanted = role_ == Role::kZ
                                   ? concat("z as [", width_, "] or [N, ", width_, "]")
                                   : concat("w as [", rows_, ", ", width_, "] or [", width_, "], or several as [N, ",
                                            rows_, ", ", width_, "] or [N, 1, ", width_, "]");
    throw UserError(concat(name, ": its shape is ", checkpoint::list_text(array.shape), ", but ", model.origin,
                           " takes ", wanted, ". Use the model that it was made for."));
  }
  require_finite(name, array);
  parts_.push_back({file, version, std::move(array), start, start + count});
}

void Latents::add_directions(const fs::path& file, const FileVersion& version, const models::GeneratorInfo& model) {
  const auto [directions, rows] = read_direction_file(file);
  add(file, version, directions, model);
  if (!rows || parts_.size() > 1) return;
  const int64_t first = std::max<int64_t>(rows->first, 0), end = std::min(rows->second, rows_);
  if (first >= end) {
    throw UserError(concat(file.string(), ": it is for the rows of w from ", rows->first, " up to ", rows->second,
                           ", and ", model.origin, " has none of those. Use the model that it was made for."));
  }
  own_rows_ = Seeds(concat(first, "-", end - 1));
}

void Latents::add_file(const fs::path& file, const FileVersion& version, const models::GeneratorInfo& model) {
  visit_latent_file(file, role_ == Role::kZ ? checkpoint::kZKeys : checkpoint::kWKeys,
                    [&](checkpoint::LatentFile& saved) {
                      bool takes_noise = role_ == Role::kW && model.has_noise;
                      for (size_t entry = 0; entry < saved.size(); ++entry) {
                        add(file, version, saved.latents(entry), model);
                        parts_.back().entry = entry;
                        takes_noise = takes_noise && add_noise(saved.noise(entry, noise_layers_), model);
                      }
                    });
}

bool Latents::add_noise(checkpoint::Arrays maps, const models::GeneratorInfo& model) {
  if (maps.empty()) return true;
  Part& part = parts_.back();
  const auto is_for = [](const auto& map, const auto& layer) {
    return map.first == layer.first && map.second.shape == layer.second;
  };
  if (!std::ranges::equal(maps, model.noise_shapes, is_for)) {
    log::warning(concat(part.file.string(), ": its noise maps are not those of ", model.origin, ", and are left out."));
    return false;
  }
  for (const auto& [layer, map] : maps) require_finite(part.file.string(), map);
  part.noise_digest = jobs::digest_of(checkpoint::checksum_of("", maps));
  if (parts_.size() == 1) first_noise_ = std::make_shared<checkpoint::Arrays>(std::move(maps));
  return true;
}

std::shared_ptr<const checkpoint::Arrays> Latents::noise_of(int64_t index) const {
  const Part& part = part_of(index);
  if (part.noise_digest.empty()) return nullptr;
  if (part.start == 0) return first_noise_;
  auto maps = std::make_shared<checkpoint::Arrays>(read_fitted_noise(part.file, part.entry, noise_layers_));
  check_unchanged(part.file, part.version);
  return maps;
}

const Latents::Part& Latents::part_of(int64_t index) const {
  return *std::ranges::upper_bound(parts_, index, {}, &Part::end);
}

std::vector<float> Latents::operator[](int64_t index) const {
  const Part& part = part_of(index);
  const int64_t stored = part.array.size() / (part.end - part.start);
  const std::span<const float> values = part.array.values().subspan((index - part.start) * stored, stored);
  std::vector<float> latent;
  while (std::ssize(latent) < rows_ * width_) latent.insert(latent.end(), values.begin(), values.end());
  return latent;
}

std::vector<fs::path> Latents::files() const {
  std::vector<fs::path> files;
  for (const Part& part : parts_) {
    if (!part.file.empty() && part.entry == 0) files.push_back(part.file);
  }
  return files;
}

std::string Latents::digest() const {
  std::string digests;
  for (const Part& part : parts_) digests += concat(part.end, jobs::digest_of(part.array.values()), part.noise_digest);
  return jobs::digest_of(digests);
}

int64_t Latents::bytes() const {
  int64_t bytes = 0;
  for (const Part& part : parts_) bytes += static_cast<int64_t>(part.array.values().size_bytes());
  return bytes;
}

}  // namespace gan::generate
