// Pictures against those that the original code renders in float32.
#include <nlohmann/json.hpp>

#include "checkpoint/safetensors.h"
#include "hub/network.h"
#include "tests/pipelines/generate/support.h"
#include "tests/support/recipe.h"
#include "tests/support/state_dict.h"

namespace gan::test {
namespace {

using generate::PictureSettings;
using runtime::Precision;

class Golden : public OnDevice {
 protected:
  static std::vector<Precision> precisions() {
    return on_cpu() ? std::vector{Precision::kFp32} : std::vector{Precision::kFp32, Precision::kAuto};
  }

  static void expect_picture(const weights::GeneratorModel& model, const std::string& seed,
                             const PictureSettings& settings, const std::string& expected, bool reference_ops = false) {
    SCOPED_TRACE(expected);
    for (const Precision precision : precisions()) {
      runtime::Options options = options_on(device(), precision);
      options.reference_ops = reference_ops;
      expect_accurate(render(model, seed, options, settings).at(0), read_png(source_path(expected)).pixels, precision);
    }
  }

  static void expect_checkpoints(bool reference_ops) {
    const std::string folder = "tests/data/checkpoints/";
    const auto cases = nlohmann::json::parse(read_bytes(source_path(folder + "cases.json")));
    ASSERT_EQ(cases.size(), 34U);
    for (const auto& sample : cases) {
      std::map<std::string, std::string> flags{{"--trunc", "1"}, {"--translate", "0,0"}, {"--rotate", "0"}};
      for (size_t i = 0; i < sample["args"].size(); i += 2) flags[sample["args"][i]] = sample["args"][i + 1];
      PictureSettings settings;
      settings.truncation = std::stod(flags["--trunc"]);
      settings.translate_x = std::stod(flags["--translate"]);
      settings.translate_y = std::stod(flags["--translate"].substr(flags["--translate"].find(',') + 1));
      settings.rotate = std::stod(flags["--rotate"]);
      if (flags.contains("--class")) settings.label = std::stol(flags["--class"]);
      if (flags["--noise-mode"] == "none") settings.noise_mode = models::NoiseMode::kNone;
      expect_picture(hub::open_network(source_path(folder + sample["file"].get<std::string>())), flags["--seeds"],
                     settings, folder + sample["expect"].get<std::string>(), reference_ops);
    }
  }

  /// The goldens hold every `step`th row and column of the float image.
  static void expect_full_size(const weights::GeneratorModel& model, const std::string& stem, const std::string& seed,
                               double truncation, int64_t step) {
    const checkpoint::Array image =
        checkpoint::read_safetensors(stem + ".golden.safetensors").at("seed" + seed + ".image");
    const int64_t side = image.shape.back();
    for (const Precision precision : precisions()) {
      const Bytes8 picture = render(model, seed, options_on(device(), precision), {.truncation = truncation}).at(0);
      ASSERT_EQ(picture.size(), 1024U * 1024 * 3);
      Bytes8 actual;
      Bytes8 expected;
      for (int64_t i = 0; i < image.size(); ++i) {
        actual.push_back(picture[(i / side % side * 1024 + i % side) * step * 3 + i / side / side]);
        expected.push_back(static_cast<uint8_t>(std::clamp(127.5F * image.data.get()[i] + 128, 0.0F, 255.0F)));
      }
      expect_accurate(actual, expected, precision);
    }
  }

  static void expect_full_size(char configuration) {
    const std::string stem = source_path("tests/data/stylegan3/").string() + configuration + "1024";
    weights::StyleGan3Model model = stylegan3_network(std::string("random:stylegan3-") + configuration + "-1024");
    model.tensors = expand_recipe(stem + ".recipe.json");
    expect_full_size(model, stem, "2", 1, 7);
    expect_full_size(model, stem, "85", 0.7, 7);
  }
};

TEST_P(Golden, Checkpoints) { expect_checkpoints(/*reference_ops=*/false); }
TEST_P(Golden, CheckpointsByTheDecompositions) { expect_checkpoints(/*reference_ops=*/true); }
TEST_P(Golden, FullSizeT) { expect_full_size('t'); }
TEST_P(Golden, FullSizeR) { expect_full_size('r'); }

TEST_P(Golden, FullSizeStyleGan2) {
  const std::string stem = source_path("tests/data/stylegan2/f1024");
  expect_full_size(open_state_dict<weights::StyleGan2Model>(expand_recipe(stem + ".recipe.json")), stem, "2", 0.7, 11);
}

TEST_P(Golden, Demo) {
  const weights::GeneratorModel demo = hub::open_network("");
  const auto with = [](double truncation, std::optional<int64_t> cutoff, double x, double y, double degrees) {
    return PictureSettings{truncation, cutoff, {}, x, y, degrees};
  };
  expect_picture(demo, "0", {}, "tests/data/demo/seed0.png");
  expect_picture(demo, "6", with(0.7, {}, 0, 0, 0), "tests/data/demo/seed6_trunc0.7.png");
  expect_picture(demo, "12", with(0.5, 8, 0, 0, 0), "tests/data/demo/seed12_trunc0.5_cutoff8.png");
  expect_picture(demo, "9", with(1, {}, 0.1, -0.05, 15), "tests/data/demo/seed9_translate0.1,-0.05_rotate15.png");
}
GAN_ON_EACH_DEVICE(Golden);

}  // namespace
}  // namespace gan::test
