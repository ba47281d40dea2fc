#include "explore/favourites.h"

#include <algorithm>

#include "base/mapped_file.h"
#include "base/partial_file.h"
#include "base/text.h"

namespace gan::explore {
namespace {

constexpr int kFavouritesVersion = 1;

bool is_entry(const Json& entry) {
  return entry.is_object() && entry.value("latent", Json()).is_string() && entry.value("line", Json()).is_object();
}

Json::iterator entry_of(Json& entries, const std::string& latent) {
  return std::ranges::find_if(entries, [&](const Json& entry) { return entry["latent"] == latent; });
}

}  // namespace

Json Favourites::read() const {
  if (!identify_file(file_)) return Json::array();
  const auto refusal = [&](std::string_view cause) {
    return Refusal(Status::kFailure,
                   concat(file_.string(), ": ", cause, ". Mend it, or move it away to begin a new list."));
  };
  // Comments are refused, since the next change would erase them.
  const Json whole = read_mapped(file_, [&](const Bytes& bytes) {
    try {
      return Json::parse(bytes.view);
    } catch (const Json::exception& error) {
      const std::string_view message = error.what();
      throw refusal(message.substr(message.find(' ') + 1));
    }
  });
  if (whole.is_object() && whole.value("version", Json()) == kFavouritesVersion) {
    Json entries = whole.value("favourites", Json());
    if (entries.is_array() && std::ranges::all_of(entries, is_entry)) return entries;
  }
  throw refusal(
      concat("it must have the version ", kFavouritesVersion, ", and favourites that each have a latent and a line"));
}

Json Favourites::write(const Json& entries) const {
  try {
    prepare_folder(file_.parent_path());
    write_file(file_, Json{{"version", kFavouritesVersion}, {"favourites", entries}}.dump(2) + "\n");
  } catch (const UserError& error) {
    throw Refusal(Status::kFailure, error.what());
  }
  return entries;
}

Json Favourites::list() const {
  const std::scoped_lock lock(mutex_);
  return read();
}

Json Favourites::add(const std::string& latent, const Json& line) {
  const std::scoped_lock lock(mutex_);
  Json entries = read();
  if (entry_of(entries, latent) != entries.end()) return entries;
  if (std::ssize(entries) >= kMost) {
    throw Refusal(Status::kConflict, concat("there are ", kMost, " favourites. Remove some, or use another --outdir."));
  }
  entries.push_back({{"latent", latent}, {"line", line}});
  return write(entries);
}

Json Favourites::remove(const std::string& latent) {
  const std::scoped_lock lock(mutex_);
  Json entries = read();
  const auto found = entry_of(entries, latent);
  if (found == entries.end()) return entries;
  entries.erase(found);
  return write(entries);
}

Json Favourites::move(const std::string& latent, int64_t place) {
  const std::scoped_lock lock(mutex_);
  Json entries = read();
  const auto found = entry_of(entries, latent);
  if (found == entries.end()) throw Refusal(Status::kNotFound, "that picture is not among the favourites.");
  Json entry = std::move(*found);
  entries.erase(found);
  entries.insert(entries.begin() + std::min<int64_t>(place, std::ssize(entries)), std::move(entry));
  return write(entries);
}

}  // namespace gan::explore
