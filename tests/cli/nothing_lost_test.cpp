// The program among closed streams, limits, signals and odd names: it loses nothing, and leaves nothing behind.
#include <sys/stat.h>

#include <csignal>
#include <thread>

#include "base/process.h"
#include "base/text.h"
#include "checkpoint/safetensors.h"
#include "tests/cli/program_test.h"
#include "tests/support/recipe.h"
#include "tests/support/sanitizer.h"

namespace gan::cli {
namespace {

namespace fs = std::filesystem;
using test::names_in;
using test::Outcome;
using test::read_bytes;
using test::RunningProgram;
using test::write_bytes;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using Words = std::vector<std::string>;

Words operator+(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

/// Waits up to two minutes for `condition`.
bool eventually(const std::function<bool()>& condition) {
  for (int tries = 0; tries < 12000 && !condition(); ++tries)
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  return condition();
}

class NothingLost : public Program {
 protected:
  Outcome run_after(const std::string& shell_prefix, const Words& arguments) const {
    return test::run_program(folder_.path(), arguments, {.shell_prefix = shell_prefix});
  }

  /// The arguments that cut the crops out of a photo, which takes the one face network that is quick to make.
  Words finding_faces() const {
    checkpoint::write_safetensors(tools_ / "detection_mobilenet0.25_Final.safetensors",
                                  test::expand_recipe(sample("codeformer/photo_detector.json")));
    return {"restore",
            "--detect-only",
            "--detection-model=retinaface_mobile0.25",
            "--weights-dir",
            tools_.path(),
            "-i",
            sample("codeformer/photo.png")};
  }

  /// The commands that render, each with 24 pictures or more to write into `out`.
  static std::vector<Words> rendering() {
    return {{"--seeds=0-23"}, {"mix", "--rows=0-3", "--cols=4-7"}, {"video", "--w-frames=6", "--output=out"}};
  }

  /// The command's ffmpeg leaves its process number in the file `pid`, and then does nothing.
  std::unique_ptr<RunningProgram> with_stalled_ffmpeg(const Words& command, int& pid) const {
    fs::remove(folder_ / "pid");
    auto program = std::make_unique<RunningProgram>(folder_.path(), command,
                                                    with_ffmpeg("echo $$ >new; mv new pid; exec sleep 1000"));
    EXPECT_TRUE(eventually([&] { return fs::exists(folder_ / "pid"); }));
    pid = std::stoi(read_bytes(folder_ / "pid"));
    return program;
  }

  static void flip_a_bit(const fs::path& file) {
    std::string bytes = read_bytes(file);
    bytes[bytes.size() * 2 / 3 / 4 * 4] ^= 1;
    write_bytes(file, bytes);
  }

  static bool has_ended(int pid) {
    std::error_code gone;
    return fs::read_symlink(concat("/proc/", pid, "/exe"), gone).empty();
  }
};

TEST_F(NothingLost, AClosedStandardStreamIsNeverGivenToAFile) {
  const std::vector<std::pair<Words, std::string>> commands = {
      {{"--network", small_model_, "--seeds=0-2", "--format=npz"}, "out/samples.npz"},
      {{"mix", "--network", small_model_, "--rows=1", "--cols=2", "--format=npz"}, "out/samples.npz"},
      {{"video", "--network", small_model_, "--w-frames=1", "--format=npz", "--output=out"}, "out/samples.npz"},
      {finding_faces() + Words{"-o", "out"}, "out/cropped_faces/photo_00.png"},
      {{"convert", small_model_, "out"}, "out/model.safetensors"}};
  for (const auto& [arguments, file] : commands) {
    run(arguments);
    const std::string clean = read_bytes(folder_ / file);
    for (const char* closing : {"exec >&-", "exec <&- 2>&-"}) {
      fs::remove_all(folder_ / "out");
      const Outcome outcome = run_after(closing, arguments + Words{"--json", "--verbose"});
      EXPECT_EQ(outcome.status, outcome.out.empty() ? 1 : 0) << file << " " << closing;
      EXPECT_TRUE(read_bytes(folder_ / file) == clean) << file << " " << closing;
    }
  }
}

TEST_F(NothingLost, ARunKeepsAModelThatIsCutShortUnderIt) {
  for (const Words& command : rendering()) {
    fs::remove_all(folder_ / "out");
    run({"convert", small_model_, "model"});
    RunningProgram program(folder_.path(), command + Words{"--network=model", "--threads=1"});
    ASSERT_TRUE(eventually([&] { return fs::exists(folder_ / "out"); }));
    fs::resize_file(folder_ / "model/model.safetensors", 0);
    EXPECT_EQ(program.wait().status, 0) << command[0];

    const std::string last = "out/" + names_in(folder_ / "out").back();
    const std::string made = read_bytes(folder_ / last);
    fs::remove(folder_ / last);
    run(command + Words{"--network", small_model_, "--threads=1", "--resume"});
    EXPECT_TRUE(read_bytes(folder_ / last) == made) << command[0];
  }
}

TEST_F(NothingLost, AFlippedBitIsRefusedByEveryCommand) {
  run({"convert", small_model_, "model"});
  flip_a_bit(folder_ / "model/model.safetensors");
  run({"--network", small_model_, "--save-latents", "--outdir=latents"});
  flip_a_bit(folder_ / "latents/seed0000.npz");
  const Words faces = finding_faces();
  const fs::path detector = tools_ / "detection_mobilenet0.25_Final";
  run({"convert", detector.string() + ".safetensors", detector});
  flip_a_bit(detector / "model.safetensors");

  std::vector<Words> commands = {
      {"info", "model"},
      {"convert", "model", "out"},
      {"--network", small_model_, "--projected-w=latents/seed0000.npz"},
      {"video", "--network", small_model_, "--direction=latents/seed0000.npz", "--output=out"},
      faces + Words{"-o", "out"}};
  for (const Words& command : rendering()) commands.push_back(command + Words{"--network=model"});
  for (const Words& command : commands) EXPECT_THAT(run(command, 1).err, HasSubstr("damaged")) << command[0];
  EXPECT_FALSE(fs::exists(folder_ / "out"));
}

TEST_F(NothingLost, ALineWhoseLatentTheArchiveWouldReplaceFails) {
  write_bytes(folder_ / "jobs", R"({"seed": 1, "output": "out/samples.png"})");
  EXPECT_THAT(run({"--network", small_model_, "--jobs=jobs", "--format=npz", "--save-latents"}, 1).err,
              HasSubstr("line 1: out/samples.npz: --format npz writes this file"));
}

TEST_F(NothingLost, ALineThatWouldReplaceALatentInAFolderThatIsReadFails) {
  run({"--network", small_model_, "--seed=1", "--save-latents", "--outdir=latents"});
  write_bytes(folder_ / "jobs", R"({"seed": 9, "output": "latents/seed0001.png"}
{"seed": 8, "output": "latents/new.png"}
{"projected_w": "latents", "output": "again.png"})");
  EXPECT_THAT(run({"--network", small_model_, "--jobs=jobs", "--save-latents", "--overwrite"}, 1).err,
              AllOf(HasSubstr("line 1: latents/seed0001.npz: a line reads this file"), HasSubstr("1 of 3 failed")));
  expect_picture("again.png", "checkpoints/sg3_t_seed1.png");
}

TEST_F(NothingLost, ALinesOutputFollowsTheRuleAndAConfigIsAnInput) {
  write_bytes(folder_ / "holiday.jpg", "mine");
  write_bytes(folder_ / "jobs", R"({"output": "holiday.jpg"})");
  run({"--network", small_model_, "--jobs=jobs"});
  EXPECT_EQ(read_bytes(folder_ / "holiday.jpg.~1~"), "mine");

  write_bytes(folder_ / "model.json", R"({"overwrite": true})");
  EXPECT_THAT(run({"convert", small_model_, ".", "--config=model.json"}, 1).err,
              HasSubstr("model.json: this is an input"));
}

TEST_F(NothingLost, TooLittleMemoryEndsWithAMessageAboutMemoryOrInASmallerBatch) {
  if (test::kSanitized) GTEST_SKIP() << "a sanitizer cannot start under a limit on memory";
  std::vector<Words> commands = rendering();
  commands.push_back(finding_faces());
  for (const auto& [command, weights] : {std::pair("colorize", "colorization"), {"inpaint", "inpainting"}}) {
    write_bytes(tools_ / concat("codeformer_", weights, ".pth"), "The threads fail before this does.");
    commands.push_back({command, "--weights-dir", tools_.path(), "-i", sample("codeformer/face.png")});
  }
  for (const Words& command : commands) {
    const Outcome outcome = run_after("ulimit -s 8192; ulimit -d 976562", command + Words{"--threads=128"});
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, AllOf(HasSubstr("out of memory"), HasSubstr("fewer --threads")));
  }
  for (const int megabytes : {900, 1100, 1200, 1300}) {
    const Outcome outcome = run_after(concat("ulimit -d ", megabytes * 1000),
                                      {"--network=random:stylegan2-256", "--seeds=0-7", "--batch=8", "--threads=2"});
    EXPECT_THAT(outcome.status, testing::AnyOf(0, 1)) << megabytes;
    EXPECT_THAT(outcome.err, AllOf(Not(HasSubstr("primitive")), Not(HasSubstr("smaller --batch")))) << megabytes;
    if (outcome.status != 0) {
      EXPECT_THAT(outcome.err, testing::ContainsRegex("error: .*out of memory")) << megabytes;
    }
  }
}

TEST_F(NothingLost, AStalledFfmpegEndsWithTheProgram) {
  for (const int signal : {SIGTERM, SIGKILL}) {
    int pid = 0;
    const auto program = with_stalled_ffmpeg({"video", "--network", small_model_, "--w-frames=999"}, pid);
    program->signal(signal);
    EXPECT_EQ(program->wait().status, -signal);
    EXPECT_TRUE(eventually([&] { return has_ended(pid); }));
    EXPECT_EQ(names_in(folder_ / "out").size(), signal == SIGKILL ? 1 : 0);
  }
}

TEST_F(NothingLost, AStalledFfmpegEndsWithARestoration) {
  const std::optional<fs::path> ffmpeg = find_program("ffmpeg"), ffprobe = find_program("ffprobe");
  if (!ffmpeg || !ffprobe) GTEST_SKIP() << "no ffmpeg on the PATH";
  test::run_program(folder_.path(), {"video", "--network", small_model_, "--w-frames=1"},
                    {.variables = {"PATH=" + ffmpeg->parent_path().string()}});
  fs::create_symlink(*ffprobe, tools_ / "ffprobe");
  for (const int signal : {SIGTERM, SIGKILL}) {
    int pid = 0;
    const auto program = with_stalled_ffmpeg(finding_faces() + Words{"-i", "out/video.mp4"}, pid);
    program->signal(signal);
    EXPECT_EQ(program->wait().status, -signal);
    EXPECT_TRUE(eventually([&] { return has_ended(pid); }));
  }
}

TEST_F(NothingLost, WhatAKilledConversionLeavesGoesWithTheNext) {
  // A pipe that nobody reads holds the conversion up once its hidden files are written.
  fs::create_directory(folder_ / "out");
  ASSERT_EQ(::mkfifo((folder_ / "out/model.safetensors").c_str(), 0600), 0);
  RunningProgram program(folder_.path(), {"convert", small_model_, "out"});
  ASSERT_TRUE(eventually([&] { return names_in(folder_ / "out").size() > 1; }));
  program.signal(SIGKILL);
  program.wait();
  fs::remove(folder_ / "out/model.safetensors");
  ASSERT_THAT(names_in(folder_ / "out"), testing::Contains(testing::EndsWith(".part")));
  run({"convert", small_model_, "out"});
  EXPECT_THAT(names_in(folder_ / "out"), testing::ElementsAre("model.json", "model.safetensors"));
}

TEST_F(NothingLost, AStoppedBenchmarksFolderGoesThenOrWithTheNextOne) {
  const test::Surroundings here{.variables = {"TMPDIR=" + folder_.path().string()}};
  const Words benchmark{"--network", small_model_, "--benchmark"};
  for (const int signal : {SIGTERM, SIGKILL}) {
    // The trial of a large mix goes on for long enough to be stopped.
    RunningProgram program(folder_.path(),
                           Words{"mix", "--rows=0-99", "--cols=100-199", "--benchmark-iterations=1"} + benchmark, here);
    ASSERT_TRUE(eventually([&] { return !wrote_nothing() && !fs::is_empty(folder_ / names_in(folder_.path())[0]); }));
    program.signal(signal);
    EXPECT_EQ(program.wait().status, -signal);
    EXPECT_EQ(wrote_nothing(), signal == SIGTERM);
  }
  EXPECT_EQ(test::run_program(folder_.path(), benchmark + Words{"--benchmark-iterations=1"}, here).status, 0);
  EXPECT_TRUE(wrote_nothing());
}

TEST_F(NothingLost, EscapeSequencesAreShownAndNotObeyed) {
  const std::string name =
      "a\x1b]0;title\a\xC2\x9B"
      "2J\r";
  const std::string shown = R"(a\u001b]0;title\u0007\u009b2J)";
  fs::copy_file(small_model_, folder_ / name);
  write_bytes(folder_ / "jobs", R"({"seed": "a\u001b]0;title\u0007\u009b2J"})");
  for (const Words& arguments : {Words{"info", name},
                                 {"info", name, "--json"},
                                 {"convert", small_model_, name + "out"},
                                 {"--network", name, "--outdir", name + "out"},
                                 {"--network", small_model_, "--jobs=jobs"},
                                 {"mix", "--rows=1", "--cols=2", "--network", name + "gone"},
                                 {"video", "--output=frames", "--network", name + "gone"},
                                 {"restore", "-i", name + ".png"},
                                 {"colorize", "-i", name + ".png"},
                                 {"inpaint", "-i", name + ".png"},
                                 {"models", "pull", name},
                                 {name}}) {
    const Outcome outcome = test::run_program(folder_.path(), arguments);
    EXPECT_THAT(outcome.out + outcome.err, HasSubstr(shown)) << arguments[0];
    EXPECT_EQ((outcome.out + outcome.err).find_first_of("\x1b\a\x9B\r"), std::string::npos) << arguments[0];
  }
}

TEST_F(NothingLost, ATextWithoutAnEndIsRefused) {
  EXPECT_THAT(run({"--config=/dev/zero"}, 2).err, HasSubstr("/dev/zero: line 1 goes on for over 64 MiB"));
  EXPECT_THAT(run({"--network", small_model_, "--jobs=/dev/zero"}, 1).err, HasSubstr("goes on for over 64 MiB"));
}

TEST_F(NothingLost, InfoSaysWhatOurFilesAndOthersAre) {
  run(finding_faces() + Words{"-o", "out", "--format=jpg"});
  const nlohmann::json record = json_lines(run({"info", "out/cropped_faces/photo_00.jpg", "--json"})).at(0);
  EXPECT_EQ(record["command"], "restore");
  EXPECT_EQ(record["input"], "photo.png");

  test::run_program(folder_.path(), {"video", "--network", small_model_, "--w-frames=1"},
                    with_ffmpeg(R"(for last; do :; done; cat >/dev/null; printf '\0\0\0\10ftyp' >"${last#file:}")"));
  EXPECT_EQ(json_lines(run({"info", "out/video.mp4", "--json"})).at(0)["w_frames"], 1);
  write_bytes(folder_ / "theirs.mov", std::string("\0\0\0\10ftyp", 8));
  EXPECT_THAT(run({"info", "theirs.mov"}, 1).err, HasSubstr("this is a video with no record"));

  fs::resize_file(folder_ / "out/cropped_faces/photo_00.jpg", 2000);
  EXPECT_THAT(run({"info", "out/cropped_faces/photo_00.jpg"}, 1).err, HasSubstr("made this file, but it is cut short"));
}

}  // namespace
}  // namespace gan::cli
