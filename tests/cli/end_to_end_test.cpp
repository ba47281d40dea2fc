#include <nlohmann/json.hpp>

#include "base/files.h"
#include "checkpoint/safetensors.h"
#include "tests/cli/program_test.h"
#include "tests/support/files.h"
#include "tests/support/picture.h"
#include "tests/support/recipe.h"

namespace gan::cli {
namespace {

using nlohmann::json;
using test::Outcome;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

TEST_F(Program, AFixedNetworkIsRefusedForRenderingBeforeItIsDownloaded) {
  EXPECT_THAT(run({"--network=codeformer"}, 1).err, HasSubstr("codeformer: this is CodeFormer, which renders no"));
}

// The program is given no PATH and no GPU.
TEST_F(Program, RendersAStyleGan2WithNoToolsAndNoCacheToWrite) {
  test::write_bytes(folder_ / "file", "");
  test::Surroundings surroundings;
  surroundings.cache = folder_ / "file/cache";
  const Outcome outcome = test::run_program(
      folder_.path(), {"--network", sample("checkpoints/sg2.pkl"), "--seeds=3", "--noise-mode=none"}, surroundings);
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.err, HasSubstr("Using cpu"));
  expect_picture("out/seed0003.png", "checkpoints/sg2_seed3.png");
}

TEST_F(Program, FindsFacesWithAConvertedDetectorAndListsWhatFailed) {
  checkpoint::write_safetensors(folder_ / "detector", test::expand_recipe(sample("codeformer/photo_detector.json")));
  run({"convert", "detector", "weights/detection_mobilenet0.25_Final"});
  EXPECT_EQ(json_lines(run({"info", "weights/detection_mobilenet0.25_Final", "--json"})).at(0)["family"],
            "RetinaFace mobile0.25");
  make_folder(folder_ / "box");
  std::filesystem::copy_file(sample("codeformer/photo.png"), folder_ / "box/photo.png");
  test::write_bytes(folder_ / "box/empty.jpg", "");
  std::vector<std::string> arguments{
      "restore", "-i", "box", "--weights-dir", "weights", "--detection_model", "retinaface_mobile0.25"};
  EXPECT_THAT(run(arguments, 1).err, AllOf(HasSubstr("codeformer.pth"), Not(HasSubstr("mobilenet"))));

  arguments.insert(arguments.end(), {"--detect-only", "--json"});
  const Outcome outcome = run(arguments, 1);
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("cropped_faces, with 2 faces"), HasSubstr("1 of 2 failed: box/empty.jpg")));
  const std::vector<json> lines = json_lines(outcome);
  ASSERT_EQ(lines.size(), 2);
  EXPECT_THAT(lines[0]["error"], HasSubstr("box/empty.jpg"));
  EXPECT_EQ(lines[1]["faces"][1]["box"].size(), 4);
  EXPECT_EQ(lines[1]["faces"][1]["landmarks"].size(), 10);
  EXPECT_EQ(test::read_png(folder_ / "results/box_0.5/cropped_faces/photo_01.png").width, 512);

  arguments.insert(arguments.end(), {"--detection-threshold", "1"});
  const Outcome none = run(arguments, 1);
  EXPECT_THAT(none.err, AllOf(HasSubstr("box/photo.png: 0 faces"), HasSubstr("1 file needs a second look"),
                              HasSubstr("no faces (1): box/photo.png. Try --detection-size 1280")));
  EXPECT_EQ(json_lines(none).at(1)["warnings"][0]["kind"], "no_faces");
}

TEST_F(Program, RendersTheDemoAndSaysSo) {
  const Outcome outcome = run({"--seed", "6", "--truncation", "0.7"});
  expect_picture("out/seed0006.png", "demo/seed6_trunc0.7.png");
  EXPECT_EQ(outcome.out, "");
  EXPECT_THAT(outcome.err,
              AllOf(HasSubstr("built-in demo"), HasSubstr("Wrote out/seed0006.png"), Not(HasSubstr("\r"))));
}

TEST_F(Program, RunsACommandLineOfGenImages) {
  const Outcome outcome = run({"--outdir=a/b", "--seeds=2-3", "--translate=0.25,-0.1", "--rotate=30",
                               "--noise-mode=none", "--network=" + small_model_});
  expect_picture("a/b/seed0003.png", "checkpoints/sg3_t_seed3.png");
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("--noise-mode has no effect"), HasSubstr("Wrote 2 pictures to a/b")));
}

TEST_F(Program, JsonSurvivesAPathThatIsNotUtf8) {
  const Outcome outcome = run({"--network", sample("checkpoints/sg3_r_cond.pkl"), "--seed", "1", "--class", "0",
                               "--outdir", "$(a) \"图\xff", "--json", "--quiet", "--device", "cpu"});
  expect_picture("$(a) \"图\xff/seed0001.png", "checkpoints/sg3_r_cond_seed1.png");
  EXPECT_EQ(json::parse(outcome.out), json({{"seed", 1}, {"class", 0}, {"output", "$(a) \"图\uFFFD/seed0001.png"}}));
  EXPECT_EQ(outcome.err, "");
}

