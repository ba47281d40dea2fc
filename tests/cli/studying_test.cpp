// The real program's project, directions and metrics, as the manual uses them.
#include <csignal>

#include "base/text.h"
#include "tests/cli/program_test.h"
#include "tests/support/feature_weights.h"

namespace gan::cli {
namespace {

class Studying : public Program {
 protected:
  static std::string weights_flag(const std::vector<weights::FixedNetwork>& networks) {
    return concat("--weights-dir=", test::recipe_weights(networks).string());
  }

  std::vector<std::string> projection(const std::string& steps, const std::string& video) const {
    using enum weights::FixedNetwork;
    return {"project",
            "--network=" + sample("checkpoints/sg2.pkl"),
            "--target=" + sample("checkpoints/sg2_seed1.png"),
            "--num-steps=" + steps,
            "--save-video",
            video,
            weights_flag({kVgg16Trunk, kLpipsHeads}),
            "--json"};
  }
};

TEST_F(Studying, APictureBecomesALatentAndThenAnEdit) {
  const nlohmann::json found = json_lines(run(projection("3", "False"))).at(0);
  for (const char* key : {"target", "output", "latents", "lpips", "psnr", "seconds"})
    EXPECT_TRUE(found.contains(key)) << key;
  EXPECT_EQ(found["steps"], 3);

  const std::string network = "--network=" + sample("checkpoints/sg2.pkl");
  const nlohmann::json bank =
      json_lines(run({"directions", network, "--components=2", "--samples=500", "--json"})).at(0);
  EXPECT_EQ(bank["stdev"].size(), 2);
  const std::vector<std::string> edit{network,       "--projected-w", found["latents"],
                                      "--direction", bank["output"],  "--strength=0,20"};
  EXPECT_THAT(run(edit, 1).err, testing::HasSubstr("--component"));
  std::vector<std::string> chosen = edit;
  chosen.emplace_back("--component=1");
  run(chosen);
  const auto levels_from_projection = [&](const char* name) {
    return test::compare(test::read_png(folder_ / name).pixels, test::read_png(folder_ / "out/proj.png").pixels).worst;
  };
  EXPECT_LE(levels_from_projection("out/proj00_00.png"), 1);
  EXPECT_GT(levels_from_projection("out/proj00_01.png"), 10);
}

TEST_F(Studying, AnInterruptedProjectionKeepsItsBestAndIsNotTakenForFinished) {
  const test::Outcome stopped = test::run_program(folder_.path(), projection("1000", "True"),
                                                  with_ffmpeg("head -c 30000 >/dev/null; kill -INT $PPID; exec cat"));
  EXPECT_EQ(stopped.status, -SIGINT) << stopped.err;
  EXPECT_LT(json_lines(stopped).at(0)["steps"], 1000);
  EXPECT_THAT(test::names_in(folder_ / "out"),
              testing::ElementsAre("compare.png", "proj.png", "projected_w.npz", "target.png"));
  EXPECT_EQ(json_lines(run({"info", "out/projected_w.npz", "--json"})).at(0)["incomplete"], true);
}

TEST_F(Studying, ARunsFolderGivesNvidiasLinesATableAndAChart) {
  namespace fs = std::filesystem;
  fs::create_directory(folder_ / "run");
  fs::copy_file(sample("checkpoints/sg3_t.pkl"), folder_ / "run/network-snapshot-000000.pkl");
  fs::copy_file(sample("checkpoints/sg3_gray.pkl"), folder_ / "run/network-snapshot-000200.pkl");
  std::vector<std::string> arguments{"metrics", "--network=run", "--metrics=eqt50k_int", "--samples=4"};
  EXPECT_THAT(run(arguments).out, testing::ContainsRegex(" \\*\n.*Best by eqt4_int: run/network-snapshot-000[02]00"));

  arguments.emplace_back("--json");
  const std::vector<nlohmann::json> lines = json_lines(run(arguments));
  ASSERT_EQ(lines.size(), 3);
  const size_t best = lines[0]["results"]["eqt4_int"] < lines[1]["results"]["eqt4_int"] ? 1 : 0;
  EXPECT_EQ(lines[2]["best"]["eqt4_int"], lines[best]["snapshot_pkl"]);
  EXPECT_EQ(lines[2]["chart"], "out/metrics.svg");
  EXPECT_EQ(json_lines(run({"info", "out/metrics.svg", "--json"})).at(0)["command"], "metrics");
}

TEST_F(Studying, BadUsageIsFoundBeforeAnyModelLoads) {
  for (const auto& [arguments, cure] : std::vector<std::pair<std::vector<std::string>, const char*>>{
           {{"project"}, "--target"},
           {{"project", "--target=a.png", "--detection-model=retinaface_resnet50"}, "needs --align"},
           {{"project", "--target=a.png", "--space=z"}, "w+"},
           {{"metrics"}, "--data"},
           {{"metrics", "--metrics=fid10k", "--data=a.zip"}, "--samples"},
           {{"metrics", "--images=a", "--metrics=ppl2_wend"}, "cannot go with --images"},
           {{"metrics", "--metrics=is50k", "--samples=9", "--mirror=1"}, "at least 10"},
           {{"--component=1"}, "needs --direction"}}) {
    EXPECT_THAT(run(arguments, 2).err, testing::HasSubstr(cure));
  }
  EXPECT_TRUE(wrote_nothing());
}

}  // namespace
}  // namespace gan::cli
