#include "checkpoint/identify.h"

#include <algorithm>
#include <array>

#include "checkpoint/byte_reader.h"
#include "checkpoint/content_error.h"
#include "checkpoint/limits.h"

namespace gan::checkpoint {
namespace {

struct Impostor {
  std::string_view signature, message;
  size_t offset = 0;
};

constexpr std::string_view kArchive = "this is a compressed archive. Unpack it, and name the checkpoint inside.";
constexpr std::string_view kPicture = "this is a picture, not a model. Name a .pkl, .pt or .safetensors file.";

constexpr auto kImpostors = std::to_array<Impostor>({
    {"<", "this is a saved web page, not a model. Open the link in a browser and download the file itself."},
    {"version https://git-lfs", "this is a Git LFS pointer, not the model. Run `git lfs pull` in its repository."},
    {"{", "this is JSON text, not a model. Name a checkpoint, or a folder that `gan-generate convert` wrote."},
    {"\x1F\x8B", kArchive},
    {"7z\xBC\xAF", kArchive},
    {"\xFD\x37zXZ", kArchive},
    {"\x28\xB5\x2F\xFD", kArchive},
    {"BZh", kArchive},
    {"Rar!", kArchive},
    {"ustar", "this is a tar archive. Unpack it, and name the checkpoint inside.", 257},
    {"\x93NUMPY", "this is a NumPy array, not a model. If it holds latents, give it to --projected-w or --z."},
    {"\x89PNG", kPicture},
    {"\xFF\xD8\xFF", kPicture},
});

/// The header's length is not checked against the file's size, so a file cut inside its header is still recognised.
bool is_safetensors(std::string_view bytes) {
  return bytes.size() > 8 && bytes[8] == '{' && ByteReader(bytes).read<uint64_t>() <= UINT32_MAX;
}

bool is_pickle(std::string_view bytes) {
  return bytes.size() >= 2 && bytes[0] == '\x80' && bytes[1] >= 2 && bytes[1] <= 5;
}

bool is_torch_legacy(std::string_view pickle) {
  constexpr size_t kProtoBytes = 2;
  constexpr size_t kFrameBytes = 9;
  const size_t start = kProtoBytes + (pickle.substr(kProtoBytes).starts_with('\x95') ? kFrameBytes : 0);
  return pickle.substr(std::min(start, pickle.size())).starts_with("\x8A\x0A\x6C\xFC\x9C\x46\xF9\x20\x6A\xA8\x50\x19.");
}

/// ONNX has no signature. Its protocol buffer starts with a small `ir_version`, and then another of the model's fields.
bool is_onnx(std::string_view bytes) {
  constexpr std::string_view kNextFields = "\x12\x1A\x22\x28\x32\x3A\x42";
  return bytes.size() > 3 && bytes[0] == '\x08' && bytes[1] > 0 && bytes[1] < 32 &&
         kNextFields.find(bytes[2]) != std::string_view::npos;
}

/// The name of the inference runtime's format that these bytes are in, or nothing.
std::string_view exported_format(std::string_view bytes) {
  const std::string_view after_offset = bytes.substr(std::min<size_t>(4, bytes.size()));  // where a FlatBuffer is named
  if (is_onnx(bytes) || after_offset.starts_with("ORTM")) return "ONNX";
  if (after_offset.starts_with("TFL3")) return "TensorFlow Lite";
  if (bytes.starts_with("\x89HDF")) return "HDF5";
  if (bytes.starts_with("GGUF")) return "GGUF";
  return bytes.starts_with("7767517") ? "ncnn" : "";
}

std::string what_it_is_instead(std::string_view bytes) {
  if (const std::string_view format = exported_format(bytes); !format.empty()) {
    return concat("this model was exported to ", format,
                  ", which cannot be read. Name the .pkl, .pt or .pth file that it was exported from; `gan-generate "
                  "models` lists the official ones.");
  }
  constexpr size_t kGlance = 1024;
  std::string_view text = bytes.substr(0, kGlance);
  text.remove_prefix(std::min(text.find_first_not_of("\xEF\xBB\xBF \t\r\n"), text.size()));  // blanks and a UTF-8 BOM
  for (const auto& [signature, message, offset] : kImpostors) {
    if (text.substr(std::min(offset, text.size())).starts_with(signature)) return std::string(message);
  }
  return "this is not a checkpoint: neither a pickle, a torch file nor safetensors. Check the path, or download the "
         "model again.";
}

}  // namespace

Container identify(std::string_view bytes) {
  if (bytes.empty()) throw ContentError("the file is empty. Download or copy it again.");
  check_file_size(bytes.size());
  if (bytes.starts_with("PK\x03\x04")) return Container::kTorchZip;
  if (is_safetensors(bytes)) return Container::kSafetensors;
  if (is_pickle(bytes)) return is_torch_legacy(bytes) ? Container::kTorchLegacy : Container::kPickle;
  throw ContentError(what_it_is_instead(bytes));
}

std::string_view container_name(Container container) {
  switch (container) {
    case Container::kTorchZip:
      return "torch zip";
    case Container::kSafetensors:
      return "safetensors";
    case Container::kTorchLegacy:
      return "torch legacy";
    case Container::kPickle:
      break;
  }
  return "pickle";
}

}  // namespace gan::checkpoint
