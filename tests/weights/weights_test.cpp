#include "weights/weights.h"

#include "tests/weights/tiny_model.h"

namespace gan::weights {
namespace {

using test::FailsWith;

TEST(Weights, SharesTheModelsMemoryAndKeepsItAlive) {
  at::Tensor tensor;
  std::weak_ptr<const float> memory;
  {
    const StyleGan3Model model = test::tiny_model(7);
    memory = model.tensors.at("mapping.fc0.weight").data;
    tensor = Weights(model).scope("mapping").scope("fc0").get("weight", {4, 7});
  }
  EXPECT_EQ(tensor.const_data_ptr<float>(), memory.lock().get());
  EXPECT_EQ(tensor.sum().item<float>(), 4 * 7 * 7);
  tensor.reset();
  EXPECT_TRUE(memory.expired());
}

TEST(Weights, GivesAScalar) {
  const StyleGan3Model model = test::tiny_model(7);
  EXPECT_EQ(Weights(model).get("synthesis.L0_16_6.magnitude_ema", {}).item<float>(), 7);
}

TEST(Weights, NamesATensorThatIsMissingOrMisshapen) {
  const StyleGan3Model model = test::tiny_model();
  const Weights mapping = Weights(model).scope("mapping");
  EXPECT_THAT([&] { mapping.get("fc9.bias", {4}); }, FailsWith("tiny: tensor 'mapping.fc9.bias' is missing"));
  EXPECT_THAT([&] { mapping.get("fc0.bias", {5}); }, FailsWith("'mapping.fc0.bias' has shape [4]", "needs [5]"));
}

}  // namespace
}  // namespace gan::weights
