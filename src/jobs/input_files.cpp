#include "jobs/input_files.h"

#include <algorithm>
#include <map>
#include <system_error>

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "media/file_kind.h"

namespace gan::jobs {
namespace {

namespace fs = std::filesystem;

/// Walks a folder. Hidden files and links to folders are not followed.
class Walk {
 public:
  explicit Walk(const InputOptions& options) : options_(options) { enter(""); }

  std::vector<Input> pictures;
  std::vector<fs::path> others;

 private:
  void enter(const fs::path& relative) {
    const fs::path folder = options_.path / relative;
    std::error_code error;
    for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
      if (!entry->path().filename().string().starts_with('.')) visit(*entry, relative);
    }
    if (!error) return;
    if (relative.empty()) {
      throw UserError(concat(folder.string(), ": cannot list it: ", error.message(), ". Check the permissions."));
    }
    pictures.push_back({folder, relative});  // It then fails as an input, with the cause, and the others go on.
  }

  void visit(const fs::directory_entry& entry, const fs::path& relative) {
    const fs::path& path = entry.path();
    std::error_code ignored;
    if (!entry.is_directory(ignored)) {
      if (media::kind_by_name(path) == media::FileKind::kPicture) {
        pictures.push_back({path, relative / path.stem()});
      } else {
        others.push_back(path);
      }
      return;
    }
    if (!options_.recursive) return;
    const auto is_this = [&](const fs::path& folder) { return fs::equivalent(folder, path, ignored); };
    if (entry.is_symlink(ignored) || std::ranges::any_of(options_.result_folders, is_this)) {
      log::info(
          concat(path.string(), ": left out, since it is ", entry.is_symlink(ignored) ? "a link." : "for results."));
    } else {
      enter(relative / path.filename());
    }
  }

  const InputOptions& options_;
};

void name_what_is_left_out(std::vector<fs::path> files, std::string_view video_cure) {
  constexpr size_t kMostNamed = 5;
  std::ranges::sort(files);
  std::vector<std::string> names;
  for (const fs::path& file : files) {
    if (media::kind_by_name(file) == media::FileKind::kVideo) {
      log::warning(concat(file.string(), ": left out, since it is a video.", video_cure));
    } else {
      names.push_back(file.string());
    }
  }
  if (names.empty()) return;
  const size_t count = names.size();
  for (size_t i = kMostNamed; i < count; ++i) log::debug(concat(names[i], ": left out."));
  names.resize(std::min(count, kMostNamed));
  log::info(concat("Left out, as not named like pictures: ", join(names, ", "),
                   count > kMostNamed ? concat(" and ", count - kMostNamed, " more, which --verbose names") : "", "."));
}

/// Inputs that share a name keep their extensions in it. That may make a name that a third one has, as a.jpg does
/// beside a.png and a.jpg.png, so it goes on until nothing changes.
void make_names_unique(std::vector<Input>& inputs) {
  for (bool changed = true; changed;) {
    std::map<std::string, int> uses;  // Some file systems do not tell the cases apart.
    for (const Input& input : inputs) ++uses[lowercase(input.name)];
    changed = false;
    for (Input& input : inputs) {
      if (uses[lowercase(input.name)] == 1 || input.name.filename() == input.file.filename()) continue;
      input.name.replace_filename(input.file.filename());
      changed = true;
    }
  }
}

}  // namespace

std::vector<Input> list_pictures(const InputOptions& options) {
  std::error_code error;
  const fs::file_status status = fs::status(options.path, error);
  if (error)
    throw UserError(
        concat(options.path.string(), ": ", error.message(), ". Name a picture or a folder with ", options.flag, "."));
  if (!fs::is_directory(status)) return {{options.path, options.path.stem()}};

  Walk walk(options);
  name_what_is_left_out(std::move(walk.others), options.video_cure);
  if (walk.pictures.empty()) {
    throw UserError(concat(options.path.string(), ": there is no picture in this folder. Name another with ",
                           options.flag, options.recursive ? "." : ", or add --recursive for its sub-folders."));
  }
  std::ranges::sort(walk.pictures, {}, &Input::file);
  make_names_unique(walk.pictures);
  return std::move(walk.pictures);
}

}  // namespace gan::jobs
