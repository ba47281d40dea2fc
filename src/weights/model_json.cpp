#include "weights/model_json.h"

#include <algorithm>
#include <set>
#include <type_traits>
#include <utility>

#include "checkpoint/content_error.h"
#include "checkpoint/json.h"
#include "weights/checks.h"
#include "weights/model_fields.h"

namespace gan::weights {
namespace {

using checkpoint::ContentError;
using checkpoint::excerpt;
using nlohmann::json;
using nlohmann::ordered_json;

constexpr std::string_view kStyleGan2 = "stylegan2";
constexpr std::string_view kStyleGan3 = "stylegan3";

class Writer {
 public:
  static ordered_json write(Connections connections) { return connections_name(connections); }

  static ordered_json write(MapSize size) {
    return size.is_square() ? ordered_json(size.width) : ordered_json::array({size.width, size.height});
  }

  template <typename Value>
  static ordered_json write(const Value& value) {
    if constexpr (std::is_constructible_v<ordered_json, Value>) {
      return value;
    } else {
      ordered_json object;
      auto field = [&](const char* key, const auto& member) { object[key] = write(member); };
      fields(value, field);
      return object;
    }
  }

  template <typename Value>
  static ordered_json write(const std::optional<Value>& value) {
    return value ? write(*value) : ordered_json();
  }

  template <typename Value>
  static ordered_json write(const std::vector<Value>& values) {
    ordered_json list = ordered_json::array();
    for (const Value& value : values) list.push_back(write(value));
    return list;
  }
};

/// One place in the JSON, with the path by which messages name it.
class Reader {
 public:
  Reader(const json& node, std::string path) : node_(&node), path_(std::move(path)) {}

  Reader operator[](const std::string& key) const {
    if (!node_->contains(key)) throw ContentError(path_to(key), " is missing. ", kConvertAgain);
    return {node_->at(key), path_to(key)};
  }

  void refuse_other_keys(const std::set<std::string>& known) const {
    for (const auto& [key, value] : node_->items()) {
      if (!known.contains(key)) throw ContentError("the key ", excerpt(path_to(key)), " is not known. Remove it.");
    }
  }

  void read(bool& value) const { value = expect(node_->is_boolean(), "true or false").get<bool>(); }
  void read(int64_t& value) const { value = expect(node_->is_number_integer(), "a whole number").get<int64_t>(); }
  void read(double& value) const { value = expect(node_->is_number(), "a number").get<double>(); }
  void read(std::string& value) const { value = expect(node_->is_string(), "text").get<std::string>(); }

  void read(Connections& value) const {
    for (const Connections candidate : {Connections::kSkip, Connections::kResnet, Connections::kOrig}) {
      value = candidate;
      if (*node_ == connections_name(candidate)) return;
    }
    expect(false, "skip, resnet or orig");
  }

  void read(MapSize& size) const {
    std::array<int64_t, 2> sides{};
    if (node_->is_array()) {
      read(sides);
    } else {
      for (int64_t& side : sides) read(side);
    }
    size = {sides[0], sides[1]};
  }

  template <size_t kCount>
  void read(std::array<int64_t, kCount>& values) const {
    expect(node_->is_array() && node_->size() == kCount, concat("a list of ", kCount, " numbers"));
    read_items(values);
  }

  template <typename Value>
  void read(std::vector<Value>& values) const {
    expect(node_->is_array() && node_->size() <= kMaxLayers, concat("a list of at most ", kMaxLayers));
    values.resize(node_->size());
    read_items(values);
  }

  template <typename Value>
  void read(std::optional<Value>& value) const {
    if (!node_->is_null()) read(value.emplace());
  }

  template <typename Record>
  void read(Record& record) const {
    expect(node_->is_object(), "an object");
    std::set<std::string> known;
    auto field = [&](const char* key, auto& member) {
      (*this)[key].read(member);
      known.insert(key);
    };
    fields(record, field);
    refuse_other_keys(known);
  }

 private:
  std::string path_to(const std::string& key) const { return path_.empty() ? key : path_ + "." + key; }

  const json& expect(bool holds, std::string_view kind) const {
    if (!holds) throw ContentError(path_, " must be ", kind, ". ", kConvertAgain);
    return *node_;
  }

  void read_items(auto& values) const {
    for (size_t i = 0; i < values.size(); ++i) Reader(node_->at(i), concat(path_, "[", i, "]")).read(values[i]);
  }

  const json* node_;
  std::string path_;
};

void check_version(const Reader& root) {
  int64_t version = 0;
  root["format_version"].read(version);
  if (version > kFormatVersion) {
    throw ContentError("a newer gan-generate wrote this model: its format_version is ", version,
                       ", and this one reads ", kFormatVersion,
                       ". Update gan-generate, or convert the checkpoint again with this one.");
  }
  if (version != kFormatVersion) throw ContentError("there is no format_version ", version, ". ", kConvertAgain);
}

template <typename Generator>
Generator read_generator(const Reader& root) {
  Generator model;
  root["architecture"].read(model.architecture);
  check_architecture(model.architecture, kConvertAgain);
  return model;
}

FixedModel read_fixed_network(const Reader& root, const std::string& family) {
  if (std::ranges::count(kFixedNetworks, family, &FixedNetworkNames::family) == 0) {
    throw ContentError("the family ", excerpt(family), " is not supported by this version. Update gan-generate.");
  }
  FixedVariant variant;
  root["architecture"].read(variant);
  for (const FixedNetworkNames& names : kFixedNetworks) {
    if (names.family == family && names.variant == variant.name) return {"", names.network, {}};
  }
  throw ContentError(family, " has no variant ", excerpt(variant.name), ". ", kConvertAgain);
}

AnyModel read_family(const Reader& root) {
  std::string family;
  root["family"].read(family);
  if (family == kStyleGan3) return read_generator<StyleGan3Model>(root);
  if (family == kStyleGan2) return read_generator<StyleGan2Model>(root);
  return read_fixed_network(root, family);
}

/// Replaces invalid UTF-8: a file's name may be any bytes, but JSON must be UTF-8.
ordered_json with_valid_text(const ordered_json& value) {
  return ordered_json::parse(value.dump(-1, ' ', false, ordered_json::error_handler_t::replace));
}

ordered_json document(std::string_view family, const Source& source, const auto& architecture) {
  return {{"format_version", kFormatVersion},
          {"family", family},
          {"source", with_valid_text(Writer::write(source))},
          {"architecture", Writer::write(architecture)}};
}

}  // namespace

ordered_json model_json(const AnyModel& model) {
  if (const auto* generator = std::get_if<StyleGan3Model>(&model)) {
    return document(kStyleGan3, generator->source, generator->architecture);
  }
  if (const auto* generator = std::get_if<StyleGan2Model>(&model)) {
    return document(kStyleGan2, generator->source, generator->architecture);
  }
  const auto& fixed_model = std::get<FixedModel>(model);
  const FixedNetworkNames& names = names_of(fixed_model.architecture);
  return document(names.family, fixed_model.source, FixedVariant{std::string(names.variant)});
}

AnyModel parse_model_json(std::string_view text, const std::string& origin) {
  return checkpoint::naming_file(origin, [&] {
    const json parsed = checkpoint::parse_json(text);
    const Reader root(parsed, "");
    check_version(root);
    AnyModel model = read_family(root);
    origin_of(model) = origin;
    root["source"].read(source_of(model));
    root.refuse_other_keys({"format_version", "family", "source", "architecture"});
    return model;
  });
}

}  // namespace gan::weights
