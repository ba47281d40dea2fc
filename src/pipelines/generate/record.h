// What a rendered file says of how it was made. docs/formats.md lists the keys.
#pragma once

#include <nlohmann/json.hpp>

#include <filesystem>
#include <future>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "weights/model.h"

namespace gan::pipelines {

using Record = nlohmann::ordered_json;

/// The first 16 digits of a SHA-256.
std::string digest_of(std::string_view bytes);
std::string digest_of(std::span<const float> values);

/// A list as text, or its digest if it is too long for a record.
std::string shortened(std::string list);

/// Nothing unless gan-generate rendered the file, and it is whole.
std::optional<Record> read_record(const std::filesystem::path& path);

/// Puts a model's identity in front of its pictures' records. Any thread may use it.
class Recorder {
 public:
  /// A checkpoint whose hash is not known yet is hashed on another thread, while the network is built.
  explicit Recorder(const weights::GeneratorModel& model);

  std::string note(const Record& picture) const;
  /// Whether a file was made like this. The names of the model and the latents do not count, only their contents.
  bool matches(Record found, const Record& picture) const;

 private:
  Record whole(const Record& picture) const;

  std::shared_future<Record> model_;
};

}  // namespace gan::pipelines
