// The files of a job: what they are called, which must be left alone, and which an earlier run has made.
#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>

#include "pipelines/generate/job.h"
#include "pipelines/generate/record.h"

namespace gan::pipelines {

/// A picture that is to be saved.
struct Order {
  PictureKey key;
  std::filesystem::path output;
  std::optional<media::Format> format;  ///< nothing for the .npz of all the pictures
  std::filesystem::path latents;        ///< empty if they are not saved
  Record record;

  PictureResult result(std::string error = "") const { return {key, output, latents, false, std::move(error)}; }
};

/// An object serves one thread at a time.
class Destinations {
 public:
  /// `whole` is the record of all the job's pictures, or null if they are not known beforehand.
  Destinations(const Job& job, const Recorder& recorder, Record whole);

  /// For `stem` in the output folder.
  Order order(const PictureKey& key, const std::string& stem, Record record) const;
  /// For a path that the user chose. Its extension gives the format, or a UserError.
  Order order_at(const PictureKey& key, const std::filesystem::path& output, Record record) const;
  Order sheet_order(const Grid& grid) const;

  /// The record of the .npz of all the pictures.
  Record archive_record() const;

  void protect(const std::vector<std::filesystem::path>& inputs);
  /// Throws a UserError if writing `output` would replace an input.
  void check_not_input(const std::filesystem::path& output) const;

  /// What to report in place of making it: that --resume skips it, or that it would replace an input.
  std::optional<PictureResult> settled(const Order& order);

 private:
  bool is_done(const std::filesystem::path& file, const Record& record);

  Delivery delivery_;
  const Recorder& recorder_;
  Record whole_;
  std::filesystem::path model_;
  std::set<std::filesystem::path> inputs_;
  std::optional<bool> archive_done_;
  bool warned_ = false;
};

/// The one spelling of a path whose folders exist.
std::filesystem::path resolved(const std::filesystem::path& path);

}  // namespace gan::pipelines
