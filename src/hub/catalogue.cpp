#include "hub/catalogue.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cctype>
#include <filesystem>

#include "base/error.h"
#include "base/text.h"
#include "weights/sha256.h"

namespace gan::embedded {
/// One JSON object that holds each file of configs/catalogue/ under its name.
std::string_view catalogue();
}  // namespace gan::embedded

namespace gan::hub {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

Entry read_entry(const json& group, const json& model) {
  const auto inherited = [&](const char* key) { return model.value(key, group.at(key).get<std::string>()); };
  const std::string file = model.at("file");
  return {.name = model.value("name", fs::path(file).stem().string()),
          .file = file,
          .url = Url(inherited("address") + model.value("published_as", file)),
          .official = true,
          .family = inherited("family"),
          .licence = inherited("licence"),
          .bytes = model.contains("bytes") ? std::optional(model.at("bytes").get<int64_t>()) : std::nullopt,
          .sha256 = model.value("sha256", ""),
          .trunk_only = model.value("trunk_only", false)};
}

std::vector<Entry> read_catalogue() {
  std::vector<Entry> entries;
  for (const json& group : json::parse(embedded::catalogue())) {
    for (const json& model : group.at("models")) entries.push_back(read_entry(group, model));
  }
  return entries;
}

/// Shortens `text` and replaces the characters that are not safe in a file name.
std::string plain(std::string text) {
  constexpr size_t kLongest = 60;
  text.resize(std::min(text.size(), kLongest));
  std::ranges::replace_if(text, [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '-'; }, '_');
  return text;
}

/// The file that an address names in its query, as NGC's `.../files?redirect=true&path=NAME.pkl` does, or nothing.
fs::path file_in_query(const Url& url) {
  constexpr std::string_view kKey = "path=";
  if (url.query().empty() || fs::path(url.location()).has_extension()) return {};
  for (const std::string_view part : split(std::string_view(url.query()).substr(1), '&')) {
    const fs::path file = part.starts_with(kKey) ? fs::path(part.substr(kKey.size())).filename() : "";
    if (file.has_extension()) return file;
  }
  return {};
}

/// Whether `url` is the folder on NGC that holds the entry's file, in either of NGC's two forms of an address.
bool is_in_ngc_folder(const Url& url, const Entry& entry) {
  constexpr std::string_view kModels = "https://api.ngc.nvidia.com/v2/models/";
  const auto names_in = [&](std::string_view address) {
    std::vector<std::string_view> parts = split(address, '/');
    std::erase_if(parts, [&](std::string_view part) {
      return part.empty() || part == "org" || part == "team" || part == "versions" || part == entry.file;
    });
    return parts;
  };
  return url.location().starts_with(kModels) && names_in(url.location()) == names_in(entry.url.location());
}

/// The entry for a URL outside the catalogue. Its name is the file's plus a hash of the URL, since many files are
/// called model.pt.
Entry entry_of_address(const Url& url, const fs::path& path) {
  constexpr size_t kDigits = 16;
  const std::string hash = weights::sha256_of(url.location() + url.query()).substr(0, kDigits);
  const std::string name = concat(path.has_stem() ? plain(path.stem()) : "model", "-", hash);
  const std::string extension = path.has_extension() ? plain(path.extension().string().substr(1)) : "bin";
  return {.name = name, .file = concat(name, ".", extension), .url = url};
}

Entry entry_of_query(const Url& url, const fs::path& file) {
  const auto found = std::ranges::find_if(
      catalogue(), [&](const Entry& entry) { return entry.file == file && is_in_ngc_folder(url, entry); });
  Entry entry = found == catalogue().end() ? entry_of_address(url, file) : *found;
  entry.url = url;
  entry.former_name = entry_of_address(url, url.location()).name;
  return entry;
}

}  // namespace

const std::vector<Entry>& catalogue() {
  static const std::vector<Entry> entries = read_catalogue();
  return entries;
}

std::optional<Entry> find_entry(const std::string& text) {
  if (!is_url(text)) {
    const auto found = std::ranges::find_if(catalogue(), [&](const Entry& entry) {
      return text == entry.name || text == entry.name + fs::path(entry.file).extension().string();
    });
    return found == catalogue().end() ? std::nullopt : std::optional(*found);
  }
  const Url url(text);
  if (!url.is_http_or_https()) {
    throw UsageError(concat(url.shown(), ": only http and https addresses are downloaded. Give the file's path."));
  }
  if (const fs::path file = file_in_query(url); !file.empty()) return entry_of_query(url, file);
  const auto found =
      std::ranges::find_if(catalogue(), [&](const Entry& entry) { return entry.url.location() == url.location(); });
  return found == catalogue().end() ? entry_of_address(url, url.location()) : *found;
}

std::string suggest_names(const std::string& text) {
  constexpr size_t kMost = 5;
  std::vector<std::string> names;
  for (const Entry& entry : catalogue()) {
    if (entry.name.starts_with(text)) names.push_back(entry.name);
  }
  if (names.empty() || names.size() > kMost) return "`gan-generate models` lists them.";
  return concat("Did you mean ", join(names, " or "), "?");
}

}  // namespace gan::hub
