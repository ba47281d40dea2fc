#include "models/generator.h"

namespace gan::models {

Generator::Generator(const weights::Weights& root, const weights::Mapping& mapping, at::Device device)
    : mapping_(register_module("mapping", std::make_shared<Mapping>(root, mapping, device))) {}

at::Tensor Generator::latents(const Inputs& inputs) const {
  const at::Tensor ws = mapping_->forward(inputs.z, inputs.label, inputs.truncation);
  return inputs.offset.defined() ? inputs.offset.addcmul(ws, inputs.share) : ws;
}

Outputs Generator::forward(const Inputs& inputs, const StepObserver& observer) const {
  const StepObserver done = observer ? observer : [](const Step&) {};
  const at::Tensor ws = latents(inputs);
  done({"mapping", "dense"});
  return {synthesise(ws, inputs, done), ws};
}

}  // namespace gan::models