TEST_F(Program, ListsFailuresAndDoesTheRest) {
  make_folder(folder_ / "out/seed0002.png");
  const Outcome outcome = run({"--network", small_model_, "--seeds", "1-3", "--json"}, 1);
  expect_picture("out/seed0001.png", "checkpoints/sg3_t_seed1.png");
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("out/seed0002.png"), HasSubstr("1 of 3 failed: --seeds 2\n")));
  std::map<int, bool> failed;
  for (const json& line : json_lines(outcome)) failed[line.at("seed")] = line.contains("error");
  EXPECT_EQ(failed, (std::map<int, bool>{{1, false}, {2, true}, {3, false}}));
}

TEST_F(Program, BadUsageIsFoundBeforeAnyModelLoads) {
  EXPECT_THAT(run({"--network", "absent.pkl", "--seeds", "1,,2"}, 2).err, HasSubstr("'1,,2'"));
  EXPECT_THAT(run({"--network", "absent.pkl", "--benchmark-iterations=2"}, 2).err, HasSubstr("needs --benchmark"));
  EXPECT_THAT(run({"convert", "absent.pkl", "model", "--set", "colour=red"}, 2).err, HasSubstr("colour"));
  EXPECT_TRUE(wrote_nothing());
}

TEST_F(Program, ABadModelIsOneLineAndStatusOne) {
  const Outcome outcome = run({"--network", "absent.pkl", "--quiet"}, 1);
  EXPECT_THAT(outcome.err, testing::MatchesRegex("error: absent.pkl: [^\n]*\n"));
  EXPECT_TRUE(wrote_nothing());
}

TEST_F(Program, ConvertsDescribesAndRendersAFolder) {
  const json converted = json::parse(run({"convert", small_model_, "model", "--json"}).out);
  EXPECT_EQ(converted.at("family"), "StyleGAN3-T");

  const json described = json::parse(run({"info", "model", "--json"}).out);
  EXPECT_EQ(described.at("source"), "sg3_t.pkl");
  EXPECT_EQ(described.at("sha256"), converted.at("sha256"));

  run({"--network", "model", "--seed", "2", "--trunc", "0.7"});
  expect_picture("out/seed0002.png", "checkpoints/sg3_t_seed2.png");
}

TEST_F(Program, ConvertsForAnotherProgram) {
  const json written = json::parse(run({"convert", small_model_, "model.pt", "--to", "state-dict", "--json"}).out);
  EXPECT_THAT(written.at("constructor").get<std::string>(), HasSubstr("networks_stylegan3.Generator(z_dim="));
  const json described = json::parse(run({"info", "model.pt", "--json"}).out);
  EXPECT_EQ(described.at("to"), "state-dict");
  EXPECT_EQ(described.at("constructor"), written.at("constructor"));
  EXPECT_THAT(run({"convert", small_model_, "model.pkl", "--to", "state-dict"}, 2).err, HasSubstr("Name it .pt"));
}

TEST_F(Program, InfoDescribesAPresetOrTheBuild) {
  EXPECT_EQ(type("info --network demo").out, type("info demo").out);
  EXPECT_THAT(run({"info", "random:stylegan3-r-256"}).out, AllOf(HasSubstr("StyleGAN3-R"), HasSubstr("L14_256_3")));
  EXPECT_THAT(run({"info"}).out, AllOf(HasSubstr("libtorch"), HasSubstr("No GPU")));
}

TEST_F(Program, InfoChecksTheKernels) {
  const json report = json::parse(run({"info", "--check", "--json"}).out);
  EXPECT_EQ(report.at("device"), "cpu");
  EXPECT_EQ(report.at("comparisons").at(0).at("passed"), true);
  EXPECT_THAT(run({"info", "--check", "random:stylegan3-r-256"}, 2).err, HasSubstr("takes no model"));
}

TEST_F(Program, TheOperatorsBenchmarkCountsTheBytesOfEachCall) {
  const json report = json::parse(run({"--benchmark=ops", "--benchmark-iterations=1", "--json"}).out);
  EXPECT_EQ(report.at("shape"), json({1, 64, 256, 256}));
  std::map<std::string, double> maps;
  for (const json& time : report.at("operators")) {
    const double gb_per_s = time.at("gb_per_s");
    maps[time.at("op").get<std::string>() + " " + time.at("call").get<std::string>()] =
        1e6 * gb_per_s * time.at("ms").get<double>() / (4 << 22);
    EXPECT_DOUBLE_EQ(time.at("share_of_copy").get<double>(), gb_per_s / report.at("copy_gb_per_s").get<double>());
  }
  EXPECT_DOUBLE_EQ(maps["bias_act lrelu, backward"], 3);
  EXPECT_DOUBLE_EQ(maps["upfirdn2d blur"], 2);
  EXPECT_DOUBLE_EQ(maps["filtered_lrelu up 4"], 1.25);
  EXPECT_TRUE(wrote_nothing());
}

TEST_F(Program, ABenchmarkReportsAndKeepsNoFiles) {
  const json report =
      json::parse(run({"--network", small_model_, "--benchmark=layers", "--benchmark-iterations=2", "--json"}).out);
  EXPECT_EQ(report.at("device"), "cpu");
  EXPECT_EQ(report.at("precision"), "fp32");
  EXPECT_EQ(report.at("iterations"), 2);
  for (const char* key : {"batch", "ms_per_image", "ms_per_image_end_to_end", "peak_memory_mib", "load_seconds"}) {
    EXPECT_GT(report.at(key).get<double>(), 0) << key;
  }
  EXPECT_TRUE(report.at("layers").at(0).contains("floor_ms"));
  EXPECT_TRUE(wrote_nothing());
}

}  // namespace
}  // namespace gan::cli
