#include "weights_convert/overrides.h"

#include <charconv>
#include <cmath>
#include <limits>

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"

namespace gan::convert {
namespace {

template <typename Number>
Number parse(const Overrides::value_type& setting, Number least, Number most, const char* wanted) {
  const auto& [key, text] = setting;
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size() || !(number >= least && number <= most)) {
    throw UsageError(concat("--set ", key, "=", text, ": the value must be ", wanted, "."));
  }
  return number;
}

double parse_positive(const Overrides::value_type& setting, const char* wanted = "a positive number") {
  return parse<double>(setting, std::numeric_limits<float>::min(), std::numeric_limits<float>::max(), wanted);
}

std::optional<double> parse_clamp(const Overrides::value_type& setting) {
  if (setting.second == "none" || setting.second == "None") return std::nullopt;
  return parse_positive(setting, "a positive number, or none");
}

bool parse_boolean(const Overrides::value_type& setting) {
  const std::string text = lowercase(setting.second);
  if (text == "true" || text == "false") return text == "true";
  throw UsageError(concat("--set ", setting.first, "=", setting.second, ": the value must be true or false."));
}

void set_lr_multiplier(weights::Mapping& mapping, double multiplier) {
  for (weights::DenseLayer& layer : mapping.layers) {
    layer.weight_gain = multiplier / std::sqrt(layer.in_features);
    layer.bias_gain = multiplier;
  }
}

}  // namespace

Settings parse_overrides(const Overrides& overrides) {
  Settings settings;
  for (const auto& setting : overrides) {
    const std::string& key = setting.first;
    if (key == "conv_clamp") {
      settings.conv_clamp.emplace(parse_clamp(setting));
    } else if (key == "output_scale") {
      settings.output_scale = parse_positive(setting);
    } else if (key == "lr_multiplier") {
      settings.lr_multiplier = parse_positive(setting);
    } else if (key == "first_cutoff") {
      settings.first_cutoff = parse_positive(setting);
    } else if (key == "lrelu_upsampling") {
      settings.lrelu_upsampling = parse<int64_t>(setting, 1, 8, "a whole number from 1 to 8");
    } else if (key == "square") {
      settings.square = parse_boolean(setting);
    } else if (key == "generator") {
      settings.generator = setting.second;
    } else {
      throw UsageError(concat("--set ", key, ": there is no such key. The keys are conv_clamp, output_scale, ",
                              "lr_multiplier, first_cutoff, lrelu_upsampling, square and generator."));
    }
  }
  return settings;
}

void check_overrides(const Overrides& overrides) { parse_overrides(overrides); }

void apply_settings(const Settings& settings, weights::StyleGan3Architecture& architecture) {
  architecture.output_scale = settings.output_scale.value_or(architecture.output_scale);
  architecture.input.bandwidth = settings.first_cutoff.value_or(architecture.input.bandwidth);
  if (settings.conv_clamp) {
    for (weights::StyleGan3Layer& layer : architecture.layers) layer.conv_clamp = *settings.conv_clamp;
  }
  if (settings.lr_multiplier) set_lr_multiplier(architecture.mapping, *settings.lr_multiplier);
  if (settings.lrelu_upsampling && settings.lrelu_upsampling != architecture.layers.front().down) {
    log::warning("--set lrelu_upsampling has no effect: this model records its own factors.");
  }
  if (settings.square && settings.square != architecture.input.size.is_square()) {
    log::warning("--set square has no effect: this model records its own sizes.");
  }
}

void apply_settings(const Settings& settings, weights::StyleGan2Architecture& architecture) {
  if (settings.conv_clamp) {
    for (weights::StyleGan2Block& block : architecture.blocks) {
      if (block.conv0) block.conv0->conv_clamp = *settings.conv_clamp;
      block.conv1.conv_clamp = *settings.conv_clamp;
      if (block.torgb) block.torgb->conv_clamp = *settings.conv_clamp;
    }
  }
  if (settings.lr_multiplier) set_lr_multiplier(architecture.mapping, *settings.lr_multiplier);
  if (settings.output_scale || settings.first_cutoff || settings.lrelu_upsampling || settings.square) {
    log::warning("--set output_scale, first_cutoff, lrelu_upsampling and square have no effect on StyleGAN2.");
  }
}

}  // namespace gan::convert
