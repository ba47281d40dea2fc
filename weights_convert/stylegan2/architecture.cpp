#include "weights_convert/stylegan2/architecture.h"

#include <cmath>
#include <utility>

#include "weights/activations.h"

namespace gan::convert::stylegan2 {
namespace {

using weights::Connections;

class ArchitectureReader : ModuleReader {
 public:
  ArchitectureReader(ModuleReader modules, Assumptions assumed)
      : ModuleReader(std::move(modules)), assumed_(std::move(assumed)) {}

  weights::StyleGan2Architecture read() const {
    weights::StyleGan2Architecture architecture;
    architecture.mapping = read_mapping(assumed_.lr_multiplier, assumed_.mapping_activation);
    architecture.connections = read_connections();
    const std::vector<int64_t>& constant = shape("synthesis.b4.const", 3);
    architecture.const_height = constant[1];
    architecture.const_width = constant[2];
    std::vector<weights::StyleGan2Block>& blocks = architecture.blocks;
    do {
      blocks.push_back(read_block(blocks.size()));
    } while (blocks.size() <= weights::kMaxBlocks && has(block_module(blocks.size()) + ".conv1.weight"));
    if (blocks.size() > weights::kMaxBlocks) {
      throw fork_or_damage("its pictures would be over ", weights::kMaxResolution, " pixels a side");
    }
    architecture.image_channels = shape(block_module(blocks.size() - 1) + ".torgb.weight", 4)[0];
    return architecture;
  }

 private:
  Connections read_connections() const {
    if (has("synthesis.b8.skip.weight")) return Connections::kResnet;
    return has("synthesis.b4.torgb.weight") ? Connections::kSkip : Connections::kOrig;
  }

  weights::StyleGan2Block read_block(size_t index) const {
    const std::string module = block_module(index);
    weights::StyleGan2Block block;
    block.channels = shape(module + ".conv1.weight", 4)[0];
    if (index > 0) {
      block.filter_taps = shape(module + ".resample_filter", 2)[0];
      block.conv0 = read_layer(module + ".conv0", /*up=*/2);
    }
    block.conv1 = read_layer(module + ".conv1", /*up=*/1);
    if (has(module + ".torgb.weight")) block.torgb = read_rgb(module + ".torgb");
    return block;
  }

  weights::StyleGan2Layer read_layer(const std::string& module, int64_t up) const {
    const Attributes own = attributes(module);
    require_plain_affine(module);
    if (own.integer("up").value_or(up) != up || own.integer("padding").value_or(1) != 1) {
      throw fork_or_damage(module, " has a factor or padding of its own");
    }
    weights::StyleGan2Layer layer;
    const std::optional<int64_t> use_noise = own.integer("use_noise");
    layer.noise = use_noise ? *use_noise != 0 : has(module + ".noise_strength");
    layer.activation = own.text("activation").value_or(assumed_.activation);
    layer.gain = own.number("act_gain").value_or(weights::default_gain(layer.activation).value_or(1));
    layer.conv_clamp = own.clamp(assumed_.conv_clamp);
    return layer;
  }

  weights::StyleGan2Rgb read_rgb(const std::string& module) const {
    const Attributes own = attributes(module);
    require_plain_affine(module);
    const double usual_gain = 1 / std::sqrt(shape(module + ".weight", 4)[1]);
    if (!(std::abs(own.number("weight_gain").value_or(usual_gain) / usual_gain - 1) < 1e-6)) {
      throw fork_or_damage(module, " has a gain of its own");
    }
    return {own.clamp(assumed_.conv_clamp)};
  }

  Assumptions assumed_;
};

}  // namespace

weights::StyleGan2Architecture read_architecture(checkpoint::Checkpoint& checkpoint, const Network& network,
                                                 const checkpoint::Arrays& tensors, const Assumptions& assumed) {
  weights::Shapes shapes;
  for (const auto& [name, tensor] : tensors) shapes[name] = tensor.shape;
  weights::StyleGan2Architecture architecture =
      ArchitectureReader({checkpoint, network, std::move(shapes)}, assumed).read();
  weights::check_architecture(architecture, kForkOrDamage);
  return architecture;
}

}  // namespace gan::convert::stylegan2
