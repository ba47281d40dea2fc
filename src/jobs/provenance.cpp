#include "jobs/provenance.h"

#include "checkpoint/content_error.h"
#include "checkpoint/json.h"
#include "media/embedded_provenance.h"
#include "weights/model_folder.h"
#include "weights/model_json.h"
#include "weights/sha256.h"
#include "weights_convert/convert.h"

namespace gan::jobs {
namespace {

namespace fs = std::filesystem;

/// The SHA-256 of the checkpoint or, for a model that has none, of its tensors.
std::string hash_of(const weights::Source& source, const fs::path& origin, const checkpoint::Arrays& tensors) {
  if (!source.sha256.empty()) return source.sha256;
  std::error_code ignored;
  const fs::path file = fs::is_directory(origin, ignored) ? origin / weights::kTensorsName : origin;
  if (source.version && fs::is_regular_file(file, ignored)) return weights::sha256_of_file(file, *source.version);
  std::string digests;
  for (const auto& [name, tensor] : tensors) digests += name + digest_of(tensor.values());
  return weights::sha256_of(digests);
}

}  // namespace

std::string digest_of(std::string_view bytes) { return weights::sha256_of(bytes).substr(0, kDigestDigits); }

std::string digest_of(std::span<const float> values) {
  return digest_of({reinterpret_cast<const char*>(values.data()), values.size_bytes()});
}

std::string digest_of_file(const fs::path& path) { return weights::sha256_of_file(path).substr(0, kDigestDigits); }

std::string digest_of(std::span<const weights::FixedModel> networks) {
  std::string checksums;
  for (const weights::FixedModel& network : networks) checksums += checkpoint::checksum_of("", network.tensors);
  return digest_of(checksums);
}

std::string digest_of_weights(const fs::path& path) {
  const fs::path file = convert::tensors_file(path);
  std::optional<weights::AnyModel> converted = weights::read_description(file);
  if (converted && !source_of(*converted).sha256.empty()) return source_of(*converted).sha256.substr(0, kDigestDigits);
  return digest_of_file(file);
}

std::string shortened(std::string list) {
  constexpr size_t kLongest = 1024;
  return list.size() <= kLongest ? std::move(list) : digest_of(list);
}

Provenance provenance_of(const weights::GeneratorModel& model) {
  const auto describe = [](const auto& kind) -> Provenance {
    const fs::path origin = kind.origin;
    return {{"model", kind.source.name.empty() ? origin.filename().string() : kind.source.name},
            {"sha256", hash_of(kind.source, origin, kind.tensors)},
            {"architecture", digest_of(weights::model_json(kind).at("architecture").dump())}};
  };
  return std::visit(describe, model);
}

void record_codec(const media::VideoCodec& given, media::VideoFormat format, Provenance& record) {
  const media::VideoCodec codec = given.without_defaults(format);
  if (!codec.name.empty()) record["codec"] = codec.name;
  if (codec.crf) record["crf"] = *codec.crf;
  if (!codec.preset.empty()) record["preset"] = codec.preset;
}

std::string to_text(const Provenance& provenance) {
  return provenance.dump(-1, ' ', /*ensure_ascii=*/true, Provenance::error_handler_t::replace);
}

std::optional<FoundProvenance> read_provenance(const fs::path& path) {
  const std::optional<media::EmbeddedProvenance> embedded = media::read_embedded_provenance(path);
  try {
    if (!embedded || !checkpoint::parse_json(embedded->text).is_object()) return std::nullopt;
    return FoundProvenance{Provenance::parse(embedded->text), embedded->file_is_whole};
  } catch (const checkpoint::ContentError&) {
    return std::nullopt;
  }
}

bool same_settings(Provenance first, Provenance second) {
  for (const char* name :
       {"model", "projected_w", "z", "mix_w", "direction", "input", "mask", "start", "upscaler", "audio"}) {
    first.erase(name);
    second.erase(name);
  }
  return first == second;
}

}  // namespace gan::jobs
