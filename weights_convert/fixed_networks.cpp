#include "weights_convert/fixed_networks.h"

#include "base/text.h"
#include "weights/checks.h"
#include "weights/fixed/face_plans.h"

namespace gan::convert {
namespace {

using weights::FixedNetwork;

/// Tells apart the networks whose tensors have the same names.
FixedNetwork by_shapes(FixedNetwork by_names, const checkpoint::TensorViews& views) {
  using enum FixedNetwork;
  const auto has_size = [&](const char* name, size_t axis, int64_t size) {
    return views.contains(name) && views.at(name).shape().size() > axis && views.at(name).shape()[axis] == size;
  };
  if (by_names == kColorization &&
      has_size("quantize.embedding.weight", 0, weights::codeformer::code_count(kInpainting))) {
    return kInpainting;
  }
  return by_names == kUpsampler && has_size("conv_first.weight", 1, 3) ? kRrdbNetX4 : by_names;
}

/// Whether a tensor of the file is no part of the network as we run it.
bool is_unused(std::string_view name, FixedNetwork network) {
  if (network == FixedNetwork::kVgg16Trunk) return !name.starts_with("features.");
  if (network == FixedNetwork::kVgg16) return name.starts_with("classifier.6.") || name.starts_with("head.fc.");
  return name.ends_with(".num_batches_tracked");
}

/// timm stores VGG16's classifier as convolutions. This gives them torchvision's names and shapes.
void rename_timm_classifier(checkpoint::Arrays& tensors) {
  for (const auto& [from, to] : {std::pair("pre_logits.fc1.", "classifier.0."), {"pre_logits.fc2.", "classifier.3."}}) {
    for (const char* part : {"weight", "bias"}) {
      auto tensor = tensors.extract(concat(from, part));
      if (tensor.empty()) continue;
      std::vector<int64_t>& shape = tensor.mapped().shape;
      if (shape.size() == 4) shape = {shape[0], shape[1] * shape[2] * shape[3]};
      tensors[concat(to, part)] = std::move(tensor.mapped());
    }
  }
}

}  // namespace

weights::FixedModel read_fixed_network(checkpoint::Checkpoint& checkpoint, const Network& network,
                                       FixedNetwork by_names) {
  checkpoint::TensorViews views;
  for (const auto& [name, value] : network.tensors) {
    if (!is_unused(name, by_names)) views.emplace(name, checkpoint.tensor(*value));
  }
  weights::FixedModel model{"", by_shapes(by_names, views), checkpoint::to_arrays(views)};
  if (by_names == FixedNetwork::kVgg16) rename_timm_classifier(model.tensors);
  weights::check_tensors(model.architecture, model.tensors,
                         concat("The file is damaged, or holds another form of the network: use one with the "
                                "architecture of ",
                                names_of(model.architecture).file, "."));
  return model;
}

}  // namespace gan::convert
