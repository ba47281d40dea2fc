// The program under a script: jobs, signals, a full disk, and an ffmpeg that fails.
#include <csignal>

#include "base/text.h"
#include "tests/cli/program_test.h"

namespace gan::cli {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;
using test::names_in;
using test::Outcome;
using test::RunningProgram;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

class Scripting : public Program {
 protected:
  /// Reading a picture fails if it is cut short.
  int64_t count_whole_pictures() const {
    int64_t count = 0;
    for (const std::string& name : names_in(folder_ / "out")) {
      if (!name.starts_with('.')) count += test::read_png(folder_ / "out" / name).pixels.empty() ? 0 : 1;
    }
    return count;
  }
};

TEST_F(Scripting, JobsMakeAPictureALineAndABadLineFailsAlone) {
  test::write_bytes(folder_ / "jobs", R"({"seed": 2}

{"seed": 3, "truncation": 1, "translate": [0.25, -0.1], "rotate": 30, "output": "deep/er/a.png"}
{"seed": "1-2"}
{"seed": 1, "output": "./deep/er/a.png"}
{"seed": 1, "truncation": 1}
{"output": "a.txt"}
)");
  const std::vector<std::string> arguments = {"--network", small_model_, "--jobs=jobs", "--trunc=0.7",
                                              "--batch=2", "--json",     "--resume"};
  const Outcome outcome = run(arguments, 1);
  EXPECT_THAT(names_in(folder_ / "out"), ElementsAre("job000000.png", "job000004.png"));
  expect_picture("out/job000000.png", "checkpoints/sg3_t_seed2.png");
  expect_picture("deep/er/a.png", "checkpoints/sg3_t_seed3.png");
  expect_picture("out/job000004.png", "checkpoints/sg3_t_seed1.png");
  EXPECT_EQ(json_lines(outcome).at(1), json({{"line", 3}, {"seed", 3}, {"output", "deep/er/a.png"}}));
  EXPECT_THAT(outcome.err,
              AllOf(HasSubstr("jobs, line 4: it asks for 2 pictures"),
                    HasSubstr("line 5: ./deep/er/a.png: line 3 has this output already"),
                    HasSubstr("line 7: a.txt: the name gives no format"), HasSubstr("3 of 6 failed: lines 4,5,7")));
  EXPECT_THAT(run(arguments, 1).err, HasSubstr("Skipped 3 pictures"));
}

TEST_F(Scripting, OneBatchOfJobsMayMixKindsOfNoise) {
  test::write_bytes(folder_ / "jobs",
                    "{\"seed\":1}\n{\"seed\":3,\"noise_mode\":\"none\"}\n{\"seed\":2,\"trunc\":0.7}\n");
  run({"--network", sample("checkpoints/sg2.pkl"), "--jobs=jobs", "--batch=3"});
  expect_picture("out/job000000.png", "checkpoints/sg2_seed1.png");
  expect_picture("out/job000001.png", "checkpoints/sg2_seed3.png");
  expect_picture("out/job000002.png", "checkpoints/sg2_seed2.png");
}

TEST_F(Scripting, APipeIsAnsweredBeforeItsBatchIsFull) {
  RunningProgram program(folder_.path(), {"--network", small_model_, "--jobs=-", "--batch=8"});
  program.send("{\"seed\": 1}\n{\"seed\"");
  EXPECT_EQ(json::parse(program.await_lines(1)), json({{"line", 1}, {"seed", 1}, {"output", "out/job000000.png"}}));
  expect_picture("out/job000000.png", "checkpoints/sg3_t_seed1.png");
  program.send("}\n");
  EXPECT_THAT(program.await_lines(2), HasSubstr(R"({"line":2,"error":"standard input, line 2: )"));
  program.send("{\"seed\": 2}");
  const Outcome outcome = program.wait();
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(json_lines(outcome).at(2)["seed"], 2);
}

TEST_F(Scripting, AFileOfJobsNeverReplacesWhatALaterLineReads) {
  run({"--network", small_model_, "--seed=1", "--save-latents"});
  test::write_bytes(folder_ / "jobs", R"({"seed": 9, "output": "out/seed0001.png"}
{"projected_w": "out/seed0001.npz", "output": "again.png"})");
  EXPECT_THAT(run({"--network", small_model_, "--jobs=jobs", "--save-latents"}, 1).err,
              HasSubstr("line 1: out/seed0001.npz: a line reads this file"));
  expect_picture("again.png", "checkpoints/sg3_t_seed1.png");
}

TEST_F(Scripting, APipeMayRetryANameAndReadWhatWasAnswered) {
  RunningProgram program(folder_.path(),
                         {"--network", sample("checkpoints/sg2_ada_cond.pkl"), "--jobs=-", "--save-latents"});
  program.send("{\"seed\": 1, \"output\": \"a.png\"}\n");
  EXPECT_THAT(program.await_lines(1), HasSubstr("needs a class"));
  program.send("{\"seed\": 1, \"class\": 7, \"output\": \"a.png\"}\n");
  program.await_lines(2);
  program.send(R"({"projected_w": "a.npz", "output": "b.png"})");
  program.wait();
  expect_picture("b.png", "checkpoints/sg2_ada_cond_seed1.png");
  EXPECT_THAT(names_in(folder_.path()), ElementsAre("a.npz", "a.png", "b.npz", "b.png"));
}

TEST_F(Scripting, AStoppedRunLeavesWholeFilesAndResumeCompletesThem) {
  for (const int signal : {SIGKILL, SIGINT, SIGTERM}) {
    fs::remove_all(folder_ / "out");
    RunningProgram program(folder_.path(), {"--network", small_model_, "--seeds=0-4294967295", "--json"});
    program.await_lines(3);
    program.signal(signal);
    const Outcome stopped = program.wait();
    EXPECT_EQ(stopped.status, -signal);
    const int64_t done = count_whole_pictures();
    if (signal != SIGKILL) {
      EXPECT_THAT(stopped.err, HasSubstr("--resume"));
      EXPECT_EQ(std::ssize(json_lines(stopped)), done);
      EXPECT_EQ(std::ssize(names_in(folder_ / "out")), done);
    }
    EXPECT_THAT(run({"--network", small_model_, "--seeds", concat("0-", done + 9), "--resume"}).err,
                HasSubstr(concat("Skipped ", done, " pictures")));
    EXPECT_EQ(count_whole_pictures(), done + 10);
    EXPECT_EQ(std::ssize(names_in(folder_ / "out")), done + 10);
  }
}

TEST_F(Scripting, AFullDiskLeavesNoPartialFileAndKeepsTheOldOne) {
  run({"--network", small_model_, "--seed=1"});
  const std::string line = R"({"seed": 2, "trunc": 0.7, "output": "out/seed0001.png"})";
  RunningProgram program(folder_.path(), {"--network", small_model_, "--jobs=-"});
  program.limit_files_to(2000);
  program.send(line);
  const Outcome outcome = program.wait();
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("out/seed0001.png: cannot write it"));
  EXPECT_THAT(names_in(folder_ / "out"), ElementsAre("seed0001.png"));
  expect_picture("out/seed0001.png", "checkpoints/sg3_t_seed1.png");

  test::write_bytes(folder_ / "jobs", line);
  run({"--network", small_model_, "--jobs=jobs", "--resume"});
  expect_picture("out/seed0001.png", "checkpoints/sg3_t_seed2.png");
}

TEST_F(Scripting, AnInterruptedNpzIsNotWritten) {
  RunningProgram program(folder_.path(), {"--network", small_model_, "--seeds=0-999999", "--format=npz", "--json"});
  program.await_lines(1);
  program.signal(SIGINT);
  EXPECT_THAT(program.wait().err, HasSubstr("samples.npz: interrupted"));
  EXPECT_THAT(names_in(folder_ / "out"), testing::IsEmpty());
}

TEST_F(Scripting, InfoReadsAPicturesSettingsBack) {
  run({"--network", small_model_, "--seed=12", "--trunc=0.25"});
  const json record = json_lines(run({"info", "out/seed0012.png", "--json"})).at(0);
  EXPECT_EQ(record["seed"], 12);
  EXPECT_EQ(record["truncation"], 0.25);
  EXPECT_THAT(run({"info", "out/seed0012.png"}).out, testing::ContainsRegex("model +sg3_t.pkl"));
  EXPECT_THAT(run({"info", sample("checkpoints/sg3_t_seed1.png")}, 1).err, HasSubstr("no record of its settings"));
}

TEST_F(Scripting, VideoWithoutFfmpegSaysSoAndFramesNeedNone) {
  const test::Surroundings bare{.variables = {"PATH=" + folder_.path().string()}};
  const Outcome outcome = test::run_program(folder_.path(), {"video", "--network", small_model_}, bare);
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("out/video.mp4: video needs the program ffmpeg"));
  EXPECT_TRUE(wrote_nothing());
  test::run_program(folder_.path(),
                    {"video", "--network", small_model_, "--seeds=1,2", "--w-frames=1", "--output=frames"}, bare);
  expect_picture("frames/frame000000.png", "checkpoints/sg3_t_seed1.png");
}

