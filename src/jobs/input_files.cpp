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
      const media::FileKind kind = media::kind_by_name(path);
      const bool may_be_taken = kind == media::FileKind::kVideo && options_.takes_video;
      if (kind == media::FileKind::kPicture || (may_be_taken && options_.takes_video(path))) {
        pictures.push_back({path, relative / path.stem()});
      } else if (!may_be_taken) {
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

void name_what_is_left_out(std::vector<fs::path> files) {
  constexpr size_t kMostNamed = 5;
  std::ranges::sort(files);
  std::vector<std::string> names;
  for (const fs::path& file : files) {
    if (media::kind_by_name(file) == media::FileKind::kVideo) {
      log::warning(concat(file.string(), ": left out, since it is a video."));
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

/// An input whose name may have to grow.
struct Naming {
  Input* input;
  fs::path unused;  ///< the folders above its name's own that are not in its name yet

  explicit Naming(Input& named) : input(&named), unused(fs::absolute(named.file).lexically_normal().parent_path()) {
    for (fs::path below = named.name.parent_path(); !below.empty(); below = below.parent_path())
      unused = unused.parent_path();
  }

  bool add_extension() const {
    if (input->name.string().ends_with(input->file.filename().string())) return false;
    input->name += input->file.extension();
    return true;
  }

  bool add_folder() {
    if (!unused.has_filename()) return false;
    input->name.replace_filename(concat(unused.filename().string(), "_", input->name.filename().string()));
    unused = unused.parent_path();
    return true;
  }
};

}  // namespace

// A longer name may be one that a third input has, as a.jpg is beside a.png and a.jpg.png. So this goes on until
// nothing changes.
void keep_names_apart(std::vector<Input>& inputs) {
  std::vector<Naming> namings(inputs.begin(), inputs.end());
  for (bool changed = true; changed;) {
    // Some file systems do not tell the cases apart. A video's results never have a picture's extension.
    std::map<std::pair<std::string, bool>, std::vector<Naming*>> by_name;
    for (Naming& naming : namings) {
      const bool is_video = media::kind_by_name(naming.input->file) == media::FileKind::kVideo;
      by_name[{lowercase(naming.input->name), is_video}].push_back(&naming);
    }
    changed = false;
    for (const auto& [name, sharing] : by_name) {
      if (sharing.size() == 1) continue;
      const fs::path& first = sharing.front()->unused;
      const bool together = std::ranges::all_of(sharing, [&](const Naming* other) { return other->unused == first; });
      for (Naming* naming : sharing) changed |= together ? naming->add_extension() : naming->add_folder();
    }
  }
}

std::vector<Input> list_pictures(const InputOptions& options) {
  std::error_code error;
  const fs::file_status status = fs::status(options.path, error);
  if (error)
    throw UserError(
        concat(options.path.string(), ": ", error.message(), ". Name a picture or a folder with ", options.flag, "."));
  if (!fs::is_directory(status)) return {{options.path, options.path.stem()}};

  Walk walk(options);
  name_what_is_left_out(std::move(walk.others));
  if (walk.pictures.empty()) {
    throw UserError(concat(options.path.string(), ": there is no picture in this folder. Name another with ",
                           options.flag, options.recursive ? "." : ", or add --recursive for its sub-folders."));
  }
  std::ranges::sort(walk.pictures, {}, &Input::file);
  keep_names_apart(walk.pictures);
  return std::move(walk.pictures);
}

}  // namespace gan::jobs
