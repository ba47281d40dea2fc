#include "explore/known_files.h"

#include "base/log.h"
#include "base/partial_file.h"
#include "base/text.h"
#include "checkpoint/content_error.h"
#include "explore/http.h"
#include "pipelines/generate/latent_file.h"

namespace gan::explore {
namespace {

constexpr size_t kNameDigits = 10;

/// Whether the file is named as `name_for` names an .npz, and is no link to somewhere else.
bool is_saved_array(const std::filesystem::directory_entry& entry) {
  const std::string stem = entry.path().stem();
  const size_t dash = stem.find_last_not_of("0123456789abcdef");
  std::error_code ignored;
  return entry.path().extension() == ".npz" && dash != std::string::npos && stem[dash] == '-' &&
         stem.size() - dash - 1 == kNameDigits && is_regular_file(entry.symlink_status(ignored));
}

}  // namespace

KnownFiles::KnownFiles(const jobs::OutputOptions& options, jobs::Provenance model)
    : folder_(resolved(options.folder)), model_(std::move(model)), files_(options) {
  scan_folder();
}

void KnownFiles::scan_folder() const {
  std::error_code ignored;
  for (const std::filesystem::directory_entry& entry : std::filesystem::directory_iterator(folder_, ignored)) {
    if (is_saved_array(entry)) paths_.try_emplace(entry.path().filename(), entry.path());
  }
}

void KnownFiles::add_input(const std::string& name, const std::filesystem::path& path) {
  files_.protect(path);
  const std::scoped_lock lock(mutex_);
  paths_[name] = std::filesystem::absolute(path);
}

std::filesystem::path KnownFiles::path_of(const std::string& name) const {
  const std::scoped_lock lock(mutex_);
  if (!paths_.contains(name)) scan_folder();  // Another server may share the folder.
  if (const auto found = paths_.find(name); found != paths_.end()) return found->second;
  throw UserError(concat(checkpoint::excerpt(name), " is not the name of a file that this server has saved or was ",
                         "given, and it reads no other. Start it with the same --outdir and --direction as before."));
}

bool KnownFiles::has(const std::string& name) const {
  const std::scoped_lock lock(mutex_);
  return paths_.contains(name) && identify_file(paths_.at(name));
}

std::string KnownFiles::name_for(const std::string& stem, jobs::Provenance record, std::string_view extension) {
  record.erase("model");  // A checkpoint may be renamed.
  return concat(stem, "-", jobs::digest_of(jobs::to_text(record)).substr(0, kNameDigits), extension);
}

std::string KnownFiles::name_for_model(const std::string& stem, std::string_view extension) const {
  return name_for(stem, model_, extension);
}

void KnownFiles::save(const std::string& name, const jobs::Provenance& record, std::string_view bytes) {
  const std::filesystem::path path = folder_ / name;
  try {
    prepare_folder(folder_);
    files_.write(path, record, bytes);
  } catch (const UserError& error) {
    throw Refusal(Status::kFailure, error.what());
  }
  log::debug("Saved " + path.string());
  const std::scoped_lock lock(mutex_);
  paths_[name] = path;
}

std::string KnownFiles::save_latent(const std::string& stem, const jobs::Provenance& record, std::span<const float> ws,
                                    int64_t w_dim) {
  std::string name = name_for(stem, record, ".npz");
  // Other records hold the digest of its numbers, which must not change by a rounding.
  if (!has(name)) save(name, record, generate::encode_latent_file(ws, w_dim, {}, jobs::to_text(record)));
  return name;
}

}  // namespace gan::explore
