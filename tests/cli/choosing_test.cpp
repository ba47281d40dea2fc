// Sweeps, variations, contact sheets and --from, with the real program.
#include <csignal>

#include "tests/cli/program_test.h"

namespace gan::cli {
namespace {

namespace fs = std::filesystem;
using test::names_in;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

class Choosing : public Program {
 protected:
  std::vector<std::string> conditional_{"--network", sample("checkpoints/sg2_ada_cond.pkl")};
  std::vector<std::string> plain_{"--network", small_model_};
};

TEST_F(Choosing, EachPictureOfASweepIsTheOneThatItsOwnFlagsGive) {
  const auto lines = json_lines(type("--seed 7 --class 0,2 --truncation 0.5,1,0.50 --json", conditional_));
  EXPECT_THAT(names_in(folder_ / "out"), ElementsAre("seed0007_class0_trunc0.5.png", "seed0007_class0_trunc1.png",
                                                     "seed0007_class2_trunc0.5.png", "seed0007_class2_trunc1.png"));
  EXPECT_EQ(lines.at(2), R"({"seed":7,"truncation":0.5,"class":2,"output":"out/seed0007_class2_trunc0.5.png"})"_json);
  EXPECT_THAT(type("--seed 7 --class 2 --truncation 0.5 -o one.png --outdir idle", conditional_).err,
              HasSubstr("--outdir has no effect with -o"));
  EXPECT_EQ(test::read_bytes(folder_ / "one.png"), test::read_bytes(folder_ / "out/seed0007_class2_trunc0.5.png"));
  EXPECT_GT(levels_between("one.png", "out/seed0007_class0_trunc0.5.png"), 10);
  EXPECT_THAT(type("--class 0,99", conditional_, 1).err, HasSubstr("has no class 99"));
  EXPECT_THAT(type("--class 0,1 -o two.png", conditional_, 2).err, HasSubstr("-o names one picture, but there are 2"));
}

TEST_F(Choosing, AnEditSumsItsDirectionsOverAMixAndIsRecorded) {
  type("directions --components 3 --samples 500 --seed 2", plain_);
  const std::string along = " --direction out/directions.npz ";
  type("--seed 5 --save-latents -o out/donor.png", plain_);
  type("--seed 1 --mix-w out/donor.npz --mix-styles 4-9" + along + "--edit 0=3,2=-2 --strength 0.5 -o out/sum.png",
       plain_);
  type("--seed 1 --mix-seed 5 --mix-styles 4-9" + along + "--component 0 --strength 1.5 --save-latents -o half.png",
       plain_);
  type("--projected-w half.npz" + along + "--component 2 --strength -1 -o steps.png", plain_);
  EXPECT_LE(levels_between("out/sum.png", "steps.png"), 1);
  EXPECT_GT(levels_between("out/sum.png", "half.png"), 5);
  type("--from out/sum.png -o again.png", plain_);
  EXPECT_EQ(test::read_bytes(folder_ / "again.png"), test::read_bytes(folder_ / "out/sum.png"));
  EXPECT_THAT(type("--edit 3=1" + along + "--json", plain_, 1).err, HasSubstr("Pass --edit with a number from 0 to 2"));
  EXPECT_THAT(type("--edit 3" + along + "--json", plain_, 2).err, HasSubstr("'3' is not K=LENGTH"));
}

TEST_F(Choosing, ASweepIsShardedAndResumed) {
  const std::string sweep = "--class all --variations 2 --json";
  const size_t first = json_lines(type(sweep + " --shard 1/2", conditional_)).size();
  const auto all = json_lines(type(sweep + " --resume", conditional_));
  ASSERT_EQ(all.size(), 2 * first);
  for (size_t i = 0; i < all.size(); ++i) EXPECT_EQ(all[i].contains("skipped"), i % 2 == 1) << all[i];
  EXPECT_FALSE(json_lines(type(sweep + " --resume --radius 1", conditional_)).at(0).contains("skipped"));
}

TEST_F(Choosing, AHugeSweepStartsAtOnceAndAnEndlessOneIsRefused) {
  test::RunningProgram program(folder_.path(), {"--network", small_model_, "--seeds=0-4294967295", "--truncation=0.5,1",
                                                "--variations=1000", "--json"});
  EXPECT_THAT(program.await_lines(2), HasSubstr("seed0000_trunc0.5_var01.png"));
  program.signal(SIGINT);
  EXPECT_EQ(program.wait().status, -SIGINT);
  EXPECT_THAT(type("--seeds 0-4294967295 --variations 2000000000", plain_, 1).err,
              HasSubstr("this sweep has more than"));
}

TEST_F(Choosing, VariationsLieAsNearAsTheRadiusSays) {
  test::write_bytes(folder_ / "jobs", R"({"output": "centre.png"}
{"variation": 1, "radius": 0, "output": "none.png"}
{"variation": 1, "radius": 0.05, "output": "near.png"}
{"variation": 1, "output": "usual.png"}
{"variations": 2}
{"truncation": [0.5, 0.7]})");
  EXPECT_THAT(type("--seed 3 --jobs jobs", plain_, 1).err,
              AllOf(HasSubstr("line 5: it asks for 2"), HasSubstr("line 6: it asks for 2")));
  type("--seed 3 --variations 2", plain_);
  EXPECT_LE(levels_between("centre.png", "none.png"), 1);
  EXPECT_LT(levels_between("centre.png", "near.png"), levels_between("centre.png", "usual.png") / 2);
  EXPECT_EQ(levels_between("usual.png", "out/seed0003_var01.png"), 0);
  EXPECT_GT(levels_between("usual.png", "out/seed0003_var00.png"), 3);
  EXPECT_FALSE(record_of("usual.png").contains("radius"));
}

TEST_F(Choosing, ASheetOfThumbnailsHoldsEveryPictureAndItsLabel) {
  type("--seeds 0-4 --truncation 0.5,1 --thumbnail 48", plain_);
  const test::Picture bare = test::read_png(folder_ / "out/grid.png");
  EXPECT_THAT((std::array{bare.width, bare.height}), ElementsAre(4 * 48, 3 * 48));
  type("--seed 0 --truncation 0.5 --size 48x48 -o cell.png", plain_);
  const test::Picture cell = test::read_png(folder_ / "cell.png");
  EXPECT_TRUE(std::equal(cell.pixels.begin(), cell.pixels.begin() + 48 * 3, bare.pixels.begin()));

  type("--from out/grid.png --labels -o labelled", plain_);
  const test::Picture labelled = test::read_png(folder_ / "labelled/grid.png");
  const auto corner = [](const test::Picture& sheet, int top) {
    const auto start = sheet.pixels.begin() + top * sheet.width * 3;
    return std::vector(start, start + 30 * 3);
  };
  EXPECT_THAT(corner(labelled, 6), AllOf(testing::Each(testing::AnyOf(0, 255)), testing::Contains(255)));
  EXPECT_EQ(corner(labelled, 47), corner(bare, 47));
  EXPECT_EQ(levels_between("out/seed0001_trunc1.png", "labelled/seed0001_trunc1.png"), 0);
}

TEST_F(Choosing, FromGivesTheSameFileAndOtherFlagsWin) {
  type(
      "--seed 5 --class 1 --truncation 0.6 --noise-mode random --variation 2 --radius 0.5 --size 20x12 --fit pad "
      "--quality 70 -o a.jpg",
      conditional_);
  type("--from a.jpg -o b.jpg", conditional_);
  EXPECT_EQ(test::read_bytes(folder_ / "a.jpg"), test::read_bytes(folder_ / "b.jpg"));

  test::write_bytes(folder_ / "config", R"({"class": 0, "from": "a.jpg"})");
  type("--truncation 0.9 --config config --variations 1 -o c.png", conditional_);
  const nlohmann::json record = record_of("c.png");
  EXPECT_THAT((std::array<double, 4>{record["seed"], record["class"], record["truncation"], record["variation"]}),
              ElementsAre(5, 0, 0.9, 0));

  EXPECT_THAT(type("--from a.jpg -o d.png", plain_, 1).err,
              AllOf(HasSubstr("a.jpg: it was made with another model"), HasSubstr("sg2_ada_cond.pkl")));
  EXPECT_THAT(type("--from a.jpg -o a.jpg", conditional_, 1).err, HasSubstr("this is an input"));
  EXPECT_THAT(run({"--from", sample("demo/seed0.png")}, 2).err, HasSubstr("it has no record"));
  EXPECT_THAT(run({"--from", "absent.png"}, 2).err, HasSubstr("absent.png"));
  EXPECT_FALSE(fs::exists(folder_ / "d.png"));
}

TEST_F(Choosing, FromFindsTheLatentsAndTheModelAndRefusesOthers) {
  fs::copy_file(small_model_, folder_ / "mine.pkl");
  type("--network mine.pkl --seeds 1,2 --save-latents");
  type("--network mine.pkl --projected-w out/seed0001.npz");
  type("--from out/proj00.png -o again.png");
  EXPECT_EQ(levels_between("again.png", "out/proj00.png"), 0);
  type("--from out/proj00.png --seed 2 -o seed.png");
  EXPECT_EQ(levels_between("seed.png", "out/seed0002.png"), 0);

  fs::rename(folder_ / "out/seed0002.npz", folder_ / "out/seed0001.npz");
  EXPECT_THAT(type("--from out/proj00.png -o other.png", {}, 1).err, HasSubstr("other latents"));
  fs::remove(folder_ / "out/seed0001.npz");
  EXPECT_THAT(type("--from out/proj00.png", {}, 2).err, HasSubstr("Name it with --projected-w"));
}

TEST_F(Choosing, FromFindsItsLatentAmongSeveralFiles) {
  type("--seeds 1,2 --save-latents -o latents", plain_);
  type("--projected-w latents -o latents", plain_);
  type("--from latents/proj01.png -o named.png", plain_);
  type("--from latents/proj01.png --projected-w latents -o among.png", plain_);
  EXPECT_EQ(levels_between("named.png", "latents/proj01.png"), 0);
  EXPECT_EQ(levels_between("among.png", "latents/proj01.png"), 0);
  type("--from latents/proj01.png --projected-w latents/seed0001.npz -o other.png", plain_);
  EXPECT_EQ(levels_between("other.png", "latents/proj00.png"), 0);
}

TEST_F(Choosing, AFavouriteFromASheetComesAlone) {
  type("--seeds 0-2 --labels --truncation 0.5", plain_);
  type("--from out/grid.png --seed 2 -o pick/it.png", plain_);
  EXPECT_THAT(names_in(folder_ / "pick"), ElementsAre("it.png"));
  EXPECT_EQ(levels_between("pick/it.png", "out/seed0002.png"), 0);

  test::write_bytes(folder_ / "jobs", R"({"seed": 3})");
  type("--jobs jobs --grid 1x1", plain_);
  EXPECT_THAT(type("--from out/grid.png -o never", plain_, 2).err, HasSubstr("came from --jobs"));
}

TEST_F(Choosing, FromKnowsAPreset) {
  type("--network random:stylegan2-256 -o a.png");
  type("--from a.png -o b.png");
  EXPECT_EQ(levels_between("a.png", "b.png"), 0);
}

TEST_F(Choosing, AMixComesBackThroughMix) {
  type("mix --rows 1 --cols 2 --styles 0-2 --thumbnail 16 --labels", plain_);
  EXPECT_EQ(test::read_png(folder_ / "out/grid.png").width, 32);
  EXPECT_THAT(type("--from out/1-2.png", plain_, 2).err, HasSubstr("gan-generate mix --from"));
  type("mix --from out/1-2.png -o again", plain_);
  EXPECT_EQ(levels_between("out/1-2.png", "again/1-2.png"), 0);
  EXPECT_THAT(type("mix --rows 1 --cols 2 --truncation 0.5,1", plain_, 2).err, HasSubstr("mix takes one --truncation"));
}

}  // namespace
}  // namespace gan::cli
