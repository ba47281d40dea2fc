#include "cli/convert.h"

#include <nlohmann/json.hpp>

#include <cstdlib>

#include "base/log.h"
#include "cli/model_report.h"
#include "cli/output.h"
#include "cli/values.h"
#include "pipelines/convert/convert_model.h"

namespace gan::cli {
namespace {

void read_override(const std::string& text, convert::Overrides& overrides) {
  const size_t equals = text.find('=');
  if (equals == std::string::npos) throw UsageError(concat("'", text, "' is not KEY=VALUE, such as conv_clamp=256."));
  overrides[text.substr(0, equals)] = text.substr(equals + 1);
}

}  // namespace

void ConvertCommand::declare(Flags& flags) {
  flags.positional("IN", Flags::Presence::kRequired, "A .pkl, .pt, .pth or .safetensors file",
                   [this](const auto& text) { in = read_path(text); });
  flags.positional("OUTDIR,-o", Flags::Presence::kRequired, "The folder to write, for --network",
                   [this](const auto& text) { files.folder = read_path(text); });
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
  const Json report = model_report_json(convert::convert_model(in, files, overrides));
  std::string what = report.at("family");
  if (report.contains("width")) what = concat("a ", report.at("width"), "x", report.at("height"), " ", what, " model");
  log::info(concat("Wrote ", what, " to ", files.folder.string(), "."));
  if (reporting.json) {
    Json result = {{"input", in.string()}, {"output", files.folder.string()}};
    for (const char* key : {"family", "resolution", "width", "height", "sha256"})
      result[key] = report.value(key, Json());
    print_json(result);
  }
  return EXIT_SUCCESS;
}

}  // namespace gan::cli
