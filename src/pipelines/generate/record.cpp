#include "pipelines/generate/record.h"

#include "checkpoint/content_error.h"
#include "checkpoint/json.h"
#include "media/note.h"
#include "weights/model_folder.h"
#include "weights/model_json.h"
#include "weights/sha256.h"

namespace gan::pipelines {
namespace {

namespace fs = std::filesystem;

/// Of the checkpoint or, for a model that has none, of its tensors.
std::string hash_of(const weights::Source& source, const fs::path& origin, const checkpoint::Arrays& tensors) {
  if (!source.sha256.empty()) return source.sha256;
  std::error_code ignored;
  const fs::path file = fs::is_directory(origin, ignored) ? origin / weights::kTensorsName : origin;
  if (fs::is_regular_file(file, ignored)) return weights::sha256_of_file(file);
  std::string digests;
  for (const auto& [name, tensor] : tensors) digests += name + digest_of(tensor.values());
  return weights::sha256_of(digests);
}

Record identify(weights::AnyModel model) {
  const weights::Source& source = source_of(model);
  const fs::path origin = origin_of(model);
  return {{"model", source.name.empty() ? origin.filename().string() : source.name},
          {"sha256", std::visit([&](const auto& kind) { return hash_of(source, origin, kind.tensors); }, model)},
          {"architecture", digest_of(weights::model_json(model).at("architecture").dump())}};
}

}  // namespace

std::string digest_of(std::string_view bytes) { return weights::sha256_of(bytes).substr(0, 16); }

std::string digest_of(std::span<const float> values) {
  return digest_of({reinterpret_cast<const char*>(values.data()), values.size_bytes()});
}

std::string shortened(std::string list) {
  constexpr size_t kLongest = 1024;
  return list.size() <= kLongest ? std::move(list) : digest_of(list);
}

std::optional<Record> read_record(const fs::path& path) {
  const std::optional<std::string> note = media::read_note(path);
  try {
    if (note && checkpoint::parse_json(*note).is_object()) return Record::parse(*note);
    return std::nullopt;
  } catch (const checkpoint::ContentError&) {
    return std::nullopt;
  }
}

Recorder::Recorder(const weights::GeneratorModel& model)
    : model_(std::async(identify, std::visit([](const auto& kind) { return weights::AnyModel(kind); }, model))) {}

Record Recorder::whole(const Record& picture) const {
  Record record = std::shared_future(model_).get();
  if (picture.is_object()) record.update(picture);
  return record;
}

std::string Recorder::note(const Record& picture) const {
  return whole(picture).dump(-1, ' ', /*ensure_ascii=*/true, Record::error_handler_t::replace);
}

bool Recorder::matches(Record found, const Record& picture) const {
  Record wanted = whole(picture);
  for (const char* name : {"model", "projected_w", "z", "direction"}) {
    found.erase(name);
    wanted.erase(name);
  }
  return picture.is_object() && found == wanted;
}

}  // namespace gan::pipelines
