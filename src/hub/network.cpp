#include "hub/network.h"

#include <algorithm>
#include <filesystem>

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "hub/cache.h"
#include "hub/presets/presets.h"
#include "weights/model_folder.h"
#include "weights/sha256.h"
#include "weights_convert/convert.h"

namespace gan::embedded {
std::string_view demo_model();
}  // namespace gan::embedded

namespace gan::hub {
namespace {

constexpr std::string_view kRandomPrefix = "random:";

weights::StyleGan3Model open_demo(bool named) {
  if (!named) log::info("Using the built-in demo model, which draws small landscapes. Name your own with --network.");
  auto model =
      std::get<weights::StyleGan3Model>(convert::open_model(Bytes{embedded::demo_model(), nullptr}, "built-in demo"));
  model.source.sha256 = weights::sha256_of(embedded::demo_model());
  return model;
}

/// Whether `path` is a file or a converted folder. A folder of pictures that was named after their model is neither.
bool holds_a_model(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::filesystem::exists(std::filesystem::is_directory(path, ignored) ? path / weights::kTensorsName : path,
                                 ignored);
}

bool looks_like_official_name(std::string_view network) {
  return (network.starts_with("stylegan2-") || network.starts_with("stylegan3-")) &&
         network.find('/') == std::string_view::npos;
}

/// Says more than "no such file" about a name that was probably never meant as a path.
void refuse_other_names(const std::string& network) {
  if (std::ranges::count(presets::names(), network) > 0) {
    throw UserError(concat(network, ": there is no such file. For the preset with random weights, write ",
                           kRandomPrefix, network, "."));
  }
  if (looks_like_official_name(network)) {
    throw UserError(
        concat(network, ": there is no such file, and no official model of that name. ", suggest_names(network)));
  }
}

}  // namespace

weights::AnyModel open_any_network(const std::string& network) {
  if (std::error_code ignored; network.empty() || (network == "demo" && !std::filesystem::exists(network, ignored))) {
    return open_demo(/*named=*/!network.empty());
  }
  if (network.starts_with(kRandomPrefix)) return presets::random_model(network.substr(kRandomPrefix.size()));
  if (holds_a_model(network)) return convert::open_any_model(network);
  if (const auto entry = find_entry(network)) return open(*entry, settings_from_environment());
  if (std::error_code ignored; !std::filesystem::exists(network, ignored)) refuse_other_names(network);
  return convert::open_any_model(network);
}

bool is_known_network(const std::string& network) {
  return network.starts_with(kRandomPrefix) || std::ranges::count(catalogue(), network, &Entry::file) > 0;
}

weights::GeneratorModel open_network(const std::string& network) {
  const auto entry = holds_a_model(network) ? std::nullopt : find_entry(network);
  if (entry && entry->official && !entry->family.starts_with("StyleGAN")) {
    const std::string_view command =
        entry->family == kUpscalerFamily
            ? "upscale"
            : std::ranges::find(weights::kFixedNetworks, entry->file, &weights::FixedNetworkNames::file)->command();
    throw UserError(concat(entry->name, ": this is ", entry->family, ", which renders no pictures. `gan-generate ",
                           command, "` fetches and uses it."));
  }
  return convert::as_generator(open_any_network(network));
}

}  // namespace gan::hub
