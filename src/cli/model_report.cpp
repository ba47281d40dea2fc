#include "cli/model_report.h"

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "pipelines/convert/targets.h"

namespace gan::cli {
namespace {

using weights::StyleGan2Architecture;
using weights::StyleGan3Architecture;

std::string clamp_text(std::optional<double> clamp) { return clamp ? concat(*clamp) : "none"; }

Table layer_table(const StyleGan3Architecture& architecture) {
  Table table = {{"Layer", "Channels", "Size", "Kernel", "Up", "Down", "Clamp"}};
  for (const weights::StyleGan3Layer& layer : architecture.layers) {
    table.push_back({layer.name, concat(layer.in_channels, " > ", layer.out_channels),
                     concat(layer.in_size, " > ", layer.out_size), concat(layer.kernel, "x", layer.kernel),
                     concat(layer.up), concat(layer.radial ? "radial " : "", layer.down),
                     clamp_text(layer.conv_clamp)});
  }
  return table;
}

Table layer_table(const StyleGan2Architecture& architecture) {
  Table table = {{"Layer", "Channels", "Size", "Noise", "Clamp"}};
  int64_t channels = architecture.blocks.front().channels;
  for (size_t index = 0; index < architecture.blocks.size(); ++index) {
    const weights::StyleGan2Block& block = architecture.blocks[index];
    const auto add = [&](const char* name, int64_t out_channels, bool noise, std::optional<double> clamp) {
      table.push_back({StyleGan2Architecture::block_name(index) + name, concat(channels, " > ", out_channels),
                       concat(architecture.const_width << index, "x", architecture.const_height << index),
                       noise ? "yes" : "no", clamp_text(clamp)});
    };
    if (block.conv0) add(".conv0", block.channels, block.conv0->noise, block.conv0->conv_clamp);
    channels = block.channels;
    add(".conv1", block.channels, block.conv1.noise, block.conv1.conv_clamp);
    if (block.torgb) add(".torgb", architecture.image_channels, false, block.torgb->conv_clamp);
  }
  return table;
}

Table::value_type own_setting(const StyleGan3Architecture& architecture) {
  return {"Output scale", concat(architecture.output_scale)};
}

Table::value_type own_setting(const StyleGan2Architecture& architecture) {
  return {"Connections", std::string(connections_name(architecture.connections))};
}

/// For a file that `convert --to` wrote, the call that builds the network which it loads into.
std::string constructor_of(const auto& model) {
  return checkpoint::naming_file(model.origin,
                                 [&] { return convert::export_for(model, model.source.exported_to).constructor; });
}

void add_size_and_source(Json& json, const auto& model) {
  json["parameters"] = weights::parameter_count(model);
  json["source"] = or_null(model.source.name);
  json["container"] = or_null(model.source.container);
  json["sha256"] = or_null(model.source.sha256);
  if (model.source.exported_to.empty()) return;
  json["to"] = model.source.exported_to;
  json["constructor"] = constructor_of(model);
}

void add_size_and_source(Table& table, const auto& model) {
  table.push_back({"Parameters", fixed(static_cast<double>(weights::parameter_count(model)) / 1e6, 2) + " million"});
  const weights::Source& source = model.source;
  if (!source.name.empty()) table.push_back({"Source", concat(source.name, " (", source.container, ")")});
  if (!source.sha256.empty()) table.push_back({"SHA-256", source.sha256});
  if (source.exported_to.empty()) return;
  table.push_back({"Written by", "gan-generate convert --to " + source.exported_to});
  table.push_back({"Loads into", constructor_of(model)});
}

Json json_of(const auto& generator) {
  const weights::Mapping& mapping = generator.architecture.mapping;
  const auto [width, height, channels] = picture_shape(generator);
  Json json = {{"network", generator.origin},
               {"family", family_name(generator)},
               {"resolution", width == height ? Json(width) : Json()},
               {"width", width},
               {"height", height},
               {"channels", channels},
               {"classes", mapping.c_dim},
               {"z_dim", mapping.z_dim},
               {"w_dim", mapping.w_dim},
               {"num_ws", generator.architecture.num_ws()}};
  add_size_and_source(json, generator);
  const Table layers = layer_table(generator.architecture);
  for (size_t row = 1; row < layers.size(); ++row) json["layers"].push_back(layers[row].front());
  return json;
}

std::string text_of(const auto& generator) {
  const weights::Mapping& mapping = generator.architecture.mapping;
  const auto [width, height, channels] = picture_shape(generator);
  Table table = {
      {"Model", generator.origin},
      {"Family", family_name(generator)},
      {"Pictures", concat(width, "x", height, "x", channels)},
      {"Classes", mapping.c_dim == 0 ? "none" : concat(mapping.c_dim, " (--class 0 to ", mapping.c_dim - 1, ")")},
      {"Latents", concat("z ", mapping.z_dim, ", w ", generator.architecture.num_ws(), "x", mapping.w_dim)},
      {"Mapping layers", concat(mapping.layers.size())},
      own_setting(generator.architecture),
  };
  add_size_and_source(table, generator);
  return format_table(table) + '\n' + format_table(layer_table(generator.architecture), 1);
}

Json json_of(const weights::FixedModel& model) {
  Json json = {{"network", model.origin}, {"family", family_name(model)}, {"file", names_of(model.architecture).file}};
  add_size_and_source(json, model);
  return json;
}

std::string text_of(const weights::FixedModel& model) {
  Table table = {{"Model", model.origin},
                 {"Family", family_name(model)},
                 {"In --weights-dir", std::string(names_of(model.architecture).file)}};
  add_size_and_source(table, model);
  return format_table(table);
}

}  // namespace

Json model_report_json(const weights::AnyModel& model) {
  return std::visit([](const auto& kind) { return json_of(kind); }, model);
}

std::string model_report_text(const weights::AnyModel& model) {
  return std::visit([](const auto& kind) { return text_of(kind); }, model);
}

Json or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

}  // namespace gan::cli
