#include "pipelines/generate/latent_file.h"

#include <algorithm>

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

checkpoint::Array parse(const Bytes& bytes, Keys keys) {
  if (bytes.view.starts_with("\x93NUMPY")) return checkpoint::parse_npy(bytes);
  if (is_npz(bytes)) {
    checkpoint::NpzFile file(bytes);
    return file.read(choose(file.names(), keys));
  }
  try {
    checkpoint::identify(bytes.view);
  } catch (const ContentError&) {
    throw ContentError(bytes.view.empty() ? "the file is empty" : "this is no file of latents",
                       ". Name a .npy, .npz or .pt file, such as --save-latents writes.");
  }
  checkpoint::Checkpoint checkpoint(bytes);
  return checkpoint::to_array(checkpoint.tensor(find_tensor(checkpoint.root(), keys)));
}

}  // namespace

checkpoint::Array read_latent_file(const std::filesystem::path& path, Keys keys) {
  const auto read = [&](const Bytes& bytes) { return parse(bytes, keys); };
  return checkpoint::naming_file(path.string(), [&] { return read_mapped(path, read); });
}

}  // namespace gan::generate
