// The models that can be downloaded.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "hub/url.h"

namespace gan::hub {

inline constexpr const char* kUpscalerFamily = "Real-ESRGAN";

struct Entry {
  std::string name;  ///< what the user types, and its folder in the cache
  std::string file;  ///< the file's name on a mirror, and in the cache if it is put there by hand
  Url url;
  bool official = false;  ///< whether it is in the catalogue; only then are the fields below set
  std::string family{}, licence{};
  std::optional<int64_t> bytes{};
  std::string sha256{};       ///< empty if it is not known
  bool trunk_only = false;    ///< it is VGG16's trunk: the first `bytes` of the file, which `sha256` is of
  std::string former_name{};  ///< the name under which release 0.1.0 cached this address, if that differs

  /// The model's name in messages.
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
