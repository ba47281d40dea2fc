#include "pipelines/metrics/picture_set.h"

#include <libdeflate.h>

#include <algorithm>
#include <deque>
#include <future>

#include "base/interrupt.h"
#include "base/log.h"
#include "base/worker_pool.h"
#include "jobs/provenance.h"
#include "media/file_kind.h"
#include "media/read_picture.h"

namespace gan::metrics {
namespace {

namespace fs = std::filesystem;
using checkpoint::naming_file;

constexpr std::string_view kLabelsFile = "dataset.json";

/// Hidden files are left out, and so is what macOS adds to a zip.
bool is_hidden(const fs::path& name) {
  return std::ranges::any_of(
      name, [](const fs::path& part) { return (part.native().starts_with('.') && part != ".") || part == "__MACOSX"; });
}

/// Gives `use` the result of `make` for each number below `count` in order, while threads make a few ahead.
template <typename Make, typename Use>
void in_order(int64_t count, int threads, const Make& make, const Use& use) {
  using Task = std::packaged_task<decltype(make(0))()>;
  const int64_t ahead = int64_t{2} * threads;
  WorkerPool pool(threads, ahead);
  std::deque<decltype(Task().get_future())> results;
  for (int64_t next = 0; next < count || !results.empty(); results.pop_front()) {
    for (; next < count && std::ssize(results) < ahead; ++next) {
      const auto task = std::make_shared<Task>([&make, next] { return make(next); });
      results.push_back(task->get_future());
      pool.post([task] { (*task)(); });
    }
    check_not_interrupted();
    use(results.front().get());
  }
}

}  // namespace

PictureSet::PictureSet(fs::path path) : path_(std::move(path)) {
  std::error_code ignored;
  fs::is_directory(path_, ignored) ? list_folder() : list_zip();
  std::erase_if(names_, is_hidden);
  std::ranges::copy_if(names_, std::back_inserter(label_files_),
                       [](const fs::path& name) { return name.filename() == kLabelsFile; });
  std::erase_if(names_, [](const std::string& name) { return media::kind_by_name(name) != media::FileKind::kPicture; });
  std::ranges::sort(names_);
  if (names_.empty() && zip_) find_array();
  if (size() == 0 && !(has_array("mu") && has_array("sigma"))) {
    throw UserError(concat(path_.string(), ": it holds no pictures. Name a folder or a zip of pictures, or an .npz ",
                           "with pictures as arr_0, or with mu and sigma."));
  }
}

void PictureSet::list_folder() {
  std::error_code error;
  fs::path last = path_;
  for (fs::recursive_directory_iterator entry(path_, error), end; !error && entry != end; entry.increment(error)) {
    last = entry->path();
    if (std::error_code ignored; !entry->is_directory(ignored)) {
      names_.push_back(last.lexically_relative(path_));
    } else if (is_hidden(last.filename())) {
      entry.disable_recursion_pending();
    } else if (entry->is_symlink(ignored)) {
      log::warning(last.string() + ": left out, since it is a link to a folder. Link to its pictures instead.");
    }
  }
  if (error) throw UserError(concat(last.string(), ": cannot list it: ", error.message(), ". Check the permissions."));
}

void PictureSet::list_zip() {
  if (!read_mapped(path_, [](const Bytes& file) { return file.view.starts_with("PK"); })) {
    throw UserError(path_.string() + ": this is neither a folder, a zip nor an .npz. Unpack it, and name its folder.");
  }
  naming_file(path_.string(), [&] { zip_.emplace(path_); });
  for (const checkpoint::ZipFile::Member& member : zip_->members()) {
    if (members_.insert_or_assign(member.name, &member).second) names_.push_back(member.name);
  }
}

void PictureSet::find_array() {
  constexpr uint64_t kLongestHeader = 1 << 16;
  array_name_ = members_.size() == 1 ? members_.begin()->first : "arr_0.npy";
  if (!array_name_.ends_with(".npy") || !members_.contains(array_name_)) return;
  naming_file(title_of(array_name_), [&] {
    const checkpoint::ZipFile::Member& member = *members_.at(array_name_);
    std::string start(std::min(member.size, kLongestHeader), '\0');
    zip_->stream(member, [&](const auto& take) { take(start.data(), start.size()); });
    auto& [type, big_endian, layout] = array_.emplace(checkpoint::parse_npy_start(start)).header;
    const std::vector<int64_t>& shape = layout.shape;
    const bool are_pictures = type == checkpoint::ElementType::kU8 &&
                              (shape.size() == 3 || (shape.size() == 4 && shape[3] <= 4)) &&
                              std::ranges::min(shape) > 0 && layout.strides.back() == 1;
    if (!are_pictures || shape[1] > media::kMaxPixels / shape[2]) {
      throw checkpoint::ContentError(
          "these are no pictures, with their shape ", checkpoint::list_text(shape),
          ". Save them as uint8 [N, height, width, channels], in C order. Saved features are not read.");
    }
    if (std::cmp_greater(checkpoint::byte_count(shape, type), member.size - array_->offset)) {
      throw checkpoint::cut_short("it holds fewer pictures than its header promises");
    }
  });
}

std::string PictureSet::title_of(const std::string& name) const {
  return zip_ ? concat(path_.string(), ": ", name) : (path_ / name).string();
}

std::optional<std::string> PictureSet::labels_name() const {
  // A zip that was made of a folder has everything one level down.
  const auto covers_all = [&](const std::string& file) {
    const std::string_view folder = std::string_view(file).substr(0, file.size() - kLabelsFile.size());
    return std::ranges::all_of(names_, [&](const std::string& name) { return name.starts_with(folder); });
  };
  const auto found = std::ranges::find_if(label_files_, covers_all);
  return found == label_files_.end() ? std::nullopt : std::optional(*found);
}

std::string PictureSet::bytes_of(const std::string& name) {
  if (!zip_) return read_mapped(path_ / name, [](const Bytes& file) { return std::string(file.view); });
  return naming_file(title_of(name), [&] { return zip_->read(*members_.at(name)); });
}

const std::string& PictureSet::digest(int threads) {
  if (!digest_.empty()) return digest_;
  const auto checksum_of = [&](const std::string& name) {
    if (zip_) return concat(members_.at(name)->size, ":", members_.at(name)->crc, " ");
    return read_mapped(path_ / name, [](const Bytes& file) {
      return concat(file.view.size(), ":", libdeflate_crc32(0, file.view.data(), file.view.size()), " ");
    });
  };
  std::string checksums;
  for (const std::string& array : {array_name_, std::string("mu.npy"), std::string("sigma.npy")}) {
    if (members_.contains(array)) checksums += checksum_of(array);
  }
  in_order(
      std::ssize(names_), threads, [&](int64_t index) { return checksum_of(names_[index]); },
      [&](const std::string& checksum) { checksums += checksum; });
  return digest_ = jobs::digest_of(checksums);
}

void PictureSet::read(int64_t count, int threads, const std::function<void(media::Picture)>& use) {
  if (array_) {
    read_array(count, use);
    return;
  }
  const auto decode = [&](int64_t index) {
    const std::string& name = names_[index];
    return media::in_channels(
        zip_ ? media::decode_picture(bytes_of(name), title_of(name)) : media::read_picture(path_ / name), 3);
  };
  in_order(count, threads, decode, use);
}

void PictureSet::read_array(int64_t count, const std::function<void(media::Picture)>& use) {
  const std::vector<int64_t>& shape = array_->header.layout.shape;
  const auto take_pictures = [&](const checkpoint::ZipFile::Reader& take) {
    take(std::string(array_->offset, '\0').data(), array_->offset);
    for (int64_t i = 0; i < count; ++i) {
      check_not_interrupted();
      media::Picture picture{static_cast<int>(shape[2]),
                             static_cast<int>(shape[1]),
                             static_cast<int>(shape.size() == 4 ? shape[3] : 1),
                             8,
                             {}};
      picture.samples.resize(picture.pixel_count() * picture.channels);
      take(picture.samples.data(), picture.samples.size());
      use(media::in_channels(std::move(picture), 3));
    }
  };
  naming_file(title_of(array_name_), [&] { zip_->stream(*members_.at(array_name_), take_pictures); });
}

}  // namespace gan::metrics
