// A StyleGAN2 model's checks and its model.json.
#include "tests/checkpoint/samples.h"
#include "tests/weights/tiny_stylegan2.h"
#include "weights/model_json.h"

namespace gan::weights {
namespace {

using Json = nlohmann::ordered_json;
using test::FailsWith;
using test::tiny_stylegan2;

TEST(StyleGan2Json, KeepsEveryField) {
  for (const Connections connections : {Connections::kSkip, Connections::kResnet, Connections::kOrig}) {
    StyleGan2Model model = tiny_stylegan2({connections, 3, 5, 4});
    model.architecture.blocks[1].conv0 = {false, "tanh", 0.5, 2, 1e-5};
    model.architecture.blocks[2].torgb = {3};
    const Json written = model_json(model);
    const auto read = std::get<StyleGan2Model>(parse_model_json(written.dump(), "m.json"));
    EXPECT_EQ(read.architecture.connections, connections);
    EXPECT_EQ(read.architecture.height(), 12);
    EXPECT_EQ(read.architecture.width(), 20);
    EXPECT_EQ(model_json(read), written);
    EXPECT_EQ(written["architecture"]["blocks"][1]["conv0"].dump(),
              R"({"noise":false,"activation":"tanh","gain":0.5,"conv_clamp":2.0,"epsilon":1e-05})");
    EXPECT_EQ(written["architecture"]["blocks"][2]["torgb"].dump(), R"({"conv_clamp":3.0})");
  }
}

TEST(StyleGan2Json, SaysWhatIsWrongWithAnEdit) {
  struct Edit {
    std::string pointer;
    Json value;
    std::string complaint;
  };
  const std::vector<Edit> edits = {
      {"/connections", "dense", "architecture.connections must be skip, resnet or orig"},
      {"/connections", "orig", "synthesis.b4: torgb must be in every block with skip connections"},
      {"/blocks", Json::array(), "the number of blocks is 0"},
      {"/const_height", INT64_MAX, "const_height is"},
      {"/const_height", 2049, "the picture's height is 8196, but must be from 1 to 8192"},
      {"/const_width", 2049, "the picture's width is 8196"},
      {"/image_channels", 5, "image_channels is 5, but must be from 1 to 4"},
      {"/mapping/w_dim", 5, "w_dim is 5, but must be 7"},
      {"/blocks/0/filter_taps", 4, "the first block does not resample"},
      {"/blocks/1/filter_taps", 17, "synthesis.b8: filter_taps is 17, but must be from 2 to 16"},
      {"/blocks/1/channels", 0, "channels is 0"},
      {"/blocks/1/conv0", nullptr, "conv0 must be in every block but the first"},
      {"/blocks/1/conv0/activation", "gelu", "synthesis.b8.conv0: the activation 'gelu' is not known"},
      {"/blocks/1/conv1/gain", 0, "gain is 0"},
      {"/blocks/1/conv1/epsilon", 0, "epsilon is 0"},
      {"/blocks/1/conv1/conv_clamp", -1, "conv_clamp is -1"},
      {"/blocks/2/torgb/conv_clamp", 0, "synthesis.b16.torgb: conv_clamp is 0"},
  };
  for (const Edit& edit : edits) {
    Json document = model_json(tiny_stylegan2());
    document[Json::json_pointer("/architecture" + edit.pointer)] = edit.value;
    EXPECT_THAT([&] { parse_model_json(document.dump(), "m.json"); }, FailsWith("m.json: ", edit.complaint));
  }
}

TEST(StyleGan2Checks, BoundTheMapsByTheWeights) {
  const auto checking = [](const std::vector<int64_t>& channels) {
    StyleGan2Architecture architecture = tiny_stylegan2({.channels = {1, 1}}).architecture;
    architecture.blocks.resize(channels.size(), StyleGan2Block(architecture.blocks.back()));
    for (size_t index = 0; index < channels.size(); ++index) architecture.blocks[index].channels = channels[index];
    return [=] { check_architecture(architecture, "Mend it."); };
  };
  EXPECT_NO_THROW(checking({512, 512, 512, 512, 512, 256, 128, 64, 32, 16, 8, 4})());
  EXPECT_NO_THROW(checking(std::vector<int64_t>(9, 32))());
  EXPECT_THAT(checking(std::vector<int64_t>(10, 32)), FailsWith("largest map has 134217728 values", "Mend it."));
  EXPECT_THAT(checking(std::vector<int64_t>(12, 1)), FailsWith("largest map"));
  EXPECT_THAT(checking(std::vector<int64_t>(10, 512)), FailsWith("may have 1073741824"));
}

TEST(StyleGan2Checks, WantAFilterThatKeepsTheBrightness) {
  StyleGan2Model model = tiny_stylegan2();
  EXPECT_NO_THROW(check_tensors(model.architecture, model.tensors, ""));
  model.tensors["synthesis.b8.resample_filter"] = test::filled({4, 4}, 0.25);
  EXPECT_THAT([&] { check_tensors(model.architecture, model.tensors, ""); },
              FailsWith("'synthesis.b8.resample_filter' do not add up to 1"));
}

}  // namespace
}  // namespace gan::weights
