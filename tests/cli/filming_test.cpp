// A video's timing, sound and codec, with the real program.
#include "base/process.h"
#include "media/ffmpeg.h"
#include "media/video.h"
#include "tests/cli/program_test.h"
#include "tests/support/upscaler_weights.h"

namespace gan::cli {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class Filming : public Program {
 protected:
  test::Outcome film(const std::string& flags, std::vector<std::string> more = {}, int status = 0) const {
    if (flags.find("--network") == std::string::npos) more.insert(more.end(), {"--network", small_model_});
    return type("video " + flags, more, status);
  }
  static std::string frame(int number) { return "frames/frame" + padded(number, 6) + ".png"; }
};

class FilmingWithFfmpeg : public Filming {
 protected:
  void SetUp() override {
    if (!find_program("ffmpeg") || !find_program("ffprobe")) GTEST_SKIP() << "no ffmpeg on the PATH";
    surroundings_.variables = {"PATH=" + find_program("ffmpeg")->parent_path().string()};
  }

  void make_sound(const std::string& name, const std::string& seconds) const {
    Process ffmpeg(*find_program("ffmpeg"),
                   {"-f", "lavfi", "-i", "sine=duration=" + seconds, "-f", "wav", media::ffmpeg::url(folder_ / name)},
                   Process::Pipe::kToInput);
    ASSERT_EQ(ffmpeg.wait().failure, "");
  }

  media::ffmpeg::Section stream_of(const std::string& file, const std::string& kind) const {
    media::ffmpeg::Section found;
    media::ffmpeg::probe(folder_ / file, kind,
                         "stream=codec_name,pix_fmt,width,height,duration,r_frame_rate,color_space",
                         [&](const media::ffmpeg::Section& stream) { found = stream; });
    return found;
  }

  std::vector<std::vector<uint8_t>> frames_of(const std::string& file) const {
    std::vector<std::vector<uint8_t>> frames;
    media::VideoReader reader(folder_ / file);
    while (const auto picture = reader.next()) frames.push_back(picture->samples);
    return frames;
  }
};

TEST_F(Filming, EachKeyframeRestsOnItsStillWithinTheDuration) {
  film("--seeds 1,2 --duration 1.3 --hold 0.2 --fps 10 --interpolation linear --size 40x24 -o frames");
  type("--seeds 1,2 --size 40x24 --network", {small_model_});
  EXPECT_EQ(test::names_in(folder_ / "frames").size(), 13);
  for (const int held : {0, 1, 2}) {
    EXPECT_LE(levels_between(frame(held), "out/seed0001.png"), 1);
    EXPECT_LE(levels_between(frame(7 + held), "out/seed0002.png"), 1);
  }
  const int first_move = levels_between(frame(2), frame(3));
  EXPECT_GT(first_move, 5);
  const auto lines = json_lines(film("--from " + frame(0) + " --easing in-out -o eased --json"));
  EXPECT_EQ(lines.size(), 13);
  EXPECT_LT(levels_between("eased/frame000002.png", "eased/frame000003.png"), first_move);
  EXPECT_THAT(film("--duration 2 --hold 0.5 -o never", {}, 2).err, HasSubstr("leaves no time to move"));
  EXPECT_THAT(film("--duration 0.01 -o never", {}, 2).err, HasSubstr("too few for 4 keyframes"));
}

TEST_F(Filming, FromTakesAllOfTheNewKeyframes) {
  film("--seeds 1,2 --w-frames 1 -o frames");
  film("--from " + frame(0) + " --seeds 3-5 -o three");
  EXPECT_EQ(test::names_in(folder_ / "three").size(), 3);
}

TEST_F(Filming, ACircleGoesRoundOneKeyframe) {
  film("--seed 4 --interpolation circle --w-frames 8 --radius 0.1 -o frames");
  EXPECT_LT(levels_between(frame(0), frame(7)), levels_between(frame(0), frame(4)));
  film("--seed 4 --interpolation circle --w-frames 2 --radius 0 -o point");
  type("--seed 4 --network", {small_model_});
  EXPECT_LE(levels_between("point/frame000001.png", "out/seed0004.png"), 1);
  EXPECT_THAT(film("--seeds 1,2 --interpolation circle -o never", {}, 2).err,
              HasSubstr("one keyframe, but there are 2"));
}

TEST_F(Filming, FramesGoToAPipeWithoutFfmpeg) {
  const std::string header = "YUV4MPEG2 W21 H11 F30000:1001 Ip A1:1 C420mpeg2 XCOLORRANGE=LIMITED\n";
  const std::string stream = film("--seeds 1,2 --w-frames 2 --size 21x11 --fps 30000/1001 --output -").out;
  EXPECT_THAT(stream, testing::StartsWith(header + "FRAME\n"));
  EXPECT_EQ(stream.size(), header.size() + 4 * (6 + 21 * 11 + 2 * 11 * 6));
  EXPECT_TRUE(wrote_nothing());
  EXPECT_THAT(film("--output - --json", {}, 2).err, HasSubstr("cannot go with --json"));
  film("--w-frames 1 --output ./-");
  EXPECT_EQ(test::names_in(folder_ / "-").size(), 4);
}

TEST_F(Filming, ACodecThatFfmpegLacksIsRefusedBeforeTheModelIsOpened) {
  const test::Outcome outcome =
      test::run_program(folder_.path(), {"video", "--network=absent.pkl", "--codec=prores"}, with_ffmpeg("exit 1"));
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("out/video.mov: this ffmpeg has no encoder prores_ks"),
                                 HasSubstr("it has: h264, ffv1,")));
  EXPECT_THAT(film("--codec prores -o a.mp4", {}, 1).err,
              HasSubstr("a .mp4 file cannot hold ProRes. End the name in .mov or .mkv, or pass --codec h264."));
  EXPECT_TRUE(wrote_nothing());
}

