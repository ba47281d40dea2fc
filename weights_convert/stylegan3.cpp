#include "weights_convert/stylegan3.h"

#include <algorithm>
#include <charconv>
#include <utility>

#include "base/log.h"
#include "checkpoint/content_error.h"
#include "weights/checks.h"
#include "weights_convert/module_reader.h"

namespace gan::convert {
namespace {

using checkpoint::excerpt;
using checkpoint::TensorViews;
using weights::MapSize;
using weights::StyleGan3Layer;

constexpr double kUsualOutputScale = 0.25;
constexpr double kUsualBandwidth = 2;
constexpr int64_t kUsualLreluUpsampling = 2;
constexpr int64_t kUsualFilterSize = 6;

/// The input transform is skipped: it holds whatever was set last before saving, and is no part of the model.
constexpr std::string_view kTransform = "synthesis.input.transform";

/// The output size in a layer's name, such as the 52 of "L3_52_512".
int64_t size_in_name(std::string_view name) {
  const std::string_view digits = name.substr(name.find('_') + 1);
  int32_t size = 0;
  const bool plain = name.find_first_not_of("0123456789_", 1) == std::string_view::npos;
  if (!plain || std::from_chars(digits.begin(), digits.end(), size).ec != std::errc()) {
    throw fork_or_damage("a layer is named ", excerpt(name));
  }
  return size;
}

class ArchitectureReader : ModuleReader {
 public:
  ArchitectureReader(ModuleReader modules, int64_t lrelu_upsampling)
      : ModuleReader(std::move(modules)), lrelu_upsampling_(lrelu_upsampling) {}

  weights::StyleGan3Architecture read() const {
    weights::StyleGan3Architecture architecture;
    architecture.mapping = read_mapping(kUsualLrMultiplier, "lrelu");
    architecture.layers = read_layers();
    architecture.input = read_input(architecture.layers);
    architecture.output_scale = attributes("synthesis").number("output_scale").value_or(kUsualOutputScale);
    return architecture;
  }

 private:
  /// The name of layer `index`, such as "L3_52_512" for 3, if there is such a layer.
  std::optional<std::string> layer_name(size_t index) const {
    const std::string_view scope = "synthesis.";
    const std::string start = concat(scope, "L", index, "_");
    const auto first = shapes().lower_bound(start);
    if (first == shapes().end() || !first->first.starts_with(start)) return std::nullopt;
    const std::string rest = first->first.substr(scope.size());
    return rest.substr(0, rest.find('.'));
  }

  void read_resampling(StyleGan3Layer& layer, const std::string& module) const {
    const Attributes own = attributes(module);
    const std::string up_filter = module + ".up_filter";
    const std::string down_filter = module + ".down_filter";

    layer.down = own.integer("down_factor").value_or(lrelu_upsampling_);
    if (layer.down > 1) {
      layer.radial = has(down_filter) && shapes().at(down_filter).size() == 2;
      layer.down_taps = shape(down_filter, layer.radial ? 2 : 1)[0];
    }
    const std::optional<int64_t> up = own.integer("up_factor");
    if (up.value_or(layer.down) > 1 || has(up_filter)) layer.up_taps = shape(up_filter, 1)[0];

    // Both filters have the same number of taps for each unit of their factor.
    const int64_t filter_size = layer.down > 1 ? std::max<int64_t>(layer.down_taps / layer.down, 1) : kUsualFilterSize;
    layer.up = up.value_or(std::max<int64_t>(layer.up_taps / filter_size, 1));
    if (!up && layer.up_taps > 1 && layer.up_taps != layer.up * filter_size) {
      throw fork_or_damage(module, " has filters of ", layer.up_taps, " and ", layer.down_taps,
                           " taps, which fit no factors");
    }
  }

  StyleGan3Layer read_layer(const std::string& name, std::optional<MapSize> previous_size, bool makes_image) const {
    StyleGan3Layer layer;
    layer.name = name;
    layer.out_size = size_in_name(name);
    const std::string module = "synthesis." + name;
    const Attributes own = attributes(module);
    const std::vector<int64_t>& weight = shape(module + ".weight", 4);
    layer.out_channels = weight[0];
    layer.in_channels = weight[1];
    layer.kernel = weight[2];
    layer.out_size = own.size("out_size").value_or(layer.out_size);
    layer.in_size = own.size("in_size").value_or(previous_size.value_or(layer.out_size));
    layer.conv_clamp = own.clamp(kUsualConvClamp);
    if (!makes_image) read_resampling(layer, module);

    layer.padding = weights::centred_padding(layer);
    if (const auto padding = own.integers("padding", layer.padding.size())) {
      std::ranges::copy(*padding, layer.padding.begin());
    }
    if (const auto is_torgb = own.integer("is_torgb"); is_torgb && (*is_torgb != 0) != makes_image) {
      throw fork_or_damage("the last layer, and no other, should make the image; ", module, " differs");
    }
    require_plain_affine(module);
    return layer;
  }

