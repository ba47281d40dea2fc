#include "weights_convert/face_networks.h"

#include "base/text.h"
#include "weights/checks.h"
#include "weights/faces/plans.h"

namespace gan::convert {
namespace {

using weights::FaceNetwork;

bool has_the_codes_of_inpainting(const checkpoint::TensorViews& views) {
  const std::vector<int64_t>& shape = views.at("quantize.embedding.weight").shape();
  return !shape.empty() && shape.front() == weights::codeformer::code_count(FaceNetwork::kInpainting);
}

}  // namespace

weights::FaceModel read_face_network(checkpoint::Checkpoint& checkpoint, const Network& network, FaceNetwork by_names) {
  checkpoint::TensorViews views;
  for (const auto& [name, value] : network.tensors) {
    if (!name.ends_with(".num_batches_tracked")) views.emplace(name, checkpoint.tensor(*value));
  }
  const bool inpainting = by_names == FaceNetwork::kColorization && has_the_codes_of_inpainting(views);
  weights::FaceModel model{"", inpainting ? FaceNetwork::kInpainting : by_names, checkpoint::to_arrays(views)};
  weights::check_tensors(model.architecture, model.tensors,
                         concat("The file is damaged, or holds another form of the network: use one with the "
                                "architecture of ",
                                names_of(model.architecture).file, "."));
  return model;
}

}  // namespace gan::convert
