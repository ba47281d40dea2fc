// The models that can be downloaded.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "hub/url.h"

namespace gan::hub {

struct Entry {
  std::string name;  ///< what the user types, and its folder in the cache
  std::string file;  ///< its name on a mirror, and where it may be put in the cache
  Url url;
  bool official = false;  ///< in the catalogue. Any other has none of what follows
  std::string family{}, licence{};
  std::optional<int64_t> bytes{};
  std::string sha256{};  ///< empty if it is not known

  /// What messages call it.
  std::string title() const { return official ? name : url.shown(); }
};

/// The official models, from configs/catalogue/.
const std::vector<Entry>& catalogue();

/// The entry for a name of the catalogue, with or without its file's extension, or for any address. Throws a
/// UsageError for an address that is neither http nor https.
std::optional<Entry> find_entry(const std::string& text);

/// What to tell someone whose `text` is not in the catalogue: the names that start with it, or how to list them all.
std::string suggest_names(const std::string& text);

}  // namespace gan::hub