  std::vector<StyleGan3Layer> read_layers() const {
    std::vector<StyleGan3Layer> layers;
    std::optional<MapSize> size;
    while (const std::optional<std::string> name = layer_name(layers.size())) {
      layers.push_back(read_layer(*name, size, /*makes_image=*/!layer_name(layers.size() + 1)));
      size = layers.back().out_size;
    }
    if (layers.empty()) throw fork_or_damage("it has no layer 'synthesis.L0'");
    return layers;
  }

  weights::StyleGan3Input read_input(const std::vector<StyleGan3Layer>& layers) const {
    const Attributes own = attributes("synthesis.input");
    require_plain_affine("synthesis.input");
    return {.channels = shape("synthesis.input.freqs", 2)[0],
            .size = own.size("size").value_or(layers.front().in_size),
            .sampling_rate = own.number("sampling_rate").value_or(weights::input_sampling_rate(layers)),
            .bandwidth = own.number("bandwidth").value_or(kUsualBandwidth)};
  }

  int64_t lrelu_upsampling_;
};

/// Whether a state dict that was read as square has the sizes of StyleGAN-Human's. Its layers' names have only their
/// widths, which are half the usual sizes, and so half the usual sampling rate and margin.
bool looks_half_as_wide(const weights::StyleGan3Input& input) {
  constexpr double kUsualRate = 16, kUsualSize = 36;
  return input.sampling_rate == kUsualRate / 2 && input.size.width == kUsualSize / 2;
}

void double_heights(weights::StyleGan3Architecture& architecture) {
  architecture.input.size.height *= 2;
  architecture.input.sampling_rate *= 2;
  for (StyleGan3Layer& layer : architecture.layers) {
    layer.in_size.height *= 2;
    layer.out_size.height *= 2;
    layer.padding = weights::centred_padding(layer);
  }
}

/// A feature map's size is its sampling rate plus a margin, which is the same until the last two layers drop it. That
/// shows whether the factors that were worked out from a state dict's filters are the real ones.
void check_margins(const weights::StyleGan3Architecture& architecture) {
  double rate = architecture.input.sampling_rate;
  const double margins = architecture.input.size.height - rate;
  for (size_t index = 0; index + 2 < architecture.layers.size(); ++index) {
    const StyleGan3Layer& layer = architecture.layers[index];
    rate = rate * layer.up / layer.down;
    if (layer.out_size.height - rate != margins) {
      throw fork_or_damage("the size of synthesis.", layer.name, " does not follow from the lengths of the filters");
    }
  }
}

/// Warns if a state dict's filter length is ambiguous: doubling lrelu_upsampling or filter_size gives the same length.
void warn_of_unusual_filters(const StyleGan3Layer& layer) {
  if (layer.down_taps == kUsualLreluUpsampling * kUsualFilterSize) return;
  log::warning(concat("This state dict's filters have an unusual length (", layer.down_taps,
                      " taps). If it was not trained with ",
                      "lrelu_upsampling 2, say so with `gan-generate convert --set lrelu_upsampling=N`."));
}

}  // namespace

weights::StyleGan3Model read_stylegan3(checkpoint::Checkpoint& checkpoint, const Network& network,
                                       const Settings& settings) {
  TensorViews views;
  weights::Shapes shapes;
  for (const auto& [name, value] : network.tensors) {
    if (name != kTransform) shapes[name] = views.emplace(name, checkpoint.tensor(*value)).first->second.shape();
  }
  const int64_t lrelu_upsampling = settings.lrelu_upsampling.value_or(kUsualLreluUpsampling);

  weights::StyleGan3Model model;
  model.architecture = ArchitectureReader({checkpoint, network, std::move(shapes)}, lrelu_upsampling).read();
  if (network.modules.empty() && !settings.square.value_or(!looks_half_as_wide(model.architecture.input))) {
    double_heights(model.architecture);
    if (!settings.square) {
      log::info(
          "This state dict has StyleGAN-Human's sizes, so its pictures are twice as high as wide. If they should be "
          "square, say so with `gan-generate convert --set square=true`.");
    }
  }
  weights::check_architecture(model.architecture, kForkOrDamage);
  if (network.modules.empty()) check_margins(model.architecture);
  model.tensors = checkpoint::to_arrays(views);
  weights::check_tensors(model.architecture, model.tensors, kForkOrDamage);
  if (network.modules.empty() && !settings.lrelu_upsampling) warn_of_unusual_filters(model.architecture.layers.front());
  return model;
}

}  // namespace gan::convert
