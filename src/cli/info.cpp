#include "cli/info.h"

#include <nlohmann/json.hpp>

#include <cstdlib>
#include <iostream>

#include "cli/check_report.h"
#include "cli/model_report.h"
#include "cli/output.h"
#include "cli/values.h"
#include "hub/network.h"
#include "jobs/provenance.h"
#include "media/file_kind.h"
#include "runtime/inventory.h"

namespace gan::cli {
namespace {

int64_t mebibytes(int64_t bytes) { return bytes >> 20; }

Json to_json(const runtime::Inventory& inventory) {
  Json gpus = Json::array();
  for (const runtime::Gpu& gpu : inventory.gpus) {
    gpus.push_back({{"name", gpu.name}, {"capability", gpu.capability}, {"memory_mib", mebibytes(gpu.memory_bytes)}});
  }
  return {{"version", GAN_VERSION},
          {"libtorch", inventory.libtorch_version},
          {"cuda", or_null(inventory.cuda_version)},
          {"cuda_architectures", or_null(inventory.cuda_architectures)},
          {"cpu", inventory.cpu_name},
          {"cpu_instructions", inventory.cpu_instructions},
          {"cores", inventory.cores},
          {"gpus", gpus},
          {"why_no_gpu", or_null(inventory.why_no_gpu)}};
}

std::string to_text(const runtime::Inventory& inventory) {
  Table table = {
      {"gan-generate", GAN_VERSION},
      {"libtorch", inventory.libtorch_version},
      {"CUDA", inventory.cuda_version.empty()
                   ? "not in this build"
                   : concat(inventory.cuda_version, ", compiled for ", inventory.cuda_architectures)},
      {"cpu", concat(inventory.cpu_name, ", ", inventory.cores, " usable cores, ", inventory.cpu_instructions)},
  };
  for (int index = 0; const runtime::Gpu& gpu : inventory.gpus) {
    table.push_back({concat("cuda:", index++),
                     concat(gpu.name, ", sm_", gpu.capability, ", ", mebibytes(gpu.memory_bytes), " MiB")});
  }
  if (inventory.gpus.empty()) table.push_back({"No GPU", inventory.why_no_gpu});
  return format_table(table);
}

/// Values are printed as JSON, so that a stranger's file sends nothing odd to the terminal.
std::string to_text(const jobs::Provenance& record) {
  const auto plain = [](const Json& value) {
    const std::string text = value.dump(-1, ' ', /*ensure_ascii=*/true);
    return value.is_string() ? text.substr(1, text.size() - 2) : text;
  };
  Table table;
  for (const auto& [key, value] : record.items()) {
    if (!value.is_null()) table.push_back({plain(key), plain(value)});
  }
  return format_table(table);
}

/// Says what a picture, a video or an .npz without a record is, which would otherwise be called a damaged model.
void refuse_unrecorded_file(const std::filesystem::path& path) {
  const media::FileKind kind = media::kind_by_name(path);
  std::error_code ignored;
  if ((kind == media::FileKind::kOther && lowercase(path.extension()) != ".npz") ||
      !std::filesystem::is_regular_file(path, ignored)) {
    return;
  }
  const char* const what = kind == media::FileKind::kVideo     ? "a video"
                           : kind == media::FileKind::kPicture ? "a picture"
                                                               : "a NumPy archive";
  throw UserError(concat(path.string(), ": this is ", what, " with no record of its settings. Another program made it ",
                         "or saved it again, or it is cut short, or it is a restoration or a video from gan-generate ",
                         "0.1.0, which wrote none in those. Name a model, or a file with a record."));
}

void print(const Json& json, const std::string& text, const Reporting& reporting) {
  if (reporting.json) {
    print_json(json);
  } else {
    std::cout << text;
  }
}

}  // namespace

void InfoCommand::declare(Flags& flags) {
  flags.positional("MODEL", Flags::Presence::kOptional,
                   "A file, folder, official name, URL or random:PRESET; or a picture or video that it made",
                   [this](const auto& text) { network = read_path(text); });
  flags.option("--network", {"MODEL", "demo"}, "The same as MODEL",
               [this](const auto& text) { network = read_path(text); });
  flags.toggle("--check", "Hold every kernel to its decomposition on this machine's card", check);
  declare_device_flag(flags, runtime);
  reporting.declare(flags);
}

int InfoCommand::run() const {
  if (check && network) throw UsageError("--check tests the kernels, and takes no model. Leave one out.");
  reporting.apply();
  if (check) return report_check(check::check_kernels(runtime), reporting);
  if (const auto record = network ? jobs::read_provenance(*network) : std::nullopt) {
    if (!record->file_is_whole)
      throw UserError(*network + ": gan-generate made this file, but it is cut short. Make it again.");
    print(record->provenance, to_text(record->provenance), reporting);
  } else if (network) {
    refuse_unrecorded_file(*network);
    const weights::AnyModel model = hub::open_any_network(*network);
    print(model_report_json(model), model_report_text(model), reporting);
  } else {
    const runtime::Inventory inventory = runtime::take_inventory();
    print(to_json(inventory), to_text(inventory), reporting);
  }
  return EXIT_SUCCESS;
}

}  // namespace gan::cli
