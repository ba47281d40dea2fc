#include "jobs/output_files.h"

#include "base/error.h"
#include "base/log.h"
#include "base/partial_file.h"
#include "base/system_calls.h"
#include "base/text.h"
#include "media/embedded_provenance.h"

namespace gan::jobs {
namespace {

namespace fs = std::filesystem;

/// Whether a regular file with at least one byte lies there.
bool holds_data(const fs::path& path) {
  std::error_code error;
  return fs::file_size(path, error) > 0 && !error;
}

bool is_from_another_input(const Provenance& found, const Provenance& wanted) {
  return found.contains(kInputDigest) && found[kInputDigest] != wanted.value(kInputDigest, Provenance());
}

fs::path free_backup_name(const fs::path& path) {
  for (int64_t number = 1;; ++number) {
    fs::path name = concat(path.string(), ".~", number, "~");
    if (std::error_code ignored; !fs::exists(fs::symlink_status(name, ignored))) return name;
  }
}

}  // namespace

OutputFiles::OutputFiles(const OutputOptions& options, Unrecorded unrecorded)
    : resume_(options.resume), overwrite_(options.overwrite), unrecorded_(unrecorded) {
  for (const fs::path& input : options.inputs) protect(input);
}

OutputFiles::~OutputFiles() {
  if (backups_ > 1) log::info(concat("Kept ", backups_, " files that were in the way, each as NAME.~N~."));
  if (replaced_ == 0) return;
  (resume_ ? log::warning : log::info)(concat("Replaced ", counted(replaced_, "file"),
                                              " made with other settings or another model: ", first_replaced_.string(),
                                              replaced_ > 1 ? " and others." : "."));
}

void OutputFiles::protect(const fs::path& input, const char* role) {
  if (input.empty()) return;
  const fs::path file = resolved(input);
  const std::optional<FileIdentity> identity = identify_file(file);
  const std::scoped_lock lock(mutex_);
  roles_.emplace(file, role);
  if (identity) identities_[*identity] = file;
}

void OutputFiles::check_not_input(const fs::path& path) const {
  const std::optional<FileIdentity> identity = identify_file(path);
  if (!identity) return;
  const fs::path file = resolved(path);
  const std::scoped_lock lock(mutex_);
  // An input that has been deleted may have passed its inode on to another file.
  const auto same = identities_.find(*identity);
  const auto input =
      roles_.find(same != identities_.end() && identify_file(same->second) == identity ? same->second : file);
  if (input == roles_.end()) return;
  throw UserError(concat(path.string(), ": this is ", input->second,
                         ", and is not replaced. Choose another place for the output."));
}

void OutputFiles::decide(Output& output, bool resumable) {
  if (!output.is_pending()) return;
  try {
    check_not_input(output.path);
    check_not_input(output.companion);
  } catch (const UserError& error) {
    output.error = error.what();
    return;
  }
  output.skipped = resumable && is_done(output.path, output.provenance) &&
                   (output.companion.empty() || is_done(output.companion, output.provenance));
}

bool OutputFiles::is_done(const fs::path& path, const Provenance& provenance) {
  if (std::error_code ignored; !resume_ || !fs::is_regular_file(path, ignored)) return false;
  const std::optional<FoundProvenance> found = read_provenance(path);
  if (found && found->file_is_whole) return same_settings(found->provenance, provenance);
  if (!found && unrecorded_ == Unrecorded::kSkipped && media::is_whole(path)) {
    std::call_once(unrecorded_noted_, [&] {
      log::info(path.string() + ": it has no record of its settings, so --resume takes it, and any others like it, " +
                "as done. To make them again, leave --resume out.");
    });
    return true;
  }
  if (found || !holds_data(path)) {
    std::call_once(cut_short_noted_,
                   [&] { log::warning(path.string() + ": it is cut short. --resume makes such files again."); });
  }
  return false;
}

void OutputFiles::write(const fs::path& path, const Provenance& provenance, std::string_view bytes) {
  PartialFile file(path);
  file.append(bytes);
  make_way(path, provenance);
  file.publish();
}

void OutputFiles::make_way(const fs::path& path, const Provenance& provenance) {
  make_way(path, provenance, read_provenance(path));
}

void OutputFiles::make_way(const fs::path& path, const Provenance& provenance,
                           const std::optional<FoundProvenance>& found) {
  check_not_input(path);
  if (!holds_data(path)) return;
  if (!found || is_from_another_input(found->provenance, provenance)) {
    keep(path, found ? "it was made from another input" : "it has no record of gan-generate's");
    return;
  }
  Provenance finished = provenance;
  finished.erase(kIncomplete);
  if (!found->provenance.contains(kIncomplete) && !same_settings(found->provenance, finished)) {
    const std::scoped_lock lock(mutex_);
    if (replaced_++ == 0) first_replaced_ = path;
  }
}

void OutputFiles::keep(const fs::path& path, const char* reason) {
  if (overwrite_ || !holds_data(path)) return;
  const fs::path backup = free_backup_name(path);
  std::error_code error;
  fs::rename(path, backup, error);
  if (error) fail_on_file(path, "move it out of the way", error.value());
  const std::string message =
      concat(path.string(), ": ", reason, ", so it is kept as ", backup.filename().string(), ".");
  const std::scoped_lock lock(mutex_);
  if (backups_++ == 0) {
    log::warning(message + " So is any other such file, unless you pass --overwrite.");
  } else {
    log::debug(message);
  }
}

}  // namespace gan::jobs
