#include "pipelines/restore/inputs.h"

#include <algorithm>
#include <map>
#include <system_error>

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "media/file_kind.h"
#include "pipelines/restore/result_files.h"

namespace gan::restore {
namespace {

namespace fs = std::filesystem;

/// Walks a folder. Hidden files and links to folders are not followed.
class Walk {
 public:
  explicit Walk(const Job& job) : job_(job), result_folders_(result_folders(job)) { enter(""); }

  std::vector<Input> pictures;
  std::vector<fs::path> others;

 private:
  void enter(const fs::path& relative) {
    const fs::path folder = job_.input / relative;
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
    if (!job_.recursive) return;
    const auto is_this = [&](const fs::path& folder) { return fs::equivalent(folder, path, ignored); };
    if (entry.is_symlink(ignored) || std::ranges::any_of(result_folders_, is_this)) {
      log::info(
          concat(path.string(), ": left out, since it is ", entry.is_symlink(ignored) ? "a link." : "for results."));
    } else {
      enter(relative / path.filename());
    }
  }

  const Job& job_;
  std::vector<fs::path> result_folders_;
};

void name_what_is_left_out(std::vector<fs::path> files) {
  constexpr size_t kMostNamed = 5;
  std::ranges::sort(files);
  std::vector<std::string> names;
  for (const fs::path& file : files) {
    if (media::kind_by_name(file) == media::FileKind::kVideo) {
      log::warning(concat(file.string(), ": left out, since it is a video. Give it to -i on its own."));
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

bool is_video(const Job& job) {
  std::error_code ignored;
  return media::kind_by_name(job.input) == media::FileKind::kVideo && !fs::is_directory(job.input, ignored);
}

std::vector<Input> list_inputs(const Job& job) {
  std::error_code error;
  const fs::file_status status = fs::status(job.input, error);
  if (error)
    throw UserError(concat(job.input.string(), ": ", error.message(), ". Name a picture or a folder with -i."));
  if (!fs::is_directory(status)) return {{job.input, job.input.stem()}};

  Walk walk(job);
  name_what_is_left_out(std::move(walk.others));
  if (walk.pictures.empty()) {
    throw UserError(concat(job.input.string(), ": there is no picture in this folder. Name another with -i",
                           job.recursive ? "." : ", or add --recursive for its sub-folders."));
  }
  std::ranges::sort(walk.pictures, {}, &Input::file);
  make_names_unique(walk.pictures);
  return std::move(walk.pictures);
}

}  // namespace gan::restore
