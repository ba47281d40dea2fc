#include "cli/convert.h"

#include <nlohmann/json.hpp>

#include <cstdlib>

#include "base/log.h"
#include "cli/output.h"
#include "cli/values.h"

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
  flags.positional("OUTDIR", Flags::Presence::kRequired, "The folder to write, for --network",
                   [this](const auto& text) { outdir = read_path(text); });
  flags.option("--set", "KEY=VALUE", "What a bare state dict cannot say; may be repeated",
               [this](const auto& text) { read_override(text, overrides); });
  reporting.declare(flags);
}

int ConvertCommand::run() const {
  convert::check_overrides(overrides);
  reporting.apply();
  weights::AnyModel model = convert::convert_model(in, outdir, overrides);
  const std::string family = std::visit([](const auto& kind) { return weights::family_name(kind); }, model);
  Json resolution;
  std::string what = family;
  if (const auto* generator = std::get_if<weights::Model>(&model)) {
    resolution = generator->architecture.resolution();
    what = concat("a ", resolution, "x", resolution, " ", family, " model");
  }
  log::info(concat("Wrote ", what, " to ", outdir.string(), "."));
  if (reporting.json) {
    print_json({{"input", in.string()},
                {"output", outdir.string()},
                {"family", family},
                {"resolution", resolution},
                {"sha256", source_of(model).sha256}});
  }
  return EXIT_SUCCESS;
}

}  // namespace gan::cli
