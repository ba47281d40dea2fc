#include "weights_convert/exported.h"

#include <nlohmann/json.hpp>

#include "checkpoint/checkpoint.h"
#include "checkpoint/json.h"
#include "weights/checks.h"
#include "weights/model_json.h"

namespace gan::convert {
namespace {

constexpr const char* kTargetKey = "to";
constexpr const char* kModelKey = "description";

nlohmann::json parse_record(std::string_view text) {
  nlohmann::json record = checkpoint::parse_json(text);
  if (!record.contains(kModelKey) || (record[kTargetKey] != kToRosinality && record[kTargetKey] != kToStateDict)) {
    throw checkpoint::ContentError("its ", checkpoint::kRecordMember, " is not one that this version writes. ",
                                   weights::kConvertAgain);
  }
  return record;
}

}  // namespace

nlohmann::ordered_json export_record(const weights::AnyModel& model, std::string_view target) {
  return {{kTargetKey, target}, {kModelKey, weights::model_json(model)}};
}

std::optional<nlohmann::ordered_json> read_export_record(const std::filesystem::path& path) {
  if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored)) return std::nullopt;
  try {
    return read_mapped(path, [](const Bytes& bytes) {
      const checkpoint::Checkpoint file(bytes);
      parse_record(file.record());
      return std::optional(nlohmann::ordered_json::parse(file.record()));
    });
  } catch (const UserError&) {
    return std::nullopt;
  }
}

weights::AnyModel read_exported(std::string_view record, const std::string& origin,
                                const std::function<weights::AnyModel(const Settings&)>& read) {
  const nlohmann::json parsed = parse_record(record);
  weights::AnyModel model = weights::parse_model_json(parsed[kModelKey].dump(), origin);
  Settings settings;
  if (const auto* generator = std::get_if<weights::StyleGan3Model>(&model)) {
    settings.lrelu_upsampling = generator->architecture.layers.front().down;
    settings.square = true;
  }
  const checkpoint::Arrays tensors = std::visit([](const auto& kind) { return kind.tensors; }, read(settings));
  const auto fill = [&](auto& kind) {
    weights::check_tensors(kind.architecture, tensors, weights::kConvertAgain);
    kind.tensors = tensors;
    kind.source = {};
    kind.source.exported_to = parsed[kTargetKey].get<std::string>();
  };
  std::visit(fill, model);
  return model;
}

}  // namespace gan::convert
