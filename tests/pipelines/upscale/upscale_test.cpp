#include <ATen/ops/cat.h>

#include "pipelines/upscale/upscaler.h"
#include "pipelines/upscale/weights.h"
#include "tests/support/devices.h"
#include "tests/support/tensors.h"
#include "tests/support/upscaler_weights.h"

namespace gan::test {
namespace {

constexpr const char* kCompact = "realesr-animevideov3";
constexpr const char* kGeneral = "realesr-general-x4v3";
constexpr const char* kRrdb = "RealESRGAN_x4plus_anime_6B";

class Upscalers : public OnDevice {
 protected:
  Upscalers() { write_upscalers(folder_.path()); }

  upscale::Upscaler load(const std::string& name, runtime::Precision precision = runtime::Precision::kFp32) const {
    const runtime::Options options{.device = on_cpu() ? runtime::DeviceKind::kCpu : runtime::DeviceKind::kCuda,
                                   .precision = precision,
                                   .batch = {},
                                   .threads = {}};
    const upscale::Weights files({name, name == kGeneral ? std::optional(1.0) : std::nullopt}, folder_.path());
    return upscale::load_upscaler(files.open(), runtime::choose_target(options), options);
  }

  static at::Tensor input() { return read_pixels(source_path("tests/data/upscalers/input.png")).to(device()); }

  TempDir folder_;
};

TEST_P(Upscalers, MatchTheOriginal) {
  const auto goldens = read_tensors(source_path("tests/data/upscalers/outputs.safetensors"));
  for (const auto& [name, key] :
       {std::pair(kCompact, "animevideov3"), {kGeneral, "general_x4v3"}, {kRrdb, "x4plus_anime_6B"}}) {
    const at::Tensor result = load(name).network(input().to(at::kFloat).unsqueeze(0))[0].permute({2, 0, 1}).div(255);
    ASSERT_EQ(result.sizes(), goldens.at(key).sizes());
    EXPECT_LE(largest_difference(result, goldens.at(key)), 2e-4) << name;
    const at::Tensor bytes = imaging::in_type(goldens.at(key).permute({1, 2, 0}).mul(255), at::kByte);
    EXPECT_LE(largest_difference(enlarge(load(name, runtime::Precision::kAuto), input(), 0), bytes), 2) << name;
  }
}

TEST_P(Upscalers, TilesLeaveNoSeam) {
  for (const auto& [name, across] : {std::pair(kCompact, 3), {kRrdb, 7}}) {
    const upscale::Upscaler upscaler = load(name);
    const at::Tensor picture = input().repeat({across == 3 ? 4 : 1, across, 1});
    const int64_t tile = across == 3 ? 25 : 53;
    ASSERT_GT(picture.size(1), tile + upscaler.margin);
    EXPECT_LE(largest_difference(enlarge(upscaler, picture, tile), enlarge(upscaler, picture, 0)), 1) << name;
  }
}

TEST_P(Upscalers, TheNetworkNeverSeesMoreThanATileAndItsMargins) {
  int64_t longest = 0;
  const auto nearest = [&](const at::Tensor& tiles) {
    longest = std::max({longest, tiles.size(1), tiles.size(2)});
    return tiles.repeat_interleave(4, 1).repeat_interleave(4, 2);
  };
  const at::Tensor picture = input().repeat({9, 7, 1});
  const at::Tensor enlarged = upscale::enlarge({.network = nearest, .scale = 4, .fold = 1, .margin = 5}, picture, 33);
  EXPECT_TRUE(enlarged.equal(picture.repeat_interleave(4, 0).repeat_interleave(4, 1)));
  EXPECT_EQ(longest, 43);
}

TEST_P(Upscalers, GrayAlphaAndSixteenBitsAreKept) {
  const upscale::Upscaler upscaler = load(kCompact);
  const at::Tensor gray = input().slice(2, 1, 2), rgb = enlarge(upscaler, input(), 0);
  const at::Tensor enlarged_gray = enlarge(upscaler, gray, 0);
  ASSERT_EQ(enlarged_gray.sizes(), (at::IntArrayRef{56, 84, 1}));
  const at::Tensor coloured = enlarge(upscaler, gray.repeat({1, 1, 3}), 0).to(at::kFloat);
  const at::Tensor luma =
      coloured.select(2, 0).mul(0.299).add(coloured.select(2, 1), 0.587).add(coloured.select(2, 2), 0.114);
  EXPECT_LE(largest_difference(enlarged_gray.squeeze(2), luma), 0.501);

  EXPECT_TRUE(enlarge(upscaler, at::cat({input(), gray}, 2), 0).equal(at::cat({rgb, enlarged_gray}, 2)));
  const at::Tensor opaque = enlarge(upscaler, at::cat({gray, gray.new_full(gray.sizes(), 255)}, 2), 0);
  EXPECT_EQ(opaque.select(2, 1).min().item<int>(), 255);

  const at::Tensor deep = enlarge(upscaler, imaging::in_type(at::cat({input(), gray}, 2), at::kUInt16), 0);
  ASSERT_EQ(deep.scalar_type(), at::kUInt16);
  EXPECT_LE(largest_difference(imaging::in_type(deep, at::kByte), at::cat({rgb, enlarged_gray}, 2)), 1);
  EXPECT_GT(deep.to(at::kInt).remainder(257).count_nonzero().item<int>(), deep.numel() / 4);
}
GAN_ON_EACH_DEVICE(Upscalers);

TEST(UpscalerWeights, DenoisingBlendsTwoFiles) {
  const TempDir folder;
  write_upscalers(folder.path());
  EXPECT_THAT([&] { upscale::Weights({kGeneral}, folder.path()); }, FailsWith("v0.2.5.0/realesr-general-wdn-x4v3.pth"));

  checkpoint::Arrays weak = checkpoint::read_safetensors(folder / "realesr-general-x4v3.safetensors");
  const float own = weak.at("body.1.weight").values()[5];
  weak["body.1.weight"] = checkpoint::make_array({64}, std::vector(64, 2.F));
  checkpoint::write_safetensors(folder / "realesr-general-wdn-x4v3.safetensors", weak);
  const upscale::Weights usual({kGeneral}, folder.path()), light({kGeneral, 0.25}, folder.path());
  EXPECT_FLOAT_EQ(usual.open().tensors.at("body.1.weight").values()[5], own / 2 + 1);
  EXPECT_FLOAT_EQ(light.open().tensors.at("body.1.weight").values()[5], own / 4 + 1.5F);
  EXPECT_FALSE(usual.provenance().contains("denoise"));
  EXPECT_EQ(light.provenance()["denoise"], 0.25);

  std::filesystem::rename(folder / "realesr-animevideov3.safetensors", folder / "realesr-general-wdn-x4v3.safetensors");
  EXPECT_THAT([&] { usual.open(); }, FailsWith("cannot be blended", "--denoise 1"));
}

TEST(UpscalerWeights, AWrongNameOrFileIsExplained) {
  const TempDir folder;
  EXPECT_THAT([&] { upscale::Weights({"RealESRGAN_x4pls"}, folder.path()); },
              FailsWith("Did you mean RealESRGAN_x4plus?"));
  EXPECT_THAT([&] { upscale::Weights({source_path("tests/data/checkpoints/sg2.pkl")}, "").open(); },
              FailsWith("sg2.pkl: this is StyleGAN2", "not Real-ESRGAN"));
  EXPECT_THAT([] { upscale::enlarged_size({.scale = 4}, {4000, 4000}); }, FailsWith("16000x16000", "250 megapixels"));
}

}  // namespace
}  // namespace gan::test
