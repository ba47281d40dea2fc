#include "weights/model_folder.h"

#include <random>
#include <system_error>
#include <utility>

#include "base/files.h"
#include "checkpoint/content_error.h"
#include "weights/checks.h"
#include "weights/model_json.h"

namespace gan::weights {
namespace {

namespace fs = std::filesystem;
using checkpoint::naming_file;
using checkpoint::Safetensors;

constexpr const char* kDescriptionKey = "gan-generate";

/// A hidden temporary path beside `target`. A file that is left there is removed when this object is destroyed.
class StagedFile {
 public:
  explicit StagedFile(fs::path target)
      : target_(std::move(target)),
        path_(target_.parent_path() / concat(".", target_.filename().string(), "-", std::random_device()(), ".part")) {
    std::error_code ignored;
    if (fs::is_directory(target_, ignored)) fail(std::make_error_code(std::errc::is_a_directory));
  }
  ~StagedFile() {
    std::error_code ignored;
    fs::remove(path_, ignored);
  }
  StagedFile(const StagedFile&) = delete;
  StagedFile& operator=(const StagedFile&) = delete;

  const fs::path& path() const { return path_; }

  /// Moves the target to the hidden path. Returns whether the target existed.
  bool withdraw() const {
    std::error_code error;
    fs::rename(target_, path_, error);
    if (error && error != std::errc::no_such_file_or_directory) fail(error);
    return !error;
  }

  void publish() const {
    std::error_code error;
    fs::rename(path_, target_, error);
    if (error) fail(error);
  }

 private:
  [[noreturn]] void fail(std::error_code error) const {
    throw UserError(concat(target_.string(), ": cannot replace it: ", error.message(), ". Choose another folder."));
  }

  fs::path target_, path_;
};

std::optional<AnyModel> own_description(const Safetensors& file, const std::string& origin) {
  const auto found = file.metadata.find(kDescriptionKey);
  if (found == file.metadata.end()) return std::nullopt;
  return parse_model_json(found->second, origin);
}

void add_tensors(AnyModel& any, const Safetensors& file, const std::string& origin) {
  const auto add = [&](auto& model) {
    model.tensors = checkpoint::to_arrays(file.tensors);
    naming_file(origin, [&] { check_tensors(model.architecture, model.tensors, kConvertAgain); });
  };
  std::visit(add, any);
}

}  // namespace

void save_model(const AnyModel& model, const fs::path& folder) {
  make_folder(folder);
  const StagedFile tensors(folder / kTensorsName);
  const StagedFile json(folder / kJsonName);
  const StagedFile old_json(folder / kJsonName);
  const nlohmann::ordered_json description = model_json(model);
  const checkpoint::Arrays& arrays = std::visit([](const auto& kind) -> auto& { return kind.tensors; }, model);
  checkpoint::write_safetensors(tensors.path(), arrays, {{kDescriptionKey, description.dump()}});
  write_file(json.path(), description.dump(2) + "\n");

  // Two files cannot change at once. While the tensors do, there is no model.json, and they describe themselves.
  const bool replacing = old_json.withdraw();
  try {
    tensors.publish();
  } catch (const UserError&) {
    if (replacing) old_json.publish();
    throw;
  }
  json.publish();
}

AnyModel load_model(const fs::path& folder) {
  const std::string json_path = folder / kJsonName;
  const std::string tensors_path = folder / kTensorsName;
  AnyModel model = parse_model_json(map_file(json_path).view, json_path);
  const Safetensors file =
      naming_file(tensors_path, [&] { return checkpoint::parse_safetensors(map_file(tensors_path)); });

  std::optional<AnyModel> written = own_description(file, tensors_path);
  if (written && source_of(*written).sha256 != source_of(model).sha256) {
    throw UserError(concat(json_path, " and ", tensors_path, " come from different checkpoints, ",
                           checkpoint::excerpt(source_of(model).name), " and ",
                           checkpoint::excerpt(source_of(*written).name), ". ", kConvertAgain));
  }
  add_tensors(model, file, tensors_path);
  origin_of(model) = folder.empty() ? "." : folder.string();
  return model;
}

std::optional<AnyModel> load_self_described(const Safetensors& file, const std::string& origin) {
  std::optional<AnyModel> model = own_description(file, origin);
  if (model) add_tensors(*model, file, origin);
  return model;
}

bool is_self_described(const fs::path& path) {
  try {
    return checkpoint::parse_safetensors(map_file(path)).metadata.contains(kDescriptionKey);
  } catch (const UserError&) {
    return false;
  }
}

}  // namespace gan::weights
