#include "pipelines/convert/convert_model.h"

#include "tests/support/captured_log.h"
#include "tests/weights_convert/checkpoints.h"
#include "weights/sha256.h"

namespace gan::convert {
namespace {

namespace fs = std::filesystem;
using test::FailsWith;
using test::open_stylegan3;
using test::sample;
using weights::StyleGan3Model;

class Convert : public testing::Test {
 protected:
  test::TempDir temporary_;
  fs::path out_ = temporary_ / "out";
  fs::path gray_ = sample("sg3_gray.pkl");
};

TEST_F(Convert, KeepsEverySampleExactly) {
  for (const char* file : test::kGeneratorSamples) {
    SCOPED_TRACE(file);
    weights::AnyModel written = convert_model(sample(file), {out_});
    EXPECT_EQ(source_of(written).sha256, weights::sha256_of_file(sample(file)));
    const auto expect_in_folder = [&]<typename Generator>(const Generator& original) {
      for (const fs::path& path : {out_, out_ / "", out_ / "model.json", out_ / "model.safetensors"}) {
        const auto converted = std::get<Generator>(open_model(path));
        EXPECT_EQ(converted.source.name, file);
        test::expect_same_model(converted, original);
      }
    };
    std::visit(expect_in_folder, open_model(sample(file)));
  }
}

TEST_F(Convert, TheTensorsKeepTheirSettingsWithoutTheJson) {
  const StyleGan3Model original = std::get<StyleGan3Model>(convert_model(gray_, {out_}));
  fs::remove(out_ / "model.json");
  fs::copy(out_ / "model.safetensors", temporary_ / "renamed");
  EXPECT_EQ(model_json(open_stylegan3(out_)), model_json(original));
  EXPECT_EQ(model_json(open_stylegan3(temporary_ / "renamed")), model_json(original));
  convert_model(gray_, {out_});
  EXPECT_TRUE(fs::exists(out_ / "model.json"));
}

TEST_F(Convert, AppliesOverridesAndRemembersTheFirstSource) {
  const StyleGan3Model first = std::get<StyleGan3Model>(convert_model(gray_, {temporary_ / "first"}));
  convert_model(temporary_ / "first", {out_}, {{"conv_clamp", "none"}, {"first_cutoff", "1.5"}});
  const StyleGan3Model second = open_stylegan3(out_);
  EXPECT_EQ(second.source.sha256, first.source.sha256);
  EXPECT_EQ(second.architecture.input.bandwidth, 1.5);
  EXPECT_EQ(second.architecture.output_scale, 0.4);
  for (const weights::StyleGan3Layer& layer : second.architecture.layers) EXPECT_EQ(layer.conv_clamp, std::nullopt);
}

TEST_F(Convert, NeverReplacesItsInput) {
  fs::create_directory(out_);
  const fs::path input = out_ / "model.safetensors";
  fs::copy(sample("sg3_r_half.safetensors"), input);
  fs::create_symlink(input, temporary_ / "link");
  EXPECT_THAT([&] { convert_model(input, {out_}); }, FailsWith(input, "is not replaced", "another place"));
  EXPECT_THAT([&] { convert_model(out_, {out_ / "new/.."}); }, FailsWith("is not replaced"));
  EXPECT_THAT([&] { convert_model(temporary_ / "link", {out_}); }, FailsWith("is not replaced"));
  EXPECT_THAT([&] { convert_model(input, {.folder = out_, .overwrite = true}); }, FailsWith("is not replaced"));
  EXPECT_EQ(test::read_bytes(input), test::read_bytes(sample("sg3_r_half.safetensors")));
}

TEST_F(Convert, KeepsAnotherProgramsModelAndReplacesItsOwn) {
  fs::create_directory(out_);
  const std::string theirs = test::read_bytes(sample("sg3_r_half.safetensors"));
  const auto put_theirs = [&] {
    test::write_bytes(out_ / "model.json", R"({"architectures": ["Bert"]})");
    test::write_bytes(out_ / "model.safetensors", theirs);
  };
  put_theirs();
  convert_model(gray_, {out_});
  EXPECT_EQ(test::read_bytes(out_ / "model.json.~1~"), R"({"architectures": ["Bert"]})");
  EXPECT_TRUE(test::read_bytes(out_ / "model.safetensors.~1~") == theirs);

  EXPECT_THAT(test::captured_log([&] { convert_model(sample("sg3_t.pkl"), {out_}); }),
              testing::HasSubstr("Replaced 2 files made with other settings"));
  put_theirs();
  convert_model(gray_, {.folder = out_, .overwrite = true});
  EXPECT_EQ(test::names_in(out_).size(), 4);
  EXPECT_EQ(open_stylegan3(out_).source.name, "sg3_gray.pkl");
}

TEST_F(Convert, WritesNothingForABadInput) {
  EXPECT_THAT([&] { convert_model(sample("sg3_t_seed1.png"), {out_}); },
              FailsWith("sg3_t_seed1.png: this is a picture"));
  EXPECT_THAT([&] { convert_model(gray_, {out_}, {{"first_cutoff", "8"}}); }, FailsWith(gray_, "bandwidth", "--set"));
  EXPECT_FALSE(fs::exists(out_));
}

TEST_F(Convert, NamesAPathWithNoModel) {
  EXPECT_THAT([&] { open_model(out_); }, FailsWith(out_, "No such file"));
  EXPECT_THAT([&] { open_model(temporary_.path()); }, FailsWith(temporary_.path(), "holds no model.json"));
}

TEST(Overrides, AreCheckedBeforeAnythingLoads) {
  const auto refused = [](const std::string& part) {
    return testing::ThrowsMessage<UsageError>(testing::HasSubstr(part));
  };
  const auto setting = [](const std::string& key, const std::string& value) {
    return [=] { check_overrides({{key, value}}); };
  };
  EXPECT_NO_THROW(check_overrides({{"conv_clamp", "None"}, {"output_scale", "2.5e-1"}}));
  EXPECT_THAT(setting("clamp", "1"), refused("--set clamp: there is no such key. The keys are conv_clamp"));
  EXPECT_THAT(setting("conv_clamp", "off"), refused("a positive number, or none"));
  EXPECT_THAT(setting("lrelu_upsampling", "2.5"), refused("a whole number from 1 to 8"));
  for (const std::string bad : {"", "0", "-1", "nan", "inf", "1e99", "1x", "none"}) {
    EXPECT_THAT(setting("output_scale", bad), refused("--set output_scale=" + bad + ": the value must be"));
  }
}

}  // namespace
}  // namespace gan::convert