TEST_F(FilmingWithFfmpeg, EveryCodecAndThePipeHoldTheFrames) {
  const std::string loop = "--network demo --seeds 1,2 --duration 0.6 --hold 0.1 --fps 10 --size 128x72";
  film(loop + " -o frames");
  test::write_bytes(folder_ / "pipe.y4m", film(loop + " -o -").out);
  for (const auto& [codec, file, least] : {std::tuple("", "pipe.y4m", 33.),
                                           {"h264 --preset veryfast --crf 10", "h264.mp4", 33.},
                                           {"hevc --crf 10", "hevc.mp4", 33.},
                                           {"vp9", "vp9.webm", 30.},
                                           {"prores", "prores.mov", 38.},
                                           {"ffv1", "ffv1.mkv", 200.},
                                           {"mpeg4", "mpeg4.mkv", 25.}}) {
    if (*codec != 0) {
      EXPECT_THAT(film(concat(loop, " -o ", file, " --codec ", codec)).err, testing::Not(HasSubstr("complained")));
      EXPECT_EQ(stream_of(file, "v").text("codec_name"), std::filesystem::path(file).stem());
    }
    const auto frames = frames_of(file);
    ASSERT_EQ(frames.size(), 6) << file;
    for (int i = 0; i < 6; ++i)
      EXPECT_GT(test::compare(frames[i], test::read_png(folder_ / frame(i)).pixels).psnr, least) << file;
  }
  EXPECT_EQ(stream_of("prores.mov", "v").text("pix_fmt"), "yuv422p10le");
  EXPECT_EQ(stream_of("prores.mov", "v").text("color_space"), "bt709");
  EXPECT_EQ(record_of("h264.mp4")["preset"], "veryfast");
  EXPECT_FALSE(record_of("h264.mp4").contains("codec"));
  EXPECT_THAT(film("--preset fastest", {}, 1).err, HasSubstr("does not run here with these settings"));
}

TEST_F(FilmingWithFfmpeg, TheLoopTakesItsSoundsLengthOrCutsIt) {
  const std::string name = "-a;$(b) 'c' %d:|.wav";
  make_sound(name, "1.2");
  film("--fps 10 --codec prores", {"--audio=" + name});
  EXPECT_EQ(frames_of("out/video.mov").size(), 12);
  EXPECT_EQ(stream_of("out/video.mov", "a").text("codec_name"), "pcm_s16le");
  EXPECT_EQ(record_of("out/video.mov")["audio"], name);

  film("--from out/video.mov --duration 0.5 --codec h264 --fps 30000/1001 -o cut.mp4");
  EXPECT_EQ(frames_of("cut.mp4").size(), 15);
  EXPECT_EQ(stream_of("cut.mp4", "v").text("r_frame_rate"), "30000/1001");
  EXPECT_NEAR(stream_of("cut.mp4", "a").number("duration").value(), 0.5, 0.06);
  film("--fps 10 --duration 2 -o long.webm", {"--audio=" + name});
  EXPECT_EQ(frames_of("long.webm").size(), 20);
  EXPECT_EQ(stream_of("long.webm", "a").text("codec_name"), "opus");

  make_sound("song.wav", "3");
  EXPECT_THAT(
      film("--from cut.mp4 --audio song.wav --size 33x17 -o odd.mp4").err,
      AllOf(HasSubstr("cut to the loop's 0.5 s. For all of it, pass --duration 3."), HasSubstr("grow to 34x18")));

  EXPECT_THAT(film("--audio", {sample("demo/seed0.png")}, 1).err, HasSubstr("seed0.png: it has no sound"));
  EXPECT_THAT(film("--audio cut.mp4 -o cut.mp4", {}, 1).err, HasSubstr("this is an input"));
}

TEST_F(FilmingWithFfmpeg, AVideoIsUpscaledWithItsSound) {
  test::write_upscalers(tools_.path());
  make_sound("a.wav", "0.4");
  film("--fps 10 --audio a.wav --size 32x16 -o small.mp4");
  type("upscale -i small.mp4 -o large --codec prores --upscaler realesr-animevideov3 --weights-dir", {tools_.path()});
  EXPECT_EQ(stream_of("large/small.mov", "v").number("width"), 128);
  EXPECT_EQ(frames_of("large/small.mov").size(), 4);
  EXPECT_EQ(stream_of("large/small.mov", "a").text("codec_name"), "aac");
}

}  // namespace
}  // namespace gan::cli
