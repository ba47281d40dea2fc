#include "weights/model_json.h"

#include "tests/weights/tiny_model.h"

namespace gan::weights {
namespace {

using Json = nlohmann::ordered_json;
using test::FailsWith;

Json edited(const std::string& pointer, const Json& value) {
  Json document = model_json(test::tiny_model());
  document[Json::json_pointer(pointer)] = value;
  return document;
}

auto parsing(const Json& document) {
  return [=] { parse_model_json(document.dump(), "m.json"); };
}

TEST(ModelJson, KeepsEveryField) {
  const StyleGan3Model model =
      std::get<StyleGan3Model>(parse_model_json(model_json(test::tiny_model()).dump(), "m.json"));
  EXPECT_EQ(model.origin, "m.json");
  EXPECT_EQ(model.source.name, "tiny.pkl");
  EXPECT_EQ(model.architecture.mapping.layers[0].weight_gain, 0.1 / 3);
  EXPECT_EQ(model.architecture.layers[0].conv_clamp, 256);
  EXPECT_EQ(model.architecture.layers[1].conv_clamp, std::nullopt);
  EXPECT_EQ(model_json(model), model_json(test::tiny_model()));
}

TEST(ModelJson, SpellsALayerAsDocumented) {
  EXPECT_EQ(model_json(test::tiny_model())["architecture"]["layers"][0].dump(),
            R"({"name":"L0_16_6","in_channels":5,"out_channels":6,"in_size":12,"out_size":16,"kernel":3,"up":4,)"
            R"("down":2,"up_taps":24,"down_taps":12,"radial":true,"padding":[6,3,6,3],"conv_clamp":256.0})");
}

TEST(ModelJson, TakesWhatAnEditorMayAdd) {
  const std::string text = "\xEF\xBB\xBF" + edited("/architecture/output_scale", 1).dump() + "\r\n";
  EXPECT_EQ(std::get<StyleGan3Model>(parse_model_json(text, "")).architecture.output_scale, 1);
}

TEST(ModelJson, SurvivesASourceNameThatIsNotUtf8) {
  StyleGan3Model model = test::tiny_model();
  model.source.name = "caf\xE9.pkl";
  EXPECT_EQ(std::get<StyleGan3Model>(parse_model_json(model_json(model).dump(), "")).source.name, "caf\uFFFD.pkl");
}

TEST(ModelJson, RefusesOtherFormats) {
  EXPECT_THAT(parsing({{"format_version", 2}}), FailsWith("m.json: a newer gan-generate", "is 2", "Update"));
  EXPECT_THAT(parsing({{"format_version", 0}}), FailsWith("no format_version 0"));
  EXPECT_THAT(parsing(Json::array()), FailsWith("m.json: format_version is missing", "gan-generate convert"));
  EXPECT_THAT(parsing(edited("/family", "stylegan9")), FailsWith("'stylegan9' is not supported"));
  EXPECT_THAT(parsing(edited("/notes", "")), FailsWith("'notes' is not known"));
  EXPECT_THAT([] { parse_model_json("{\n\n,", "m.json"); }, FailsWith("m.json", "malformed at line 3"));
}

TEST(ModelJson, SaysWhatIsWrongWithAnEdit) {
  struct Edit {
    std::string pointer;
    Json value;
    std::string complaint;
  };
  const std::vector<Edit> edits = {
      {"/input", 3, "architecture.input must be an object"},
      {"/input", Json::object(), "architecture.input.channels is missing"},
      {"/input/sise", 3, "'architecture.input.sise' is not known"},
      {"/output_scale", "1", "output_scale must be a number"},
      {"/layers/0/up", 1.5, "architecture.layers[0].up must be a whole number"},
      {"/layers/0/radial", 1, "must be true or false"},
      {"/layers/0/name", nullptr, "must be text"},
      {"/layers/0/padding", {1, 2}, "must be a list of 4 numbers"},
      {"/layers/300", 1, "must be a list of at most 256"},
      {"/layers", Json::array(), "the number of layers is 0, but must be from 2"},
      {"/output_scale", 0, "output_scale is 0, but must be a positive number"},
      {"/output_scale", 1e300, "fits float32"},
      {"/mapping/z_dim", 4, "mapping.fc0: in_features is 7, but must be 8"},
      {"/mapping/c_dim", 3, "mapping.embed: in_features is 2, but must be 3"},
      {"/mapping/w_dim", 5, "w_dim is 5, but must be 4"},
      {"/mapping/embed", nullptr, "embed must be there exactly when c_dim is above 0"},
      {"/mapping/layers/0/activation", "gelu", "activation 'gelu' is not known"},
      {"/input/channels", 6, "layer 0 ('L0_16_6'): in_channels is 5, but must be 6"},
      {"/input/size", 13, "in_size is 12, but must be 13"},
      {"/input/bandwidth", 4, "below half the sampling rate"},
      {"/input/sampling_rate", 16, "the layers' factors and the resolution need 8"},
      {"/layers/0/down", 0, "down is 0, but must be from 1 to 64"},
      {"/layers/0/down_taps", 1, "radial, but has no filter"},
      {"/layers/0/conv_clamp", -1, "conv_clamp is -1"},
      {"/layers/0/padding/3", 4, "must add up to 9 on each axis"},
      {"/layers/0/name", "L1_16_6", "are those of L0_16_6"},
      {"/layers/1/kernel", 3, "it makes the image"},
      {"/layers/1/out_channels", 5, "out_channels is 5, but must be from 1 to 4"},
      {"/layers/1/out_size", 8193, "the resolution is 8193, but must be from 1 to 8192"},
  };
  for (const auto& [pointer, value, complaint] : edits) {
    EXPECT_THAT(parsing(edited("/architecture" + pointer, value)), FailsWith("m.json: ", complaint));
  }
}

TEST(ModelJson, NoSizeCanBeChangedUnnoticed) {
  const StyleGan3Model original = test::tiny_model();
  const Json fields = model_json(original).flatten();
  int sizes = 0;
  for (const auto& [pointer, value] : fields.items()) {
    if (!value.is_number_integer()) continue;
    ++sizes;
    for (const int64_t wrong : {value.get<int64_t>() + 1, value.get<int64_t>() - 1, INT64_MAX, INT64_MIN}) {
      const std::string text = edited(pointer, wrong).dump();
      EXPECT_THROW(
          check_tensors(std::get<StyleGan3Model>(parse_model_json(text, "")).architecture, original.tensors, ""),
          UserError)
          << pointer;
    }
  }
  EXPECT_GT(sizes, 30);
}

}  // namespace
}  // namespace gan::weights
