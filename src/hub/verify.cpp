#include "hub/verify.h"

#include <algorithm>

#include "base/log.h"
#include "base/mapped_file.h"
#include "checkpoint/identify.h"
#include "hub/error.h"
#include "weights/sha256.h"
#include "weights_convert/convert.h"

namespace gan::hub {
namespace {

/// Returns `read()`. A UserError becomes a DownloadError that does not name `file`, which is about to be removed.
template <typename Read>
auto blaming_the_download(const std::filesystem::path& file, const Read& read) {
  try {
    return read();
  } catch (const UserError& error) {
    const std::string prefix = file.string() + ": ";
    std::string_view message = error.what();
    if (message.starts_with(prefix)) message.remove_prefix(prefix.size());
    throw DownloadError("what the server sent was not kept: ", message);
  }
}

void check_pins(const Entry& entry, int64_t bytes, const std::string& sha256, const Settings& settings) {
  if (entry.bytes.value_or(bytes) == bytes && (entry.sha256.empty() || entry.sha256 == sha256)) return;
  if (std::ranges::count(split(settings.accepted_hashes, ','), sha256) > 0) {
    log::warning(concat(entry.name, ": this is not the catalogue's file, but GAN_GENERATE_ACCEPT_SHA256 accepts it."));
    return;
  }
  const auto describe = [](const std::string& hash, std::optional<int64_t> size) {
    return concat("SHA-256 ", hash.empty() ? "unknown" : hash, size ? concat(", ", *size, " bytes") : "");
  };
  throw DownloadError(
      "the download is not the file that the catalogue knows, and was not kept.", "\n  expected ",
      describe(entry.sha256, entry.bytes), "\n  received ", describe(sha256, bytes),
      "\nTry again. If the same file comes and you trust its source, set GAN_GENERATE_ACCEPT_SHA256=", sha256);
}

}  // namespace

weights::AnyModel open_as(const Entry& entry, const std::filesystem::path& path) {
  if (entry.trunk_only) return convert::open_fixed_model(path, weights::FixedNetwork::kVgg16Trunk);
  return convert::open_any_model(path);
}

weights::AnyModel open_verified(const std::filesystem::path& file, const Entry& entry, const Settings& settings) {
  const Bytes bytes = map_file(file);
  // The format is checked first, since "this is a saved web page" says more than two hashes do.
  blaming_the_download(file, [&] { return checkpoint::identify(bytes.view); });
  const std::string sha256 = weights::sha256_of_file(file);
  check_pins(entry, std::ssize(bytes.view), sha256, settings);

  weights::AnyModel model = blaming_the_download(file, [&] { return open_as(entry, file); });
  // A model that was converted before it was published names its own source.
  if (weights::Source& source = source_of(model); source.sha256.empty()) {
    source.name = entry.file;
    source.sha256 = sha256;
  }
  return model;
}

}  // namespace gan::hub
