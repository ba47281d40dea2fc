#include "cli/info.h"

#include <nlohmann/json.hpp>

#include <cstdlib>
#include <iostream>

#include "cli/output.h"
#include "cli/values.h"
#include "pipelines/network.h"
#include "runtime/inventory.h"

namespace gan::cli {
namespace {

Json or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json to_json(const weights::Model& model) {
  const weights::StyleGan3Architecture& architecture = model.architecture;
  Json layers = Json::array();
  for (const weights::StyleGan3Layer& layer : architecture.layers) layers.push_back(layer.name);
  return {{"network", model.origin},
          {"family", weights::family_name(model)},
          {"resolution", architecture.resolution()},
          {"channels", architecture.image_channels()},
          {"classes", architecture.mapping.c_dim},
          {"z_dim", architecture.mapping.z_dim},
          {"w_dim", architecture.mapping.w_dim},
          {"num_ws", architecture.num_ws()},
          {"parameters", weights::parameter_count(model)},
          {"source", or_null(model.source.name)},
          {"container", or_null(model.source.container)},
          {"sha256", or_null(model.source.sha256)},
          {"layers", layers}};
}

std::string format_layers(const std::vector<weights::StyleGan3Layer>& layers) {
  Table table = {{"Layer", "Channels", "Size", "Kernel", "Up", "Down", "Clamp"}};
  for (const weights::StyleGan3Layer& layer : layers) {
    table.push_back({layer.name, concat(layer.in_channels, " > ", layer.out_channels),
                     concat(layer.in_size, " > ", layer.out_size), concat(layer.kernel, "x", layer.kernel),
                     concat(layer.up), concat(layer.radial ? "radial " : "", layer.down),
                     layer.conv_clamp ? concat(*layer.conv_clamp) : "none"});
  }
  return format_table(table, 1);
}

void add_size_and_source(Table& table, const auto& model) {
  table.push_back({"Parameters", fixed(static_cast<double>(weights::parameter_count(model)) / 1e6, 2) + " million"});
  const weights::Source& source = model.source;
  if (!source.name.empty()) table.push_back({"Source", concat(source.name, " (", source.container, ")")});
  if (!source.sha256.empty()) table.push_back({"SHA-256", source.sha256});
}

std::string to_text(const weights::Model& model) {
  const weights::StyleGan3Architecture& architecture = model.architecture;
  const weights::Mapping& mapping = architecture.mapping;
  Table table = {
      {"Model", model.origin},
      {"Family", weights::family_name(model)},
      {"Pictures",
       concat(architecture.resolution(), "x", architecture.resolution(), "x", architecture.image_channels())},
      {"Classes", mapping.c_dim == 0 ? "none" : concat(mapping.c_dim, " (--class 0 to ", mapping.c_dim - 1, ")")},
      {"Latents", concat("z ", mapping.z_dim, ", w ", architecture.num_ws(), "x", mapping.w_dim)},
      {"Mapping layers", concat(mapping.layers.size())},
      {"Output scale", concat(architecture.output_scale)},
  };
  add_size_and_source(table, model);
  return format_table(table) + '\n' + format_layers(architecture.layers);
}

Json to_json(const weights::FaceModel& model) {
  return {{"network", model.origin},
          {"family", weights::family_name(model)},
          {"file", names_of(model.architecture).file},
          {"parameters", weights::parameter_count(model)},
          {"source", or_null(model.source.name)},
          {"container", or_null(model.source.container)},
          {"sha256", or_null(model.source.sha256)}};
}

std::string to_text(const weights::FaceModel& model) {
  Table table = {{"Model", model.origin},
                 {"Family", weights::family_name(model)},
                 {"In --weights-dir", std::string(names_of(model.architecture).file)}};
  add_size_and_source(table, model);
  return format_table(table);
}

int64_t mebibytes(int64_t bytes) { return bytes >> 20; }

Json to_json(const runtime::Inventory& inventory) {
  Json gpus = Json::array();
  for (const runtime::Gpu& gpu : inventory.gpus) {
    gpus.push_back({{"name", gpu.name}, {"capability", gpu.capability}, {"memory_mib", mebibytes(gpu.memory_bytes)}});
  }
  return {{"version", GAN_VERSION},
          {"libtorch", inventory.libtorch_version},
          {"cuda", or_null(inventory.cuda_version)},
          {"cuda_architectures", or_null(inventory.cuda_architectures)},
          {"cpu", inventory.cpu_name},
          {"cpu_instructions", inventory.cpu_instructions},
          {"cores", inventory.cores},
          {"gpus", gpus},
          {"why_no_gpu", or_null(inventory.why_no_gpu)}};
}

std::string to_text(const runtime::Inventory& inventory) {
  Table table = {
      {"gan-generate", GAN_VERSION},
      {"libtorch", inventory.libtorch_version},
      {"CUDA", inventory.cuda_version.empty()
                   ? "not in this build"
                   : concat(inventory.cuda_version, ", compiled for ", inventory.cuda_architectures)},
      {"cpu", concat(inventory.cpu_name, ", ", inventory.cores, " usable cores, ", inventory.cpu_instructions)},
  };
  for (int index = 0; const runtime::Gpu& gpu : inventory.gpus) {
    table.push_back({concat("cuda:", index++),
                     concat(gpu.name, ", sm_", gpu.capability, ", ", mebibytes(gpu.memory_bytes), " MiB")});
  }
  if (inventory.gpus.empty()) table.push_back({"No GPU", inventory.why_no_gpu});
  return format_table(table);
}

template <typename Subject>
void describe(const Subject& subject, const Reporting& reporting) {
  if (reporting.json) {
    print_json(to_json(subject));
  } else {
    std::cout << to_text(subject);
  }
}

}  // namespace

void InfoCommand::declare(Flags& flags) {
  flags.positional("MODEL", Flags::Presence::kOptional, "A file, folder, official name, URL or random:PRESET",
                   [this](const auto& text) { network = read_path(text); });
  reporting.declare(flags);
}

int InfoCommand::run() const {
  reporting.apply();
  if (network) {
    std::visit([this](const auto& model) { describe(model, reporting); }, pipelines::open_any_network(*network));
  } else {
    describe(runtime::take_inventory(), reporting);
  }
  return EXIT_SUCCESS;
}

}  // namespace gan::cli
