#include "pipelines/generate/request_checker.h"

#include <utility>

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"

namespace gan::generate {
namespace {

bool has_label(const Request& request) {
  return !std::holds_alternative<std::monostate>(request.settings.label) || request.sweep.classes ||
         request.sweep.all_classes;
}

bool is_truncated(const Request& request) {
  return request.settings.truncation != 1 || !request.sweep.truncations.empty();
}

}  // namespace

void RequestChecker::check(const Request& request) {
  const PictureSettings& settings = request.settings;
  if (!request.is_mapped()) {
    note_if(has_label(request), "--class has no effect with --projected-w.");
    note_if(is_truncated(request), "--truncation has no effect with --projected-w.");
  } else {
    check_mapping(request);
  }
  check_edit(request);
  const bool random = request.variations || (model_.has_noise && settings.noise_mode == models::NoiseMode::kRandom) ||
                      (request.is_mapped() && model_.c_dim > 0 && std::holds_alternative<RandomClass>(settings.label));
  note_if(request.latents && request.seeds && !random,
          concat("--seeds has no effect with ", request.gives_w() ? "--projected-w." : "--z."));
  note_if(request.latents && request.seeds && random && request.seeds->size() > 1,
          "Only the first of --seeds counts with latents from a file.");
  note_if(request.index && !request.latents, "--index has no effect without --projected-w or --z.");
  note_if(settings.noise_mode && !model_.has_noise, "--noise-mode has no effect: this model adds no noise.");
  note_if((settings.translate_x != 0 || settings.translate_y != 0 || settings.rotate != 0) && !model_.has_transform,
          "--translate and --rotate have no effect: they are for StyleGAN3.");
  const Finishing& finishing = settings.finishing;
  note_if(finishing.fit != imaging::Fit::kCrop && !finishing.size, "--fit has no effect without --size.");
  note_if((finishing.upscaler.denoise || finishing.tile != upscale::kUsualTile) && finishing.upscaler.name.empty(),
          "--denoise and --tile have no effect without --upscaler.");
}

void RequestChecker::check_mapping(const Request& request) {
  const int64_t classes = model_.c_dim;
  note_if(classes == 0 && has_label(request), "--class has no effect: this model has no classes.");
  std::optional<int64_t> label;
  if (const auto* const given = std::get_if<int64_t>(&request.settings.label)) label = *given;
  if (request.sweep.classes) label = request.sweep.classes->largest();
  if (classes > 0 && (!has_label(request) || (label && (*label < 0 || *label >= classes)))) {
    throw UserError(concat(model_.origin, ": this model ", label ? concat("has no class ", *label) : "needs a class",
                           ". Pass --class with a number from 0 to ", classes - 1, ", or --class random."));
  }
  if (is_truncated(request) && !model_.has_mean_latent) {
    throw UserError(concat(model_.origin, ": it has no mapping.w_avg to truncate toward. Leave --truncation out."));
  }
}

void RequestChecker::check_edit(const Request& request) {
  if (request.direction && request.styles) check_styles(model_, *request.styles);
  note_if(!request.direction && (request.styles || !request.strengths.empty()),
          "--strength and --styles have no effect without --direction.");
  note_if(!request.direction && request.component, "--component has no effect without --direction.");
  note_if(!request.direction && !request.edit.empty(), "--edit has no effect without --direction.");
  if (request.mix.has_donor()) check_styles(model_, request.mix.rows(), "--mix-styles");
  note_if(!request.mix.has_donor() && request.mix.styles, "--mix-styles has no effect without --mix-seed or --mix-w.");
}

void RequestChecker::note_if(bool idle, const std::string& message) {
  if (idle && noted_.insert(message).second) log::info(message);
}

void check_class(const models::GeneratorInfo& model, int64_t label) {
  if (model.c_dim == 0) {
    log::info("--class has no effect: this model has no classes.");
  } else if (label >= model.c_dim) {
    throw UserError(concat(model.origin, ": this model has no class ", label, ". Pass --class with a number from 0 to ",
                           model.c_dim - 1, "."));
  }
}

void check_styles(const models::GeneratorInfo& model, const Seeds& styles, std::string_view flag) {
  if (std::cmp_less(styles.largest(), model.num_ws)) return;
  throw UserError(concat(model.origin, ": its w has no row ", styles.largest(), ". Pass ", flag,
                         " with rows from 0 to ", model.num_ws - 1, "."));
}

}  // namespace gan::generate
