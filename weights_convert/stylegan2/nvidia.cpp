#include "weights/resample_filter.h"
#include "weights_convert/stylegan2/architecture.h"
#include "weights_convert/stylegan2/dialects.h"

namespace gan::convert::stylegan2 {
namespace {

using checkpoint::Arrays;

/// Keeps one 2D `resample_filter` in each block that resamples, and drops the copies that its layers hold.
void tidy_filters(Arrays& tensors) {
  tensors.erase("synthesis.b4.resample_filter");
  for (size_t index = 0; index <= weights::kMaxBlocks; ++index) {
    const std::string block = block_module(index);
    for (const char* layer : {".conv0", ".conv1", ".skip"}) {
      if (tensors.contains(block + layer + ".weight")) tensors.erase(block + layer + ".resample_filter");
    }
    const auto found = tensors.find(block + ".resample_filter");
    if (found == tensors.end() || found->second.shape.size() != 1) continue;
    checkpoint::Array& filter = found->second;
    if (filter.size() > weights::kMaxStyleGan2Taps) {
      throw fork_or_damage(found->first, " has more than ", weights::kMaxStyleGan2Taps, " taps");
    }
    filter = weights::resample_filter(std::vector<double>(filter.data.get(), filter.data.get() + filter.size()));
  }
}

}  // namespace

weights::StyleGan2Model read_nvidia(checkpoint::Checkpoint& checkpoint, const Network& network) {
  checkpoint::TensorViews views;
  for (const auto& [name, value] : network.tensors) views.emplace(name, checkpoint.tensor(*value));

  weights::StyleGan2Model model;
  model.tensors = checkpoint::to_arrays(views);
  tidy_filters(model.tensors);
  model.architecture = read_architecture(checkpoint, network, model.tensors, {.conv_clamp = kUsualConvClamp});
  weights::check_tensors(model.architecture, model.tensors, kForkOrDamage);
  return model;
}

}  // namespace gan::convert::stylegan2
