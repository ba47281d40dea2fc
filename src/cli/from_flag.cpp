#include "cli/from_flag.h"

#include <nlohmann/json.hpp>

#include "base/mapped_file.h"
#include "cli/values.h"
#include "hub/network.h"

namespace gan::cli {
namespace {

namespace fs = std::filesystem;
using jobs::Provenance;

/// The keys of a record that are flags. No other is ever read, since a file may be a stranger's.
constexpr std::string_view kSettings =
    "seed seeds truncation truncation_cutoff class translate rotate noise_mode index component strength styles "
    "edit mix_seed mix_styles variation variations radius upscaler denoise tile size fit quality rows cols grid "
    "thumbnail labels num_keyframes "
    "w_frames duration hold easing interpolation shuffle_seed stabilize_video fps codec crf preset";

Provenance read_record(const fs::path& file) {
  try {
    map_file(file);
  } catch (const UserError& error) {
    throw UsageError(error.what());
  }
  const std::optional<jobs::FoundProvenance> found = jobs::read_provenance(file);
  if (!found) {
    throw UsageError(file.string() +
                     ": it has no record of its settings. Give the file as gan-generate wrote it, since most editors "
                     "drop the record.");
  }
  if (found->provenance.contains("command") || !found->provenance.contains("sha256")) {
    throw UsageError(file.string() +
                     ": it was not rendered from seeds or latents. Give a picture, a sheet or a video that was.");
  }
  if (std::ranges::none_of(std::array{"seed", "seeds", "rows", "latent_digest"},
                           [&](const char* key) { return found->provenance.contains(key); })) {
    throw UsageError(file.string() +
                     ": its pictures came from --jobs, and it does not say how. Give one of their own files.");
  }
  return found->provenance;
}

Renderer renderer_of(const Provenance& record) {
  if (record.contains("num_keyframes")) return Renderer::kVideo;
  const bool is_mix = record.contains("rows") || record.contains("style_seed") || record.contains("style_digest");
  return is_mix ? Renderer::kMix : Renderer::kPictures;
}

/// A record has only a file's name. It is looked for beside the rendered file, above that, and here.
std::optional<fs::path> find_named(const fs::path& origin, const Provenance& name) {
  if (!name.is_string()) return std::nullopt;
  const fs::path folder = origin.parent_path(), file = fs::path(name.get<std::string>()).filename();
  for (const fs::path& path : {folder / file, folder / ".." / file, "." / file}) {
    if (std::error_code ignored; !file.empty() && fs::exists(path, ignored)) return path.lexically_normal();
  }
  return std::nullopt;
}

/// Gives what --network would be, which is empty if the model is not found.
std::string find_model(const fs::path& origin, const Provenance& name) {
  if (const std::optional<fs::path> file = find_named(origin, name)) return *file;
  return name.is_string() && hub::is_known_network(name) ? name : "";
}

bool is_digest(const Provenance& value) {
  return value.is_string() && value.get<std::string>().size() == jobs::kDigestDigits &&
         value.get<std::string>().find_first_not_of("0123456789abcdef") == std::string::npos;
}

std::string flag_of(std::string key) {
  std::ranges::replace(key, '_', '-');
  return "--" + key;
}

/// Whether the user has given that flag, or another beside which its recorded value has lost its meaning.
bool is_outranked(const std::string& key, const Flags& flags) {
  static const std::map<std::string, std::vector<std::string>> depends_on = {
      {"num_keyframes", {"seeds", "projected_w", "z", "grid", "variations", "strength"}},
      {"index", {"projected_w", "z"}},
      {"crf", {"codec"}},
      {"preset", {"codec"}}};
  const auto is_given = [&](const std::string& flag) { return flags.is_given(flag); };
  return is_given(key) || (depends_on.contains(key) && std::ranges::any_of(depends_on.at(key), is_given));
}

nlohmann::json settings_of(const Provenance& record, const Flags& flags, Renderer renderer) {
  nlohmann::json settings = nlohmann::json::object();
  for (const std::string_view name : split(kSettings, ' ')) {
    const std::string key(name);
    if (!record.contains(key) || is_outranked(key, flags)) continue;
    if (is_digest(record[key]))
      throw UsageError(concat("its ", key, " were too many to record, or came from a file. Pass ", flag_of(key), "."));
    settings[key] = record[key];
  }
  if (settings.contains("noise_mode") && settings["noise_mode"] == "fitted") settings.erase("noise_mode");
  // An upscaler's name must not turn into a path.
  if (settings.contains("upscaler") && settings["upscaler"].is_string()) {
    settings["upscaler"] = fs::path(settings["upscaler"].get<std::string>()).filename().string();
  }
  if (renderer == Renderer::kMix && record.contains("style_seed") && record.contains("seed") &&
      !record.contains("latent_digest")) {
    settings.update({{"rows", record["seed"]}, {"cols", record["style_seed"]}});
  }
  if (renderer != renderer_of(record)) {
    for (const char* key : {"grid", "thumbnail", "labels", "quality"}) settings.erase(key);
    if (renderer == Renderer::kMix) settings.erase("styles");
  }
  return settings;
}

/// Adds the files that the record names to the settings, and their digests to the origin.
void take_files(const Provenance& record, const Flags& flags, nlohmann::json& settings, generate::Origin& origin) {
  struct Named {
    const char *key, *digest, *name_in_origin, *part;  ///< `part` is the flag that takes a part of the file
  };
  for (const auto& [key, digest, name, part] : {Named{"projected_w", "latent_digest", "latents", "index"},
                                                {"z", "latent_digest", "latents", "index"},
                                                {"mix_w", "mix_digest", "mix_w", "mix_w"},
                                                {"direction", "direction_digest", "direction", "component"},
                                                {"audio", "audio_digest", "audio", "audio"}}) {
    if (!record.contains(key) || flags.is_given(key)) continue;
    const std::optional<fs::path> file = find_named(origin.file, record[key]);
    if (!file) {
      throw UsageError(concat(origin.file.string(), ": it was made with the file ", record[key].dump(),
                              ", which is neither beside it nor here. Name it with ", flag_of(key), "."));
    }
    settings[key] = file->string();
    if (!record.contains(digest) || flags.is_given(part)) continue;
    origin.digests[digest] = record[digest];
    origin.digests[name] = record[key];
  }
}

void read_origin(const fs::path& file, const Flags& flags, generate::Job& job, Renderer renderer) {
  const Provenance record = read_record(file);
  if (const Renderer made_by = renderer_of(record); made_by != renderer && made_by != Renderer::kPictures) {
    const char* const command = made_by == Renderer::kMix ? "mix" : "video";
    throw UsageError(
        concat(file.string(), ": it was made by `", command, "`. Run `gan-generate ", command, " --from` on it."));
  }
  job.origin = {file};
  for (const char* key : {"model", "sha256", "architecture", "upscaler", "upscaler_digest"}) {
    const bool is_replaced =
        std::string_view(key).starts_with("upscaler") && (flags.is_given("upscaler") || flags.is_given("denoise"));
    if (record.contains(key) && !is_replaced) job.origin.digests[key] = record[key];
  }
  nlohmann::json settings = naming(file.string(), [&] { return settings_of(record, flags, renderer); });
  if (renderer != Renderer::kMix) take_files(record, flags, settings, job.origin);
  // The record of a sheet or a video has seeds even where they had no say.
  if (record.contains("latent_digest") && settings.contains("seeds") && settings["seeds"] == "0")
    settings.erase("seeds");
  // A single picture's index counts through all the files of its job, of which the record names one.
  if (!record.contains("seeds") && is_digest(record.value("latent_digest", Provenance()))) {
    settings.erase("index");
    job.request.latent_digest = record["latent_digest"];
  }
  if (job.network.empty()) job.network = find_model(file, record.value("model", Provenance()));
  naming(file.string(), [&] { flags.read_defaults(settings); });
}

}  // namespace

void declare_from_flag(Flags& flags, generate::Job& job, Renderer renderer) {
  flags.base_option("--from", {"FILE", "out/seed0007.png"}, "Take the settings of a rendered file; other flags win",
                    [&flags, &job, renderer](const auto& text) { read_origin(read_path(text), flags, job, renderer); });
}

}  // namespace gan::cli
