#include "hub/presets/presets.h"

#include <algorithm>
#include <numeric>

#include "base/text.h"
#include "hub/presets/filter_design.h"
#include "hub/presets/layer_plan.h"
#include "hub/presets/random_weights.h"
#include "tests/support/files.h"
#include "tests/support/recipe.h"
#include "tests/support/state_dict.h"
#include "weights/checks.h"
#include "weights/model_json.h"

namespace gan::presets {
namespace {

using testing::ElementsAre;
using testing::FloatNear;
using testing::Pointwise;

std::vector<float> values(const checkpoint::Array& array) {
  return {array.data.get(), array.data.get() + array.size()};
}

std::map<std::string, std::vector<int64_t>> shapes(const checkpoint::Arrays& tensors) {
  std::map<std::string, std::vector<int64_t>> result;
  for (const auto& [name, array] : tensors) result[name] = array.shape;
  return result;
}

void expect_like_recipe(const std::string& preset, const std::string& recipe) {
  checkpoint::Arrays original = test::expand_recipe(test::source_path("tests/data/stylegan3/" + recipe));
  original.erase("synthesis.input.transform");
  const auto model = std::get<weights::StyleGan3Model>(random_model(preset));
  ASSERT_EQ(shapes(model.tensors), shapes(original));
  for (const auto& [name, array] : original) {
    if (!name.ends_with("_filter")) continue;
    EXPECT_THAT(values(model.tensors.at(name)), Pointwise(FloatNear(1e-7), values(array))) << name;
  }
}

TEST(Presets, THasTheOriginalsTensorsAndFilters) { expect_like_recipe("stylegan3-t-1024", "t1024.recipe.json"); }
TEST(Presets, RHasTheOriginalsTensorsAndFilters) { expect_like_recipe("stylegan3-r-1024", "r1024.recipe.json"); }

TEST(Presets, EveryFileInConfigsIsOne) {
  std::vector<std::string> stems;
  for (const auto& file : std::filesystem::directory_iterator(test::source_path("configs"))) {
    if (file.is_regular_file()) stems.push_back(file.path().stem());
  }
  EXPECT_THAT(names(), testing::UnorderedElementsAreArray(stems));
}

TEST(Presets, EachIsWhatItsNameSays) {
  for (const std::string& name : names()) {
    const auto describe = [](const auto& model) { return concat(family_name(model), "-", picture_shape(model).width); };
    EXPECT_EQ(lowercase(std::visit(describe, convert::as_generator(random_model(name)))), name);
  }
}

TEST(Presets, StyleGan2HasTheTensorsOfConfigFAndNoneIsZero) {
  const checkpoint::Arrays recipe = test::expand_recipe(test::source_path("tests/data/stylegan2/f1024.recipe.json"));
  const auto original = test::open_state_dict<weights::StyleGan2Model>(recipe, {{"conv_clamp", "none"}});
  const auto model = std::get<weights::StyleGan2Model>(random_model("stylegan2-1024"));
  EXPECT_EQ(model_json(model)["architecture"], model_json(original)["architecture"]);
  EXPECT_EQ(shapes(model.tensors), shapes(original.tensors));
  EXPECT_NO_THROW(check_tensors(model.architecture, model.tensors, ""));
  for (const auto& [name, array] : model.tensors) EXPECT_NE(*array.data, 0) << name;
}

TEST(LayerPlan, PadsAsTheOriginalDoes) {
  const auto layers = make_plan(Config()).architecture.layers;
  EXPECT_THAT(layers.at(0).padding, ElementsAre(9, 8, 9, 8));
  EXPECT_THAT(layers.at(2).padding, ElementsAre(-6, -9, -6, -9));
  EXPECT_THAT(layers.at(13).padding, ElementsAre(-11, -12, -11, -12));
  EXPECT_THAT(layers.at(14).padding, ElementsAre(0, 0, 0, 0));
}

TEST(FilterDesign, AnOddFilterPeaksAtItsCentreTap) {
  const LowPass low_pass{.taps = 5, .cutoff = 2, .half_width = 4, .sampling_rate = 16};
  for (const std::vector<float>& taps : {values(separable_filter(low_pass)), values(radial_filter(low_pass))}) {
    EXPECT_NEAR(std::reduce(taps.begin(), taps.end()), 1, 1e-6);
    EXPECT_EQ(std::ranges::max(taps), taps[taps.size() / 2]);
  }
}

TEST(RandomWeights, AreStandardisedAndPinned) {
  const checkpoint::Arrays tensors = random_weights(make_plan({.resolution = 64, .channel_max = 64}).architecture);
  const std::vector<float> weight = values(tensors.at("synthesis.L0_36_64.weight"));
  const auto count = static_cast<double>(weight.size());
  EXPECT_NEAR(std::reduce(weight.begin(), weight.end(), 0.0) / count, 0, 0.02);
  EXPECT_NEAR(std::inner_product(weight.begin(), weight.end(), weight.begin(), 0.0) / count, 1, 0.03);
  EXPECT_NE(weight, values(tensors.at("synthesis.L1_36_64.weight")));
  EXPECT_THAT(std::vector(weight.begin(), weight.begin() + 3),
              Pointwise(FloatNear(1e-6), {0.0621081F, 0.161032F, -0.751931F}));
}

}  // namespace
}  // namespace gan::presets
