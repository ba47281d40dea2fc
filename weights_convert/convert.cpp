#include "weights_convert/convert.h"

#include <optional>
#include <system_error>
#include <utility>

#include "base/log.h"
#include "base/mapped_file.h"
#include "checkpoint/checkpoint.h"
#include "checkpoint/content_error.h"
#include "weights/checks.h"
#include "weights/model_folder.h"
#include "weights_convert/exported.h"
#include "weights_convert/family.h"
#include "weights_convert/fixed_networks.h"
#include "weights_convert/network.h"
#include "weights_convert/overrides.h"
#include "weights_convert/stylegan2/dialects.h"
#include "weights_convert/stylegan3.h"

namespace gan::convert {
namespace {

namespace fs = std::filesystem;
using weights::AnyModel;
using weights::FixedModel;
using weights::GeneratorModel;
using weights::kJsonName;
using weights::kTensorsName;
using weights::StyleGan2Model;
using weights::StyleGan3Model;

// A path that cannot be examined counts as absent; the attempt to read it then says why.

bool is_there(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

bool is_folder(const fs::path& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

/// The file with a model's tensors, and whether a model.json beside it describes them.
struct Location {
  fs::path file;
  bool converted = false;
};

Location locate(const fs::path& path) {
  if (is_folder(path)) {
    if (!is_there(path / kJsonName) && !is_there(path / kTensorsName)) {
      if (is_there(path / "data.pkl") && is_folder(path / "data")) {
        throw UserError(
            concat(path.string(), ": this folder is an unpacked .pt file. ", checkpoint::kNameThePackedFile));
      }
      throw UserError(concat(path.string(), ": this folder holds no model.json. Name a checkpoint file, or a folder ",
                             "that `gan-generate convert` wrote."));
    }
    return {path / kTensorsName, is_there(path / kJsonName)};
  }
  const bool one_of_a_pair = path.filename() == kJsonName || path.filename() == kTensorsName;
  if (one_of_a_pair && is_there(path.parent_path() / kJsonName)) return {path.parent_path() / kTensorsName, true};
  return {path};
}

/// With `trunk_only`, a VGG16 is read without its classifier.
AnyModel read_network(checkpoint::Checkpoint& checkpoint, const Settings& settings, bool trunk_only) {
  const Network network = find_network(checkpoint.root(), settings.generator);
  if (const auto by_names = which_fixed_network(network)) {
    using enum weights::FixedNetwork;
    return read_fixed_network(checkpoint, network, trunk_only && by_names == kVgg16 ? kVgg16Trunk : *by_names);
  }
  const Dialect dialect = which_generator(network);
  if (dialect == Dialect::kNvidia) return stylegan2::read_nvidia(checkpoint, network);
  if (dialect == Dialect::kTensorFlow) return stylegan2::read_tensorflow(checkpoint, network);
  if (dialect == Dialect::kRosinality) return stylegan2::read_rosinality(checkpoint, network, settings);
  return read_stylegan3(checkpoint, network, settings);
}

AnyModel read_checkpoint(const Bytes& bytes, const std::string& origin, const Settings& settings,
                         bool trunk_only = false) {
  return checkpoint::naming_file(origin, [&] {
    // The trunk lies at the start of timm's file, which is all that projecting downloads.
    checkpoint::Checkpoint checkpoint(bytes, trunk_only ? checkpoint::Tail::kOptional : checkpoint::Tail::kRequired);
    if (std::optional<AnyModel> converted = weights::load_self_described(checkpoint.safetensors(), origin)) {
      return std::move(*converted);
    }
    const auto read = [&](const Settings& with) { return read_network(checkpoint, with, trunk_only); };
    AnyModel model = checkpoint.record().empty() ? read(settings) : read_exported(checkpoint.record(), origin, read);
    origin_of(model) = origin;
    source_of(model).name = fs::path(origin).filename();
    source_of(model).container = checkpoint::container_name(checkpoint.container());
    return model;
  });
}

void override_with(const Settings& settings, auto& generator) {
  apply_settings(settings, generator.architecture);
  checkpoint::naming_file(generator.origin, [&] {
    weights::check_architecture(generator.architecture, "Check the values given with --set.");
  });
}

AnyModel read_model(const fs::path& path, const Settings& settings, bool trunk_only = false) {
  const Location location = locate(path);
  const fs::path& file = location.file;
  const FileVersion version = version_of(file);
  const auto read = [&](const Bytes& bytes) { return read_checkpoint(bytes, file, settings, trunk_only); };
  AnyModel any = location.converted ? weights::load_model(file.parent_path()) : read_mapped(file, read);
  source_of(any).version = version;
  return any;
}

}  // namespace

AnyModel open_any_model(const fs::path& path, const Overrides& overrides) {
  const Settings settings = parse_overrides(overrides);
  AnyModel any = read_model(path, settings);
  if (auto* generator = std::get_if<StyleGan3Model>(&any)) override_with(settings, *generator);
  if (auto* generator = std::get_if<StyleGan2Model>(&any)) override_with(settings, *generator);
  if (std::holds_alternative<FixedModel>(any) && !overrides.empty()) {
    log::warning("--set has no effect: its keys are for StyleGAN.");
  }
  return any;
}

GeneratorModel as_generator(AnyModel model) {
  if (const auto* other = std::get_if<FixedModel>(&model)) {
    throw UserError(concat(other->origin, ": this is ", family_name(*other), ", which renders no pictures. ",
                           "Give its folder to `gan-generate ", names_of(other->architecture).command(),
                           " --weights-dir`, or name a StyleGAN checkpoint."));
  }
  if (auto* generator = std::get_if<StyleGan3Model>(&model)) return std::move(*generator);
  return std::get<StyleGan2Model>(std::move(model));
}

GeneratorModel open_model(const fs::path& path, const Overrides& overrides) {
  return as_generator(open_any_model(path, overrides));
}

GeneratorModel open_model(const Bytes& bytes, const std::string& origin) {
  return as_generator(read_checkpoint(bytes, origin, {}));
}

FixedModel open_fixed_model(const fs::path& path, weights::FixedNetwork wanted) {
  using enum weights::FixedNetwork;
  AnyModel any = read_model(path, {}, /*trunk_only=*/wanted == kVgg16Trunk);
  auto* model = std::get_if<FixedModel>(&any);
  if (model && wanted == kVgg16Trunk && model->architecture == kVgg16) {  // A converted model is read whole.
    std::erase_if(model->tensors, [](const auto& tensor) { return tensor.first.starts_with("classifier."); });
    model->architecture = kVgg16Trunk;
  }
  if (model && model->architecture == wanted) return std::move(*model);
  throw UserError(concat(path.string(), ": this is ", std::visit([](auto& found) { return family_name(found); }, any),
                         ", and not ", names_of(wanted).title, ". Put the real ", names_of(wanted).file, " there."));
}

fs::path tensors_file(const fs::path& path) { return locate(path).file; }

}  // namespace gan::convert
