// The record in each output file of how it was made. docs/formats.md lists the keys.
#pragma once

#include <nlohmann/json.hpp>

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "media/video_codec.h"
#include "weights/model.h"

namespace gan::jobs {

using Provenance = nlohmann::ordered_json;

/// The key under which a restored file has the digest of its photo or video.
inline constexpr const char* kInputDigest = "input_digest";

/// A file that was saved before its job was done has this key, so that --resume does not take it for done.
inline constexpr const char* kIncomplete = "incomplete";

inline constexpr size_t kDigestDigits = 16;

/// The first kDigestDigits digits of a SHA-256.
std::string digest_of(std::string_view bytes);
std::string digest_of(std::span<const float> values);
std::string digest_of_file(const std::filesystem::path& path);

/// A digest of networks' tensors, which is the same from whichever files they came.
std::string digest_of(std::span<const weights::FixedModel> networks);

/// The digest of a file of weights. A converted model names the checkpoint that it came from, so converting one changes
/// no record.
std::string digest_of_weights(const std::filesystem::path& path);

/// Returns a list's text, or its digest if it is too long for a record.
std::string shortened(std::string list);

/// The name, the hash and the architecture of a model, with which the record of each of its pictures starts. This may
/// have to read the whole checkpoint, and throws a UserError if that has changed since it was opened.
Provenance provenance_of(const weights::GeneratorModel& model);

/// Adds what is not the default of a video in that format.
void record_codec(const media::VideoCodec& given, media::VideoFormat format, Provenance& record);

/// The record as a file holds it: one line of ASCII.
std::string to_text(const Provenance& provenance);

struct FoundProvenance {
  Provenance provenance;
  bool file_is_whole = true;
};

/// Returns nullopt unless gan-generate made the file and gave it a record.
std::optional<FoundProvenance> read_provenance(const std::filesystem::path& path);

/// Whether two records describe the same result. The names of models and inputs do not count, only their contents.
bool same_settings(Provenance first, Provenance second);

}  // namespace gan::jobs
