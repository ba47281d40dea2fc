#include "weights/model_folder.h"

#include <system_error>
#include <utility>

#include "base/files.h"
#include "base/mapped_file.h"
#include "base/partial_file.h"
#include "base/system_calls.h"
#include "checkpoint/content_error.h"
#include "weights/checks.h"
#include "weights/model_json.h"

namespace gan::weights {
namespace {

namespace fs = std::filesystem;
using checkpoint::naming_file;
using checkpoint::Safetensors;

constexpr const char* kDescriptionKey = "gan-generate";
constexpr const char* kChecksumKey = "gan-generate-crc32";

std::optional<AnyModel> own_description(const Safetensors& file, const std::string& origin) {
  const auto found = file.metadata.find(kDescriptionKey);
  if (found == file.metadata.end()) return std::nullopt;
  return parse_model_json(found->second, origin);
}

void check_checksum(const Safetensors& file, const checkpoint::Arrays& tensors) {
  const auto stored = file.metadata.find(kChecksumKey);
  if (stored == file.metadata.end()) return;
  const auto description = file.metadata.find(kDescriptionKey);
  if (stored->second !=
      checkpoint::checksum_of(description == file.metadata.end() ? "" : description->second, tensors)) {
    throw checkpoint::ContentError("the file is damaged: it does not match its checksum. ", kConvertAgain,
                                   " If you changed the tensors on purpose, save them without the metadata key ",
                                   kChecksumKey, ".");
  }
}

void add_tensors(AnyModel& any, const Safetensors& file, const std::string& origin) {
  const auto add = [&](auto& model) {
    model.tensors = checkpoint::to_arrays(file.tensors);
    naming_file(origin, [&] {
      check_checksum(file, model.tensors);
      check_tensors(model.architecture, model.tensors, kConvertAgain);
    });
  };
  std::visit(add, any);
}

}  // namespace

void save_model(const AnyModel& model, const fs::path& folder, const std::function<void()>& before) {
  const fs::path json_path = folder / kJsonName, tensors_path = folder / kTensorsName;
  prepare_folder(folder);
  for (const fs::path& path : {json_path, tensors_path}) {
    if (std::error_code ignored; fs::is_directory(path, ignored)) {
      throw UserError(path.string() + ": cannot replace it, since it is a folder. Choose another folder.");
    }
  }
  const nlohmann::ordered_json description = model_json(model);
  const checkpoint::Arrays& arrays = std::visit([](const auto& kind) -> auto& { return kind.tensors; }, model);
  const std::string text = description.dump();
  PartialFile tensors(tensors_path), json(json_path), old_json(json_path);
  checkpoint::write_safetensors(tensors, arrays,
                                {{kDescriptionKey, text}, {kChecksumKey, checkpoint::checksum_of(text, arrays)}});
  json.append(description.dump(2) + "\n");
  if (before) before();

  // Two files cannot change at once. While the tensors do, there is no model.json, and they describe themselves.
  std::error_code error;
  fs::rename(json_path, old_json.hidden_path(), error);
  if (error && error != std::errc::no_such_file_or_directory) fail_on_file(json_path, "replace it", error.value());
  try {
    tensors.publish();
  } catch (const UserError&) {
    if (!error) old_json.publish();
    throw;
  }
  json.publish();
}

AnyModel load_model(const fs::path& folder) {
  const std::string json_path = folder / kJsonName;
  const std::string tensors_path = folder / kTensorsName;
  AnyModel model = read_mapped(json_path, [&](const Bytes& bytes) { return parse_model_json(bytes.view, json_path); });
  visit_mapped(tensors_path, [&](const Bytes& bytes) {
    const Safetensors file = naming_file(tensors_path, [&] { return checkpoint::parse_safetensors(bytes); });
    std::optional<AnyModel> written = own_description(file, tensors_path);
    if (written && source_of(*written).sha256 != source_of(model).sha256) {
      throw UserError(concat(json_path, " and ", tensors_path, " come from different checkpoints, ",
                             checkpoint::excerpt(source_of(model).name), " and ",
                             checkpoint::excerpt(source_of(*written).name), ". ", kConvertAgain));
    }
    add_tensors(model, file, tensors_path);
  });
  origin_of(model) = folder.empty() ? "." : folder.string();
  return model;
}

std::optional<AnyModel> load_self_described(const Safetensors& file, const std::string& origin) {
  std::optional<AnyModel> model = own_description(file, origin);
  if (model) add_tensors(*model, file, origin);
  return model;
}

std::optional<AnyModel> read_description(const fs::path& path) {
  try {
    return read_mapped(path, [&](const Bytes& bytes) -> std::optional<AnyModel> {
      if (path.extension() == ".json") return parse_model_json(bytes.view, path);
      return own_description(checkpoint::parse_safetensors(bytes), path);
    });
  } catch (const UserError&) {
    return std::nullopt;
  }
}

}  // namespace gan::weights
