#include "runtime/tuning_cache.h"

#include <torch/version.h>

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/files.h"
#include "base/log.h"
#include "base/mapped_file.h"
#include "base/system.h"
#include "base/text.h"
#include "runtime/gpu.h"

namespace gan::runtime {
namespace {

using Sections = std::map<std::string, std::map<std::string, std::string>>;

Sections read_sections(const std::filesystem::path& file) {
  try {
    return nlohmann::json::parse(map_file(file).view).get<Sections>();
  } catch (const std::exception& error) {
    log::debug(concat("No tuning results in ", file.string(), ": ", error.what()));
    return {};
  }
}

}  // namespace

const std::string& TuningCache::section(c10::Device device) {
  std::string& section = sections_[device.str()];
  if (section.empty()) {
    section = concat(device.is_cpu() ? cpu_name() : gpu::fingerprint(device), ", libtorch ", TORCH_VERSION,
                     ", gan-generate ", GAN_VERSION);
  }
  return section;
}

std::optional<std::string> TuningCache::find(c10::Device device, const std::string& key) {
  Sections sections = read_sections(file_);
  if (sections.empty()) return std::nullopt;
  const auto& choices = sections[section(device)];
  const auto found = choices.find(key);
  return found == choices.end() ? std::nullopt : std::optional(found->second);
}

void TuningCache::keep(c10::Device device, const std::string& key, const std::string& form) {
  Sections sections = read_sections(file_);
  sections[section(device)][key] = form;
  try {
    make_folder(file_.parent_path());
    write_file(file_, nlohmann::json(sections).dump(1, ' ', false, nlohmann::json::error_handler_t::replace) + "\n");
  } catch (const UserError& error) {
    log::debug(concat("Tuning results are not kept: ", error.what()));
  }
}

std::shared_ptr<TuningCache> open_tuning_cache() {
  const std::optional<std::filesystem::path> folder = cache_folder();
  return folder ? std::make_shared<TuningCache>(*folder / "tuning.json") : nullptr;
}

}  // namespace gan::runtime
