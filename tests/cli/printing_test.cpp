// Sizes, qualities and upscalers, with the real program.
#include <numeric>

#include "media/read_picture.h"
#include "tests/cli/program_test.h"
#include "tests/support/upscaler_weights.h"
#include "tests/support/write_picture.h"

namespace gan::cli {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Printing : public Program {
 protected:
  Printing() { test::write_upscalers(tools_.path()); }

  std::array<int, 4> shape_of(const std::string& file) const {
    const media::Picture picture = media::read_picture(folder_ / file);
    return {picture.width, picture.height, picture.channels, picture.depth};
  }

  std::vector<std::string> upscaler_{"--upscaler=realesr-animevideov3", "--weights-dir", tools_.path()};
};

TEST_F(Printing, APictureIsCutPaddedOrStretchedToItsSize) {
  type("-o own.png --network", {small_model_});
  const test::Picture own = test::read_png(folder_ / "own.png");
  const int side = own.width, row = 3 * side;
  test::write_bytes(folder_ / "jobs",
                    concat(R"({"size": ")", side, "x", side / 2, R"(", "output": "cut.png"})", "\n", R"({"size": ")",
                           side, "x", 2 * side, R"(", "fit": "pad", "output": "padded.png"})", "\n",
                           R"({"size": [7, 90], "fit": "stretch", "output": "stretched.png"})"));
  type("--jobs jobs --network", {small_model_});
  EXPECT_EQ(test::read_png(folder_ / "cut.png").pixels,
            std::vector(own.pixels.begin() + side / 4 * row, own.pixels.end() - side / 4 * row));
  std::vector<uint8_t> padded(2 * own.pixels.size());
  std::ranges::copy(own.pixels, padded.begin() + side / 2 * row);
  EXPECT_EQ(test::read_png(folder_ / "padded.png").pixels, padded);
  EXPECT_THAT(shape_of("stretched.png"), ElementsAre(7, 90, 3, 8));
  EXPECT_EQ(record_of("padded.png")["fit"], "pad");

  test::write_bytes(folder_ / "jobs", "{}\n{\"size\": \"5x5\"}");
  EXPECT_THAT(type("--jobs jobs --format npz --network", {small_model_}, 1).err,
              HasSubstr("line 2: out/samples.npz: its pictures are"));
}

TEST_F(Printing, ALowerQualityGivesASmallerFile) {
  test::write_bytes(folder_ / "jobs", R"({"output": "usual.jpg"}
{"quality": 95, "output": "95.jpg"}
{"quality": 20, "output": "20.jpg"}
{"output": "lossless.webp"}
{"quality": 20, "output": "20.webp"})");
  type("--jobs jobs");
  const auto bytes = [&](const char* name) { return test::read_bytes(folder_ / name); };
  EXPECT_EQ(bytes("usual.jpg"), bytes("95.jpg"));
  EXPECT_LT(2 * bytes("20.jpg").size(), bytes("95.jpg").size());
  EXPECT_LT(2 * bytes("20.webp").size(), bytes("lossless.webp").size());
  EXPECT_EQ(record_of("20.webp")["quality"], 20);
}

TEST_F(Printing, RenderingWithAnUpscalerEqualsUpscalingTheRender) {
  std::filesystem::copy_file(small_model_, folder_ / "m.pkl");
  type("--network m.pkl -o small.png");
  type("--network m.pkl -o print.png", upscaler_);
  type("upscale -i small.png -o large", upscaler_);
  EXPECT_EQ(shape_of("print.png")[0], 4 * shape_of("small.png")[0]);
  EXPECT_EQ(levels_between("print.png", "large/small.png"), 0);
  EXPECT_EQ(record_of("print.png")["upscaler"], "realesr-animevideov3");
  EXPECT_TRUE(json_lines(type("--network m.pkl -o print.png --resume --json", upscaler_)).at(0).contains("skipped"));
  type("--from print.png -o again.png --weights-dir", {tools_.path()});
  EXPECT_EQ(levels_between("print.png", "again.png"), 0);
}

TEST_F(Printing, AnUpscalerHasOneNameInEveryForm) {
  const std::string name = "realesr-general-x4v3";
  std::filesystem::copy_file(tools_ / (name + ".safetensors"), tools_ / "realesr-general-wdn-x4v3.safetensors");
  run({"convert", tools_ / (name + ".safetensors"), tools_ / name});
  for (const std::string& form :
       {name + ".safetensors", (tools_ / name).string() + ".safetensors", (tools_ / name / "").string()}) {
    type("--denoise 0.25 -o a.png --network", {small_model_, "--upscaler", form, "--weights-dir", tools_.path()});
    const nlohmann::json record = record_of("a.png");
    EXPECT_EQ(record["upscaler"], name) << form;
    EXPECT_EQ(record["denoise"], 0.25) << form;
  }
}

TEST_F(Printing, UpscaleKeepsEachPicturesKindAndGoesOnAfterABadOne) {
  make_folder(folder_ / "in");
  for (const auto& [name, channels, depth] : {std::tuple("deep.png", 4, 16), {"gray.png", 1, 8}}) {
    media::Picture picture{9, 5, channels, depth, std::vector<uint8_t>(9 * 5 * channels * depth / 8)};
    std::iota(picture.samples.begin(), picture.samples.end(), 0);
    test::write_picture(folder_ / "in" / name, picture, media::Format::kPng);
  }
  test::write_bytes(folder_ / "in/bad.png", "no picture");
  EXPECT_THAT(type("upscale -i in -o out -s 2.5", upscaler_, 1).err, HasSubstr("in/bad.png"));
  EXPECT_THAT(shape_of("out/deep.png"), ElementsAre(22, 12, 4, 16));
  EXPECT_THAT(shape_of("out/gray.png"), ElementsAre(22, 12, 1, 8));

  EXPECT_TRUE(
      json_lines(type("upscale -i in -o out -s 2.5 --resume --shard 1/3 --json", upscaler_)).at(0).contains("skipped"));
  type("upscale -i in -o out --resume --shard 1/3", upscaler_);
  EXPECT_THAT(shape_of("out/deep.png"), ElementsAre(36, 20, 4, 16));
  EXPECT_THAT(type("upscale -i in/gray.png -o in", upscaler_, 1).err, HasSubstr("this is an input"));
  EXPECT_THAT(type("upscale -i in --weights-dir in", {}, 1).err, HasSubstr("v0.1.0/RealESRGAN_x4plus.pth"));
}

}  // namespace
}  // namespace gan::cli
