#pragma once

#include <filesystem>
#include <functional>
#include <optional>

#include "checkpoint/npy.h"
#include "checkpoint/zip_file.h"
#include "media/picture.h"

namespace gan::metrics {

/// A data set: a folder of pictures, a zip of them, or an .npz with pictures, with their statistics, or with both.
/// Failures are UserErrors that name the file, and in a zip the member too.
class PictureSet {
 public:
  /// Lists the pictures, sorted by their paths, and reads none.
  explicit PictureSet(std::filesystem::path path);

  const std::filesystem::path& path() const { return path_; }
  int64_t size() const { return array_ ? array_->header.layout.shape[0] : std::ssize(names_); }

  /// The pictures' paths within the set, unless it is an .npz.
  const std::vector<std::string>& names() const { return names_; }

  /// A digest of the pictures' contents, in order. A zip has their checksums at hand, and a folder's files are read.
  const std::string& digest(int threads);

  /// Gives `use` the first `count` pictures in order, as 8-bit RGB. So many threads decode a few pictures ahead.
  void read(int64_t count, int threads, const std::function<void(media::Picture)>& use);

  /// The path within the set of its dataset.json, if it has one.
  std::optional<std::string> labels_name() const;

  /// The bytes of a file within the set.
  std::string bytes_of(const std::string& name);

  /// Whether it is an .npz with an array of that name.
  bool has_array(const std::string& name) const { return members_.contains(name + ".npy"); }

  /// What messages call a file within the set.
  std::string title_of(const std::string& name) const;

 private:
  void list_folder();
  void list_zip();
  void find_array();
  void read_array(int64_t count, const std::function<void(media::Picture)>& use);

  std::filesystem::path path_;
  std::vector<std::string> names_, label_files_;
  std::optional<checkpoint::ZipFile> zip_;
  std::map<std::string_view, const checkpoint::ZipFile::Member*> members_;
  std::optional<checkpoint::NpyStart> array_;
  std::string array_name_, digest_;
};

}  // namespace gan::metrics
