#include "pipelines/generate/latent_file.h"

#include <algorithm>
#include <array>

#include "base/mapped_file.h"
#include "checkpoint/checkpoint.h"
#include "checkpoint/content_error.h"
#include "checkpoint/npy.h"

namespace gan::generate {
namespace {

using checkpoint::ContentError;
using checkpoint::Value;
using Keys = std::span<const std::string_view>;

std::string choose(std::vector<std::string> names, Keys keys) {
  constexpr size_t kMostListed = 8;
  if (const auto key = std::ranges::find_first_of(keys, names); key != keys.end()) return std::string(*key);
  if (names.size() == 1) return names.front();
  if (names.empty()) throw ContentError("it holds no array. Save the latents with numpy.save or torch.save.");
  const bool more = names.size() > kMostListed;
  names.resize(std::min(names.size(), kMostListed));
  std::ranges::transform(names, names.begin(), checkpoint::excerpt);
  throw ContentError("it holds ", join(names, ", "), more ? " and more" : "", ", and nothing named ", keys.front(),
                     ". Save the latents under that name, or alone.");
}

bool is_npz(const Bytes& bytes) {
  if (!bytes.view.starts_with("PK")) return false;
  checkpoint::Budget budget(bytes.view.size());
  return std::ranges::none_of(checkpoint::ZipArchive(bytes, budget).names(),
                              [](const std::string& name) { return name.ends_with("/data.pkl"); });
}

/// Projectors wrap their result in lists and dicts.
const Value& find_tensor(const Value& root, Keys keys) {
  constexpr int kDeepest = 4;
  const Value* value = &root;
  for (int depth = 0; depth < kDeepest && !checkpoint::is_tensor(*value); ++depth) {
    if (value->items().size() > 1) throw ContentError("it holds a list. Stack the latents into one tensor.");
    std::vector<std::string> names;
    for (const auto& [name, entry] : value->entries()) names.emplace_back(name);
    value = value->items().empty() ? &value->entry(choose(names, keys)) : &value->item(0);
  }
  if (!checkpoint::is_tensor(*value)) throw ContentError("its latents are nested too deeply. Save them alone.");
  return *value;
}

checkpoint::Checkpoint open_checkpoint(const Bytes& bytes) {
  try {
    checkpoint::identify(bytes.view);
  } catch (const ContentError&) {
    throw ContentError(bytes.view.empty() ? "the file is empty" : "this is no file of latents",
                       ". Name a .npy, .npz or .pt file, such as --save-latents writes.");
  }
  return checkpoint::Checkpoint(bytes);
}

bool is_npy(const Bytes& bytes) { return bytes.view.starts_with("\x93NUMPY"); }

checkpoint::Array parse(const Bytes& bytes, Keys keys) {
  if (is_npy(bytes)) return checkpoint::parse_npy(bytes);
  if (is_npz(bytes)) {
    checkpoint::NpzFile file(bytes);
    return file.read(choose(file.names(), keys));
  }
  checkpoint::Checkpoint checkpoint = open_checkpoint(bytes);
  return checkpoint::to_array(checkpoint.tensor(find_tensor(checkpoint.root(), keys)));
}

constexpr auto kDirectionKeys =
    std::to_array<std::string_view>({"direction", "boundary", "w", "lat_comp", "comp", "eigvec"});

ContentError directions_in_z() {
  return ContentError("its directions lie in Z, and an edit moves w. Have GANSpace compute them with --use_w.");
}

/// GANSpace sets the deviations to 1 where `lat_comp` lies in Z. If it studied the mapping network, `act_comp` is in W.
checkpoint::Array directions_in_npz(checkpoint::NpzFile& file) {
  const auto has = [&](const char* name) { return std::ranges::count(file.names(), name) > 0; };
  const std::string key = choose(file.names(), kDirectionKeys);
  checkpoint::Array directions = file.read(key);
  if (key != "lat_comp" || !has("lat_stdev") || !has("act_comp")) return directions;
  const checkpoint::Array deviations = file.read("lat_stdev");
  if (std::ranges::count(deviations.values(), 1.0F) < deviations.size()) return directions;
  checkpoint::Array of_layer = file.read("act_comp");
  if (of_layer.size() != directions.size()) throw directions_in_z();
  return of_layer;
}

checkpoint::Array transposed(const checkpoint::Array& matrix) {
  const int64_t rows = matrix.shape[0], columns = matrix.shape[1];
  std::vector<float> values(matrix.size());
  for (int64_t i = 0; i < matrix.size(); ++i) values[i % columns * rows + i / columns] = matrix.values()[i];
  return checkpoint::make_array({columns, rows}, std::move(values));
}

DirectionFile parse_directions(const Bytes& bytes) {
  if (is_npy(bytes)) return {checkpoint::parse_npy(bytes)};
  if (is_npz(bytes)) {
    checkpoint::NpzFile file(bytes);
    return {directions_in_npz(file)};
  }
  checkpoint::Checkpoint checkpoint = open_checkpoint(bytes);
  const Value& root = checkpoint.root();
  const Value& tensor = find_tensor(root, kDirectionKeys);
  DirectionFile file{checkpoint::to_array(checkpoint.tensor(tensor))};
  if (&tensor == &root.entry("eigvec") && file.directions.shape.size() == 2) return {transposed(file.directions)};
  if (&tensor != &root.entry("lat_comp")) return file;

  // One of GANSpace's named directions.
  if (root.entry("latent_space").text() == "Z") throw directions_in_z();
  if (const std::string_view type = root.entry("edit_type").text(); !type.empty() && type != "latent") {
    throw ContentError("its edit is of the type ", checkpoint::excerpt(type),
                       ", which changes more than w. Export it as 'latent'.");
  }
  const auto *const start = root.entry("edit_start").as<int64_t>(), *const end = root.entry("edit_end").as<int64_t>();
  if (start != nullptr && end != nullptr) file.rows = {*start, *end};
  return file;
}

checkpoint::Arrays parse_noise(const Bytes& bytes) {
  checkpoint::Arrays maps;
  if (!is_npz(bytes)) return maps;
  checkpoint::NpzFile file(bytes);
  for (const std::string& name : file.names()) {
    if (name.starts_with(kNoisePrefix)) maps[name.substr(kNoisePrefix.size())] = file.read(name);
  }
  return maps;
}

auto read_with(const std::filesystem::path& path, const auto& read) {
  return checkpoint::naming_file(path.string(), [&] { return read_mapped(path, read); });
}

}  // namespace

checkpoint::Array read_latent_file(const std::filesystem::path& path, Keys keys) {
  return read_with(path, [&](const Bytes& bytes) { return parse(bytes, keys); });
}

checkpoint::Arrays read_fitted_noise(const std::filesystem::path& path) { return read_with(path, parse_noise); }

DirectionFile read_direction_file(const std::filesystem::path& path) { return read_with(path, parse_directions); }

}  // namespace gan::generate
