// `convert --to`. The names and shapes are held to files that the other programs' own classes saved.
#include "checkpoint/checkpoint.h"
#include "pipelines/convert/convert_model.h"
#include "tests/support/captured_log.h"
#include "tests/weights/tiny_stylegan2.h"
#include "tests/weights_convert/checkpoints.h"
#include "weights_convert/exported.h"
#include "weights_convert/network.h"

namespace gan::convert {
namespace {

using test::FailsWith;
using test::sample;
using testing::HasSubstr;

/// The generator's tensors as the file has them.
checkpoint::Arrays stored_in(const std::filesystem::path& path) {
  checkpoint::Checkpoint file(map_file(path));
  checkpoint::TensorViews views;
  for (const auto& [name, value] : find_network(file.root()).tensors) views.emplace(name, file.tensor(*value));
  return checkpoint::to_arrays(views);
}

class Exporting : public testing::Test {
 protected:
  Export write(const std::string& file, std::string_view target, const Overrides& overrides = {}) const {
    return export_model(sample(file), out_, target, {}, overrides);
  }

  test::TempDir folder_;
  std::filesystem::path out_ = folder_ / "out.pt";
};

TEST_F(Exporting, WritesWhatTheOriginalClassesSaved) {
  for (const char* file : {"sg2.pkl", "sg2_resnet.pkl", "sg2_orig.pkl", "sg2_ada_cond.pkl", "sg3_r_cond.pkl",
                           "sg3_gray.pkl", "sg2_rosinality.pt"}) {
    SCOPED_TRACE(file);
    write(file, std::string_view(file).ends_with(".pt") ? kToRosinality : kToStateDict);
    checkpoint::Arrays expected = stored_in(sample(file));
    if (const auto transform = expected.find("synthesis.input.transform"); transform != expected.end()) {
      transform->second = checkpoint::make_array({3, 3}, {1, 0, 0, 0, 1, 0, 0, 0, 1});
    }
    test::expect_same_tensors(stored_in(out_), expected);
  }
}

TEST_F(Exporting, AFileOpensAgainWithTheSettingsThatAStateDictCannotSay) {
  const std::string constructor = write("sg3_gray.pkl", kToStateDict).constructor;
  EXPECT_THAT(constructor, testing::AllOf(HasSubstr("lr_multiplier=0.1)"), HasSubstr("margin_size=8"),
                                          HasSubstr("output_scale=0.4, conv_clamp=2)")));
  const weights::StyleGan3Model again = test::open_stylegan3(out_);
  test::expect_same_model(again, test::open_stylegan3(sample("sg3_gray.pkl")));
  EXPECT_EQ(again.source.exported_to, kToStateDict);
  EXPECT_EQ(export_for(again, kToStateDict).constructor, constructor);
}

TEST_F(Exporting, GoesToRosinalityAndBack) {
  write("sg2_tf.pkl", kToRosinality);
  export_model(out_, folder_ / "new/back.pt", kToStateDict);
  test::expect_same_model(test::open_stylegan2(folder_ / "new/back.pt"), test::open_stylegan2(sample("sg2_tf.pkl")));
}

TEST_F(Exporting, FoldsWhatRosinalityCannotBeToldIntoTheTensors) {
  weights::StyleGan2Model model = test::open_stylegan2(sample("sg2_tf.pkl"), {{"lr_multiplier", "0.1"}});
  const std::string layer = "synthesis.b4.conv1";
  const checkpoint::Array faint = model.tensors[layer + ".weight"] = scaled(model.tensors.at(layer + ".weight"), 1e-4);
  model.architecture.blocks[0].conv1.noise = false;
  const checkpoint::Arrays theirs = for_rosinality(model).content.state_dicts.at("g_ema");
  EXPECT_FLOAT_EQ(*theirs.at("style.1.weight").data, 10 * *model.tensors.at("mapping.fc0.weight").data);
  EXPECT_FLOAT_EQ(*theirs.at("style.1.bias").data, 10 * *model.tensors.at("mapping.fc0.bias").data);
  EXPECT_FLOAT_EQ(*theirs.at("conv1.conv.weight").data, std::sqrt(9 * faint.shape[1]) * *faint.data);
  EXPECT_EQ(*theirs.at("conv1.noise.weight").data, 0);
}

TEST_F(Exporting, SaysWhatRosinalityNeedsOrLoses) {
  const std::string log = test::captured_log([&] { write("sg2_tf.pkl", kToRosinality, {{"conv_clamp", "256"}}); });
  EXPECT_THAT(log, testing::AllOf(HasSubstr("activations reach 256"), HasSubstr("`self.channels`")));
  const Export fitting = for_rosinality(test::tiny_stylegan2({.channels = {512}}));
  EXPECT_EQ(fitting.constructor, "Generator(size=4, style_dim=7, n_mlp=2, channel_multiplier=2)");
  EXPECT_THAT(fitting.warnings, testing::IsEmpty());
}

TEST_F(Exporting, RefusesWhatTheTargetCannotRepresent) {
  EXPECT_THAT([&] { write("sg3_t.pkl", kToRosinality); }, FailsWith("sg3_t.pkl: this is StyleGAN3", "--to state-dict"));
  EXPECT_THAT([&] { write("sg2_ada_cond.pkl", kToRosinality); }, FailsWith("classes"));
  EXPECT_THAT([&] { write("sg2_resnet.pkl", kToRosinality); }, FailsWith("resnet, not skip"));
  EXPECT_THAT([&] { write("sg2_tf.pkl", kToRosinality, {{"conv_clamp", "2"}}); }, FailsWith("--set conv_clamp=none"));
  EXPECT_THAT([&] { write("sg3_tall.pkl", kToStateDict); }, FailsWith("32x64, not square"));
  EXPECT_THAT([] { for_rosinality(test::tiny_stylegan2({.image_channels = 1})); }, FailsWith("1 channel, not 3"));
  EXPECT_THAT([] { for_nvidia(test::tiny_stylegan2({.channels = {2, 3}})); }, FailsWith("its widths, [2, 3]"));
  EXPECT_THAT([] { export_for(weights::FixedModel(), kToStateDict); }, FailsWith("--to is for StyleGAN"));
  EXPECT_THAT(test::names_in(folder_.path()), testing::IsEmpty());
}

TEST_F(Exporting, FollowsTheRuleForOutputs) {
  std::filesystem::copy(sample("sg3_state.pt"), out_);
  EXPECT_THAT([&] { export_model(out_, out_, kToStateDict, {.overwrite = true}); }, FailsWith("is not replaced"));
  EXPECT_THAT([&] { export_model(out_, folder_.path(), kToStateDict); }, FailsWith("this is a folder"));
  write("sg3_gray.pkl", kToStateDict);
  EXPECT_TRUE(test::read_bytes(folder_ / "out.pt.~1~") == test::read_bytes(sample("sg3_state.pt")));
  EXPECT_EQ(test::captured_log([&] { write("sg3_gray.pkl", kToStateDict); }), "");
  EXPECT_THAT(test::captured_log([&] { write("sg2_tf.pkl", kToStateDict); }), HasSubstr("Replaced 1 file"));
  EXPECT_EQ(test::names_in(folder_.path()).size(), 2);
}

}  // namespace
}  // namespace gan::convert
