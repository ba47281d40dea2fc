#include "checkpoint/latents.h"

#include <algorithm>

#include "checkpoint/checkpoint.h"
#include "checkpoint/content_error.h"
#include "checkpoint/npy.h"

namespace gan::checkpoint {
namespace {

constexpr auto kZNames = std::to_array<std::string_view>({"z", "zs", "latents", "latent"});
constexpr auto kWNames = std::to_array<std::string_view>({"w", "ws", "dlatents", "latents", "latent"});
constexpr auto kDirectionKeys =
    std::to_array<std::string_view>({"direction", "boundary", "w", "lat_comp", "comp", "eigvec"});

std::string choose(std::vector<std::string> names, LatentKeys keys) {
  constexpr size_t kMostListed = 8;
  if (const auto key = std::ranges::find_first_of(keys, names); key != keys.end()) return std::string(*key);
  if (names.size() == 1) return names.front();
  if (names.empty()) throw ContentError("it holds no array. Save the latents with numpy.save or torch.save.");
  const bool more = names.size() > kMostListed;
  names.resize(std::min(names.size(), kMostListed));
  std::ranges::transform(names, names.begin(), excerpt);
  throw ContentError("it holds ", join(names, ", "), more ? " and more" : "", ", and nothing named ", keys.front(),
                     ". Save the latents under that name, or alone.");
}

bool is_npz(const Bytes& bytes) {
  if (!bytes.view.starts_with("PK")) return false;
  Budget budget(bytes.view.size());
  return std::ranges::none_of(ZipArchive(bytes, budget).names(),
                              [](const std::string& name) { return name.ends_with("/data.pkl"); });
}

bool is_npy(const Bytes& bytes) { return bytes.view.starts_with("\x93NUMPY"); }

std::unique_ptr<Checkpoint> open_checkpoint(const Bytes& bytes) {
  try {
    identify(bytes.view);
  } catch (const ContentError&) {
    throw ContentError(bytes.view.empty() ? "the file is empty" : "this is no file of latents",
                       ". Name a .npy, .npz or .pt file, such as --save-latents writes.");
  }
  return std::make_unique<Checkpoint>(bytes);
}

bool is_photo_name(std::string_view name) {
  constexpr auto kExtensions = std::to_array<std::string_view>(
      {"avif", "bmp", "gif", "heic", "heif", "jpeg", "jpg", "png", "tif", "tiff", "webp"});
  const size_t dot = name.rfind('.');
  return dot != std::string_view::npos &&
         std::ranges::count(kExtensions, lowercase(std::string(name.substr(dot + 1)))) > 0;
}

/// NumPy's array of Python objects as the list that it holds, and any other value as it is.
const Value& plain(const Value&& value) = delete;
const Value& plain(const Value& value) {
  const Value& objects = value.state().item(4);
  return value.made_by("numpy", "_reconstruct") && objects.is<Sequence>() ? objects : value;
}

/// The value within any lists of one item, which is also how numpy.save wraps a dict.
const Value& unwrapped(const Value& outer) {
  constexpr int kDeepest = 4;
  const Value* value = &plain(outer);
  for (int depth = 0; depth < kDeepest && value->items().size() == 1; ++depth) value = &plain(value->item(0));
  return *value;
}

std::vector<std::string> names_in(const Value& dict) {
  std::vector<std::string> names;
  for (const auto& [name, entry] : dict.entries()) names.emplace_back(name);
  return names;
}

const Value* first_of(const Value& dict, LatentKeys keys) {
  const auto key = std::ranges::find_if(keys, [&](std::string_view name) { return dict.entries().contains(name); });
  return key == keys.end() ? nullptr : &dict.entry(*key);
}

const Value* noise_in(const Value& dict) {
  const Value* const list = first_of(dict, std::to_array<std::string_view>({"noise", "noises"}));
  return list != nullptr && !plain(*list).items().empty() ? &plain(*list) : nullptr;
}

struct Found {
  const Value* tensor;
  const Value* noise = nullptr;  ///< the list that lay beside it, if any
};

/// Projectors wrap their result in lists and dicts. For one photo, a longer list holds the steps towards the result.
Found find_tensor(const Value& root, LatentKeys keys, bool is_one_photo = false) {
  constexpr int kDeepest = 4;
  Found found{&unwrapped(root)};
  for (int depth = 0; depth < kDeepest && !is_tensor(*found.tensor); ++depth) {
    const Value& value = *found.tensor;
    if (!value.items().empty() && !is_one_photo)
      throw ContentError("it holds a list. Stack the latents into one tensor.");
    if (const Value* const noise = noise_in(value)) found.noise = noise;
    const Value* next = value.items().empty() ? first_of(value, keys) : value.items().back();
    if (next == nullptr) next = &value.entry(choose(names_in(value), keys));
    found.tensor = &unwrapped(*next);
  }
  if (!is_tensor(*found.tensor)) throw ContentError("its latents are nested too deeply. Save them alone.");
  return found;
}

/// The latents of a dict whose keys name photos, or nothing if it is another kind of dict. Names without a picture's
/// extension count if they all lead to latents of one shape, and none is a name for z or w.
std::vector<Found> find_by_photo(const Value& dict, LatentKeys keys, Checkpoint& file) {
  if (first_of(dict, kZNames) != nullptr || first_of(dict, kWNames) != nullptr) return {};
  const bool has_extensions =
      std::ranges::any_of(dict.entries(), [](const auto& entry) { return is_photo_name(entry.first); });
  const Value* const shared_noise = noise_in(dict);
  std::vector<Found> photos;
  std::vector<int64_t> shape;
  for (const auto& [name, entry] : dict.entries()) {
    const Value& value = unwrapped(*entry);
    const bool is_setting = !value.is<Object>() && !value.is<Sequence>() && !is_tensor(value);
    if (is_setting || &plain(*entry) == shared_noise) continue;
    Found& photo = photos.emplace_back(find_tensor(value, keys, /*is_one_photo=*/true));
    if (photo.noise == nullptr) photo.noise = shared_noise;
    if (has_extensions) continue;
    if (photos.size() == 1) shape = file.tensor(*photo.tensor).shape();
    if (file.tensor(*photo.tensor).shape() != shape) return {};
  }
  return photos;
}

ContentError directions_in_z() {
  return ContentError("its directions lie in Z, and an edit moves w. Have GANSpace compute them with --use_w.");
}

/// GANSpace sets the deviations to 1 where `lat_comp` lies in Z. If it studied the mapping network, `act_comp` is in W.
Array directions_in_npz(NpzFile& file) {
  const auto has = [&](const char* name) { return std::ranges::count(file.names(), name) > 0; };
  const std::string key = choose(file.names(), kDirectionKeys);
  Array directions = file.read(key);
  if (key != "lat_comp" || !has("lat_stdev") || !has("act_comp")) return directions;
  const Array deviations = file.read("lat_stdev");
  if (std::ranges::count(deviations.values(), 1.0F) < deviations.size()) return directions;
  Array of_layer = file.read("act_comp");
  if (of_layer.size() != directions.size()) throw directions_in_z();
  return of_layer;
}

Array transposed(const Array& matrix) {
  const int64_t rows = matrix.shape[0], columns = matrix.shape[1];
  std::vector<float> values(matrix.size());
  for (int64_t i = 0; i < matrix.size(); ++i) values[i % columns * rows + i / columns] = matrix.values()[i];
  return make_array({columns, rows}, std::move(values));
}

}  // namespace

constexpr LatentKeys kZKeys = kZNames, kWKeys = kWNames;

LatentFile::LatentFile(const Bytes& bytes, LatentKeys keys) : bytes_(bytes) {
  if (!is_npy(bytes) && !is_npz(bytes)) {
    open_pickle(bytes, keys);
    return;
  }
  std::string member;
  if (!is_npy(bytes)) {
    npz_ = std::make_unique<NpzFile>(bytes);
    if (std::vector<std::string> names = npz_->names(); std::ranges::all_of(names, is_photo_name)) {
      std::ranges::sort(names);
      for (const std::string& name : names) entries_.push_back({name});
      return;
    }
    member = choose(npz_->names(), keys);
  }
  if (const std::optional<Bytes> pickle = pickle_in_npy(npz_ ? npz_->member(member) : bytes)) {
    open_pickle(*pickle, keys);
  } else {
    entries_.push_back({member});
  }
}

LatentFile::~LatentFile() = default;

void LatentFile::open_pickle(const Bytes& bytes, LatentKeys keys) {
  checkpoint_ = open_checkpoint(bytes);
  const Value& root = unwrapped(checkpoint_->root());
  const Value* const named = first_of(root, keys);
  std::vector<Found> found = find_by_photo(named != nullptr ? unwrapped(*named) : root, keys, *checkpoint_);
  if (found.empty()) found = {find_tensor(root, keys)};
  for (const auto& [tensor, noise] : found) entries_.push_back({.tensor = tensor, .noise = noise});
}

Array LatentFile::latents(size_t entry) {
  if (checkpoint_) return to_array(checkpoint_->tensor(*entries_.at(entry).tensor));
  return npz_ ? npz_->read(entries_.at(entry).member) : parse_npy(bytes_);
}

Arrays LatentFile::noise(size_t entry, const std::vector<std::string>& layers) {
  Arrays maps;
  if (const Value* const list = entries_.at(entry).noise) {
    // One more than the model has is enough to show that they are another's.
    for (size_t i = 0; i < std::min(list->items().size(), layers.size() + 1); ++i) {
      Array& map = maps[i < layers.size() ? layers[i] : concat(i)] = to_array(checkpoint_->tensor(list->item(i)));
      while (map.shape.size() > 2 && map.shape[0] == 1) map.shape.erase(map.shape.begin());
    }
  } else if (npz_ && entries_.size() == 1) {
    for (const std::string& name : npz_->names()) {
      if (name.starts_with(kNoisePrefix)) maps[name.substr(kNoisePrefix.size())] = npz_->read(name);
    }
  }
  return maps;
}

DirectionFile parse_directions(const Bytes& bytes) {
  if (is_npz(bytes)) {
    NpzFile file(bytes);
    return {directions_in_npz(file)};
  }
  const std::optional<Bytes> pickle = is_npy(bytes) ? pickle_in_npy(bytes) : bytes;
  if (!pickle) return {parse_npy(bytes)};
  const std::unique_ptr<Checkpoint> checkpoint = open_checkpoint(*pickle);
  const Value& root = unwrapped(checkpoint->root());
  const Value& tensor = *find_tensor(root, kDirectionKeys).tensor;
  DirectionFile file{to_array(checkpoint->tensor(tensor))};
  if (&tensor == &root.entry("eigvec") && file.directions.shape.size() == 2) return {transposed(file.directions)};
  if (&tensor != &root.entry("lat_comp")) return file;

  // One of GANSpace's named directions.
  if (root.entry("latent_space").text() == "Z") throw directions_in_z();
  if (const std::string_view type = root.entry("edit_type").text(); !type.empty() && type != "latent") {
    throw ContentError("its edit is of the type ", excerpt(type),
                       ", which changes more than w. Export it as 'latent'.");
  }
  const auto *const start = root.entry("edit_start").as<int64_t>(), *const end = root.entry("edit_end").as<int64_t>();
  if (start != nullptr && end != nullptr) file.rows = {*start, *end};
  return file;
}

}  // namespace gan::checkpoint
