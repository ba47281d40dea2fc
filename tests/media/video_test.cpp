#include "tests/media/video_test.h"

#include <cstdlib>

#include "base/system.h"

namespace gan::media {
namespace {

using test::FailsWith;
using testing::HasSubstr;

TEST_F(Video, ColoursAndOddEdgesSurviveUnderAnAwkwardName) {
  const std::string name = "-y [照片] http:a%d.mp4";
  const std::vector<std::array<uint8_t, 3>> colours = {{200, 30, 40}, {20, 180, 60}, {255, 255, 255}};
  VideoWriter writer(folder / name, {33, 17, "30000/1001"});
  for (const auto& colour : colours) writer.write(flat(33, 17, colour));
  EXPECT_THROW(writer.write(flat(34, 18, {})), std::invalid_argument);
  EXPECT_FALSE(fs::exists(folder / name));
  writer.finish();
  EXPECT_EQ(streams(name, "codec_name,width,height,pix_fmt,color_space"), "h264,34,18,yuv420p,bt709\n");

  const fs::path before = fs::current_path();
  fs::current_path(folder.path());
  VideoReader reader(name);
  fs::current_path(before);
  EXPECT_EQ(reader.frame_rate(), "30000/1001");
  EXPECT_EQ(reader.frames(), 3);
  const std::vector<Picture> frames = all_frames(reader);
  ASSERT_EQ(frames.size(), 3);
  for (int i = 0; i < 3; ++i) EXPECT_LE(test::compare(frames[i].samples, flat(34, 18, colours[i]).samples).worst, 3);
  EXPECT_FALSE(reader.next());
}

TEST_F(Video, AnUntaggedMatrixGoesByTheSize) {
  for (const auto& [width, matrix] : {std::pair(64, "bt601"), {1280, "bt709"}}) {
    VideoReader reader(
        make(concat(width, ".y4m"), concat("-f lavfi -i color=0x14B43C:s=", width, "x16,format=rgb24 ",
                                           "-frames 1 -pix_fmt yuv420p -vf scale=out_color_matrix=", matrix)));
    EXPECT_LE(test::compare(reader.next().value().samples, flat(width, 16, {20, 180, 60}).samples).worst, 3) << matrix;
  }
}

TEST_F(Video, FramesComeUprightWithSquarePixels) {
  const fs::path path = make("a.mp4", "-f lavfi -i color=black:s=32x16,drawbox=w=16:c=white:t=fill,setsar=2 -frames 1");
  // The track's matrix becomes a quarter turn clockwise, as a phone writes it. ffmpeg's option for this varies.
  std::string bytes = test::read_bytes(path);
  bytes.replace(bytes.find("tkhd") + 44, 20, "\0\0\0\0\0\1\0\0\0\0\0\0\xFF\xFF\0\0\0\0\0\0", 20);
  test::write_bytes(path, bytes);
  const Picture frame = VideoReader(path).next().value();
  EXPECT_EQ(std::pair(frame.width, frame.height), std::pair(16, 64));
  EXPECT_GT(frame.row(0)[frame.row_bytes() - 1], 240);
  EXPECT_LT(frame.row(63)[0], 15);
}

TEST_F(Video, AVariableRateKeepsEachFrameOnceAndGivesTheAverage) {
  // Ten frames 10 ms apart, and one more at a second.
  const fs::path first = make("a.mkv", "-f lavfi -i testsrc=s=32x32:r=100:d=1.01 -vf select=lt(n\\,10)+eq(n\\,100)");
  for (const fs::path& path : {first, make("a.mp4", concat("-i ", first.string(), " -c copy"))}) {
    VideoReader reader(path);
    EXPECT_EQ(reader.frame_rate(), "10/1");
    EXPECT_EQ(reader.frames(), 11);
    EXPECT_EQ(test::captured_log([&] { EXPECT_EQ(all_frames(reader).size(), 11); }), "");
  }
}

TEST_F(Video, AStreamWithoutACountIsReadToItsEnd) {
  VideoReader reader(make("a.h264", "-f lavfi -i testsrc=s=32x32 -frames 7"));
  EXPECT_EQ(reader.frames(), std::nullopt);
  EXPECT_EQ(all_frames(reader).size(), 7);
}

TEST_F(Video, EachSoundTrackIsCopiedIfMp4CanHoldIt) {
  write_with_sound_of(make("a.mkv",
                           "-f lavfi -i testsrc=s=32x32:d=1 -f lavfi -i sine=d=1 -map 0 -map 1 -map 1 "
                           "-c:a:0 pcm_u8 -c:a:1 ac3"));
  EXPECT_THAT(streams("out.mp4", "codec_name"), testing::StartsWith("h264\naac\nac3"));
}

TEST_F(Video, SoundThatStartsLateStaysLate) {
  write_with_sound_of(make("a.ts", "-f lavfi -i testsrc=s=32x32:d=1 -itsoffset 0.5 -f lavfi -i sine=d=0.5"));
  EXPECT_NEAR(std::stod(run("ffprobe", "-select_streams a -of csv=p=0 -show_entries stream=start_time", "out.mp4")),
              0.5, 0.05);
}

TEST_F(Video, ASilentSourceGivesASilentVideo) {
  write_with_sound_of(make("a.avi", "-f lavfi -i testsrc=s=32x32:d=1"));
  EXPECT_EQ(streams("out.mp4", "codec_name,nb_frames"), "h264,10\n");
}

TEST_F(Video, AnUnfinishedWriterLeavesNothing) {
  VideoWriter(folder / "out.mp4", {16, 16, "25"}).write(flat(16, 16, {}));
  EXPECT_TRUE(fs::is_empty(folder.path()));
}

TEST_F(Video, WhatIsNoVideoIsNamed) {
  test::write_bytes(folder / "text.mp4", "not a video");
  test::write_bytes(folder / "empty.mp4", "");
  EXPECT_THAT([&] { VideoReader(folder / "text.mp4"); }, FailsWith("text.mp4: ffprobe exited", "Invalid data"));
  EXPECT_THAT([&] { VideoReader(folder / "empty.mp4"); }, FailsWith("empty.mp4: this file is empty"));
  EXPECT_THAT([&] { VideoReader(folder / "absent.mp4"); }, FailsWith("absent.mp4: cannot read it"));
  EXPECT_THAT([&] { VideoReader(make("sound.mp4", "-f lavfi -i sine=d=0.1")); }, FailsWith("there is no video"));
}

TEST_F(Video, OneCutShortGivesWhatThereIsAndAWarning) {
  const fs::path path = make("a.mp4", "-f lavfi -i testsrc=s=64x64:d=2 -movflags faststart");
  fs::resize_file(path, fs::file_size(path) - 500);
  VideoReader reader(path);
  EXPECT_THAT(test::captured_log([&] { EXPECT_LT(all_frames(reader).size(), 50); }), HasSubstr("found damage"));
}

/// With a PATH that holds only the scripts that a test puts there.
class FakeFfmpeg : public testing::Test {
 protected:
  FakeFfmpeg() {
    setenv("PATH", programs.path().c_str(), 1);
    test::write_bytes(source, "video");
  }
  ~FakeFfmpeg() override { setenv("PATH", path_before.c_str(), 1); }

