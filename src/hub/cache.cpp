#include "hub/cache.h"

#include <system_error>

#include "base/files.h"
#include "base/log.h"
#include "base/temporary_folder.h"
#include "hub/download.h"
#include "hub/error.h"
#include "hub/verify.h"
#include "weights/model_folder.h"
#include "weights_convert/convert.h"

namespace gan::hub {
namespace {

namespace fs = std::filesystem;

std::optional<fs::path> find_in(const fs::path& root, const Entry& entry) {
  const auto find = [&](const std::string& name, const std::string& file) -> std::optional<fs::path> {
    if (identify_file(root / name / weights::kTensorsName)) return root / name;
    if (identify_file(root / file)) return root / file;
    return std::nullopt;
  };
  const std::optional<fs::path> path = find(entry.name, entry.file);
  return path || entry.former_name.empty() ? path : find(entry.former_name, entry.former_name + ".bin");
}

void require_online(const Settings& settings) {
  if (settings.offline) throw DownloadError("it is not in the cache, and GAN_GENERATE_OFFLINE forbids downloads.");
}

Url source_url(const Entry& entry, const Settings& settings) {
  if (!entry.official || settings.mirror.empty()) return entry.url;
  Url url(concat(settings.mirror, settings.mirror.ends_with('/') ? "" : "/", entry.file));
  if (!url.is_http_or_https()) throw DownloadError("GAN_GENERATE_MIRROR must start with http:// or https://.");
  return url;
}

/// Downloads the entry into `staging` and converts it into `folder`. `staging` is kept, for resuming, only if the
/// transfer itself failed.
void download_and_convert(const Entry& entry, const fs::path& staging, const fs::path& folder,
                          const Settings& settings) {
  const Url url = source_url(entry, settings);
  log::info(concat("Downloading ", url.shown(), entry.bytes ? concat(" (", megabytes(*entry.bytes), " MB)") : ""));
  if (!entry.licence.empty()) log::info(concat("Licence of ", entry.name, ": ", entry.licence, "."));
  std::error_code ignored;
  std::optional<fs::path> file;
  try {
    make_folder(staging);
    file = download(url, staging, settings, entry.trunk_only ? entry.bytes : std::nullopt);
    weights::save_model(open_verified(*file, entry, settings), folder);
  } catch (const UserError& error) {
    if (file || dynamic_cast<const DownloadError*>(&error) == nullptr) fs::remove_all(staging, ignored);
    throw;
  }
  fs::remove_all(staging, ignored);
}

fs::path pull_into(const fs::path& root, const Entry& entry, const Settings& settings) {
  if (const auto path = find_in(root, entry)) return *path;
  require_online(settings);
  const fs::path partial = root / ".partial";
  make_folder(partial);
  const FileLock lock(partial / (entry.name + ".lock"),
                      [&] { log::info(concat("Waiting for another process to download ", entry.title(), ".")); });
  if (const auto path = find_in(root, entry)) return *path;
  download_and_convert(entry, partial / entry.name, root / entry.name, settings);
  log::info(concat("Saved it in ", (root / entry.name).string(), "."));
  return root / entry.name;
}

fs::path pull_into_cache(const Entry& entry, const Settings& settings) {
  if (settings.folder) return pull_into(*settings.folder, entry, settings);
  require_online(settings);
  throw UserError("there is no cache folder. Set HOME or GAN_GENERATE_CACHE.");
}

fs::path pull_anywhere(const Entry& entry, const Settings& settings) {
  try {
    return pull_into_cache(entry, settings);
  } catch (const DownloadError&) {
    throw;
  } catch (const UserError& error) {
    log::warning(concat(entry.title(), " is downloaded for this run only: ", error.what()));
  }
  static const TemporaryFolder temporary;
  return pull_into(temporary.path(), entry, settings);
}

/// Adds instructions for downloading by hand to an error in the first of `entries`. Lists each entry that is not
/// cached.
UserError with_way_round(const DownloadError& error, std::span<const Entry> entries, const Settings& settings) {
  const bool mirrored = entries.front().official && !settings.mirror.empty() && !settings.offline;
  std::string message = concat(entries.front().title(), mirrored ? ", from the mirror: " : ": ", error.what(),
                               "\nYou can also download by hand, then ", settings.folder ? "save as shown, or " : "",
                               "name the copy with --network or --weights-dir:");
  for (const Entry& entry : entries) {
    if (find_cached(entry, settings)) continue;
    // Only an official address is shown with the file's name in its query, without which it leads nowhere.
    const bool names_file = entry.official && !entry.url.query().empty();
    message += concat(
        "\n  ", names_file ? concat(entry.url.location(), "?redirect=true&path=", entry.file) : entry.url.shown());
    if (settings.folder) message += concat("\n    as ", (*settings.folder / entry.file).string());
    if (!entry.licence.empty()) message += concat("\n    licence: ", entry.licence);
  }
  return UserError(message);
}

}  // namespace

std::optional<fs::path> find_cached(const Entry& entry, const Settings& settings) {
  return settings.folder ? find_in(*settings.folder, entry) : std::nullopt;
}

fs::path pull(const Entry& entry, const Settings& settings) {
  try {
    return pull_into_cache(entry, settings);
  } catch (const DownloadError& error) {
    throw with_way_round(error, std::span(&entry, 1), settings);
  }
}

std::vector<fs::path> fetch(std::span<const Entry> entries, const Settings& settings) {
  std::vector<fs::path> paths;
  try {
    for (const Entry& entry : entries) paths.push_back(pull_anywhere(entry, settings));
  } catch (const DownloadError& error) {
    throw with_way_round(error, entries.subspan(paths.size()), settings);
  }
  return paths;
}

weights::AnyModel open(const Entry& entry, const Settings& settings) {
  const fs::path path = fetch(std::span(&entry, 1), settings).front();
  try {
    weights::AnyModel model = open_as(entry, path);
    origin_of(model) = entry.title();
    return model;
  } catch (const UserError& error) {
    throw UserError(concat(error.what(), " To have it downloaded afresh, delete ", path.string(), "."));
  }
}

}  // namespace gan::hub