TEST_F(Scripting, AnFfmpegThatDiesIsQuotedAndLeavesNoFile) {
  for (const char* death : {"exit 3", "head -c 30000 >/dev/null; kill -9 $$"}) {
    const Outcome outcome =
        test::run_program(folder_.path(), {"video", "--network", small_model_, "--w-frames=1000000"},
                          with_ffmpeg(concat("echo 'my last words' >&2; ", death)));
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, AllOf(HasSubstr("out/video.mp4: ffmpeg "), HasSubstr("my last words")));
    EXPECT_THAT(names_in(folder_ / "out"), testing::IsEmpty());
  }
}

TEST_F(Scripting, AnInterruptedVideoIsNotWritten) {
  const Outcome outcome = test::run_program(folder_.path(), {"video", "--network", small_model_, "--w-frames=1000000"},
                                            with_ffmpeg("head -c 30000 >/dev/null; kill -INT $PPID; exec cat"));
  EXPECT_EQ(outcome.status, -SIGINT);
  EXPECT_THAT(outcome.err, HasSubstr("out/video.mp4: interrupted"));
  EXPECT_THAT(names_in(folder_ / "out"), testing::IsEmpty());
}

TEST_F(Scripting, FlagsThatDoNotGoTogetherAreBadUsage) {
  EXPECT_THAT(run({"--strength=1"}, 2).err, HasSubstr("--strength needs --direction"));
  EXPECT_THAT(run({"--z=a.npy", "--projected-w=b.npy"}, 2).err, HasSubstr("excludes"));
  EXPECT_THAT(run({"--jobs=-", "--format=npz"}, 2).err, HasSubstr("cannot go with --jobs -"));
  EXPECT_THAT(run({"mix", "--rows=1"}, 2).err, HasSubstr("--cols"));
  EXPECT_THAT(run({"video", "--shard=0/2"}, 2).err, HasSubstr("cannot split a video file"));
  EXPECT_TRUE(wrote_nothing());
}

}  // namespace
}  // namespace gan::cli