  void install(const std::string& ffmpeg, const std::string& version = "5.1.9") const {
    const std::string ffprobe = "echo 'program_version|version=" + version + "'; echo 'stream|width=1|height=1'";
    for (const auto& [name, script] : {std::pair("ffmpeg", ffmpeg), {"ffprobe", ffprobe}}) {
      test::write_bytes(programs / name, "#!/bin/sh\n" + script);
      fs::permissions(programs / name, fs::perms::owner_all);
    }
  }

  std::string path_before = environment("PATH").value_or("");
  test::TempDir programs, output;
  fs::path source = programs / "in.mp4";
};

TEST_F(FakeFfmpeg, NoneOnThePathSaysHowToGetIt) {
  EXPECT_THAT([&] { VideoReader{source}; }, FailsWith("in.mp4: ", "ffprobe", "install ffmpeg"));
  EXPECT_THAT([&] { VideoWriter(output / "a.mp4", {2, 2, "25"}); }, FailsWith("a.mp4: ", "install ffmpeg"));
  EXPECT_TRUE(fs::is_empty(output.path()));
}

TEST_F(FakeFfmpeg, ADecoderThatDiesIsQuotedAfterItsWholeFrames) {
  install("printf 'P6\\n1 1\\n255\\nabcP6\\n1 1\\n255\\na'; echo 'out of luck' >&2; kill -9 $$");
  VideoReader reader(source);
  EXPECT_THAT(reader.next().value().samples, testing::ElementsAre('a', 'b', 'c'));
  EXPECT_THAT([&] { reader.next(); }, FailsWith("in.mp4: ffmpeg was killed by signal 9", "out of luck"));
}

TEST_F(FakeFfmpeg, AStatusOfZeroExcusesNoMissingPixels) {
  for (const auto& [script, cause] : {std::pair("true", "found no frame"),
                                      {"printf 'P6\\n1 1\\n255\\na'", "in the middle of a frame"},
                                      {"printf 'P6\\n16000 16000\\n255\\n'", "250 megapixels"}}) {
    install(script);
    EXPECT_THAT([&] { VideoReader(source).next(); }, FailsWith("in.mp4: ", cause));
  }
}

TEST_F(FakeFfmpeg, TheDecoderGetsOnlyLocalFilesAndTheOptionsOfItsVersion) {
  for (const auto& [version, option] : {std::pair("4.4.2", "-vsync"), {"n7.1", "-fps_mode"}}) {
    install("echo \"$@\" >&2; exit 1", version);
    EXPECT_THAT([&] { VideoReader(source).next(); }, FailsWith("-protocol_whitelist file -i file:/", option));
  }
}

TEST_F(FakeFfmpeg, TheErrorThatVersion8GivesForAnyOpusTrackIsNoDamage) {
  install(R"(printf 'P6\n1 1\n255\nabc'; echo '[opus @ 0x5652] Error parsing Opus packet header.' >&2)");
  VideoReader reader(source);
  EXPECT_EQ(test::captured_log([&] { EXPECT_EQ(all_frames(reader).size(), 1); }), "");
}

TEST_F(FakeFfmpeg, AnEncoderThatFailsIsQuotedAndLeavesNothing) {
  const auto encode = [&](int side) {
    VideoWriter writer(output / "a.mp4", {side, side, "25"});
    writer.write({side, side, 3, 8, std::vector<uint8_t>(side * side * 3)});
    writer.finish();
  };
  install("printf '%s\\n' 'Unknown encoder' and so on and 'so forth' >&2; exit 1");
  EXPECT_THAT([&] { encode(1000); }, FailsWith("a.mp4: ffmpeg exited with status 1", "Unknown encoder", "so forth"));
  install("read -r frames; echo 'Error writing trailer: No space left on device' >&2");
  EXPECT_THAT([&] { encode(2); }, FailsWith("a.mp4: ", "Free some space", "No space left"));
  EXPECT_TRUE(fs::is_empty(output.path()));
}

TEST_F(FakeFfmpeg, WhatCannotBeWrittenIsRefusedAtOnce) {
  EXPECT_THAT([&] { VideoWriter(output / "absent/a.mp4", {2, 2, "25"}); }, FailsWith("absent/a.mp4: cannot write it"));
  EXPECT_THAT([&] { VideoWriter(output.path(), {2, 2, "25"}); }, FailsWith("this is a folder"));
  EXPECT_THAT([&] { VideoWriter(output / "a.mp4", {16385, 2, "25"}); }, FailsWith("at most 16384"));
}

}  // namespace
}  // namespace gan::media
