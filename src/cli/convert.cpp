#include "cli/convert.h"

#include <nlohmann/json.hpp>

#include <cstdlib>

#include "base/log.h"
#include "cli/model_report.h"
#include "cli/output.h"
#include "cli/values.h"
#include "pipelines/convert/convert_model.h"
#include "weights_convert/exported.h"

namespace gan::cli {
namespace {

void read_override(const std::string& text, convert::Overrides& overrides) {
  const size_t equals = text.find('=');
  if (equals == std::string::npos) throw UsageError(concat("'", text, "' is not KEY=VALUE, such as conv_clamp=256."));
  overrides[text.substr(0, equals)] = text.substr(equals + 1);
}

void check_extension(const std::filesystem::path& out, std::string_view target) {
  const std::string extension = lowercase(out.extension());
  if (target.empty() && (extension == ".pt" || extension == ".pth")) {
    log::warning(out.string() +
                 " will be a folder. For a file that PyTorch loads, add --to rosinality or --to state-dict.");
  }
  if (!target.empty() && (extension == ".pkl" || extension == ".safetensors" || extension == ".onnx")) {
    throw UsageError(concat(out.string(), ": --to writes a file for torch.load, not a ", extension, ". Name it .pt."));
  }
}

}  // namespace

void ConvertCommand::declare(Flags& flags) {
  flags.positional("IN", Flags::Presence::kRequired, "A .pkl, .pt, .pth or .safetensors file",
                   [this](const auto& text) { in = read_path(text); });
  flags.positional("OUTDIR,-o", Flags::Presence::kRequired,
                   "The folder to write, for --network; with --to, the .pt file",
                   [this](const auto& text) { files.folder = read_path(text); });
  flags.option("--to", {"rosinality|state-dict"},
               "Write a file for rosinality's stylegan2-pytorch, or for NVIDIA's classes", [this](const auto& text) {
                 using convert::kToRosinality, convert::kToStateDict;
                 target = read_choice<std::string_view>(text,
                                                        {{kToRosinality, kToRosinality}, {kToStateDict, kToStateDict}});
               });
  flags.list_option("--set", {"KEY=VALUE", "conv_clamp=256"}, "What a bare state dict cannot say; may be repeated",
                    [this](const auto& texts) {
                      for (const std::string& text : texts) read_override(text, overrides);
                    });
  declare_overwrite_flag(flags, files);
  reporting.declare(flags);
}

int ConvertCommand::run() const {
  convert::check_overrides(overrides);
  reporting.apply();
  check_extension(files.folder, target);
  const convert::Export written = target.empty() ? convert::Export{convert::convert_model(in, files, overrides)}
                                                 : convert::export_model(in, files.folder, target, files, overrides);
  const Json report = model_report_json(written.model);
  std::string what = report.at("family");
  if (report.contains("width")) what = concat("a ", report.at("width"), "x", report.at("height"), " ", what, " model");
  log::info(concat("Wrote ", what, " to ", files.folder.string(), "."));
  if (!target.empty()) {
    log::info(
        concat(target == convert::kToRosinality ? "Its 'g_ema' loads into " : "It loads into ", written.constructor));
  }
  if (reporting.json) {
    Json result = {{"input", in.string()}, {"output", files.folder.string()}};
    for (const char* key : {"family", "resolution", "width", "height", "sha256"})
      result[key] = report.value(key, Json());
    if (!target.empty()) result.update({{"to", target}, {"constructor", written.constructor}});
    print_json(result);
  }
  return EXIT_SUCCESS;
}

}  // namespace gan::cli
