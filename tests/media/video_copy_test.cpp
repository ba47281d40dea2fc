// Videos as cameras, phones and recorders make them, read and then written again as `restore` does.
#include <fstream>
#include <iterator>

#include "tests/media/video_test.h"

namespace gan::media {
namespace {

using testing::AllOf;
using testing::DoubleNear;
using testing::HasSubstr;
using testing::Pointwise;

fs::path video_sample(const std::string& name) { return test::source_path("tests/data/video/" + name); }

std::vector<double> numbers_in(std::istream&& text) { return {std::istream_iterator<double>(text), {}}; }

/// The mean of how far each sample lies outside those above and below it, which is large where fields show as combs.
double combing_of(const Picture& frame) {
  double sum = 0;
  for (int y = 1; y + 1 < frame.height; ++y) {
    for (size_t x = 0; x < frame.row_bytes(); ++x) {
      const auto [low, high] = std::minmax(frame.row(y - 1)[x], frame.row(y + 1)[x]);
      sum += std::abs(frame.row(y)[x] - std::clamp(frame.row(y)[x], low, high));
    }
  }
  return sum / static_cast<double>(frame.samples.size());
}

class VideoCopy : public Video {
 protected:
  /// Returns the log.
  std::string copy(const fs::path& source, const std::string& name = "out.mp4",
                   MetadataKept tags = MetadataKept::kBasic) {
    return test::captured_log([&] {
      VideoReader reader(source);
      std::optional<Picture> frame = reader.next();
      VideoWriter::Settings settings{frame.value().width, frame->height, reader.frame_rate(), source,
                                     video_format_by_name(name).value()};
      settings.original.emplace(reader.original()).tags = tags;
      VideoWriter writer(folder / name, settings);
      for (frames.clear(); frame; frame = reader.next()) writer.write(frames.emplace_back(*frame), reader.time());
      writer.finish();
    });
  }

  /// One value a line, for the streams of that kind.
  std::string values(const std::string& kind, const std::string& entries, const std::string& file = "out.mp4") const {
    return run("ffprobe", concat("-select_streams ", kind, " -of default=nw=1:nk=1 -show_entries ", entries), file);
  }

  std::vector<double> numbers(const std::string& kind, const std::string& entries,
                              const std::string& file = "out.mp4") const {
    return numbers_in(std::istringstream(values(kind, entries, file)));
  }

  std::vector<Picture> frames;
};

TEST_F(VideoCopy, EachFrameOfAVariableRateKeepsItsTime) {
  const std::vector<double> expected = numbers_in(std::ifstream(video_sample("variable_rate_times.txt")));
  ASSERT_EQ(expected.size(), 36);
  for (const char* name : {"out.mp4", "out.webm"}) {
    EXPECT_EQ(copy(video_sample("variable_rate.mp4"), name), "");
    std::vector<double> times = numbers("v", "frame=pts_time", name);
    // WebM starts everything a little late, for Opus's sake.
    for (const double first = times.at(0); double& time : times) time -= first;
    EXPECT_THAT(times, Pointwise(DoubleNear(0.0011), expected)) << name;
  }
  EXPECT_GT(numbers("v", "stream=duration").at(0), expected.back());
}

TEST_F(VideoCopy, ASteadyRateStaysExactThoughItsTimesWereRounded) {
  EXPECT_EQ(copy(make("a.webm", "-f lavfi -i testsrc=s=32x32:r=30000/1001:d=0.4 -f lavfi -i sine=d=0.4")), "");
  EXPECT_EQ(values("v", "stream=r_frame_rate,avg_frame_rate,nb_frames"), "30000/1001\n30000/1001\n12\n");
}

TEST_F(VideoCopy, ABroadcastKeepsItsGapsAndItsLateSound) {
  copy(make("a.ts",
            "-f lavfi -i testsrc=s=32x32:d=1 -itsoffset 0.5 -f lavfi -i sine=d=0.5 "
            "-vf select=lt(n\\,3)+eq(n\\,20)"));
  EXPECT_THAT(numbers("v", "frame=pts_time"), Pointwise(DoubleNear(0.001), {0.0, 0.04, 0.08, 0.8}));
  EXPECT_NEAR(numbers("a", "stream=start_time").at(0), 0.5, 0.05);
}

TEST_F(VideoCopy, InterlacedFramesLoseTheirCombs) {
  EXPECT_THAT(copy(video_sample("interlaced.mpg")), HasSubstr("is deinterlaced"));
  EXPECT_EQ(frames.size(), 10);

  // Bars that move between the fields. DV marks only its frames, and FFV1 here only its container.
  const std::string fields =
      "-f lavfi -i color=s=40x576:r=50:d=0.24,geq=lum=255*mod(floor((X+3*N)/10)\\,2):cb=128:cr=128,";
  const std::string combed = fields + "tinterlace=interleave_top,";
  const double before = combing_of(VideoReader(make("a.y4m", combed + "setfield=prog")).next().value());
  ASSERT_GT(before, 50);
  for (const auto& [name, options] : {std::pair("a.mpg", "setfield=tff -c:v mpeg2video -flags +ildct+ilme"),
                                      {"a.dv", "setfield=tff,scale=720:576 -pix_fmt yuv420p"},
                                      {"a.mkv", "setfield=tff -c:v ffv1 -field_order tt"},
                                      {"a.mp4", "setfield=tff -flags +ildct"}}) {
    std::vector<Picture> made;
    test::captured_log([&] {
      VideoReader reader(make(name, combed + options));
      made = all_frames(reader);
    });
    ASSERT_EQ(made.size(), 6) << name;
    EXPECT_LT(combing_of(made[2]), before / 10) << name;
  }
}

TEST_F(VideoCopy, HdrComesOutInTheColoursThatItShows) {
  // By BT.2100, these are the signals of the SDR colour (180, 120, 90) with white at 203 cd/m², and of 1000 cd/m².
  for (const auto& [transfer, skin, glare] :
       {std::tuple("smpte2084", "77695A", "C0C0C0"), {"arib-std-b67", "926E50", "FFFFFF"}}) {
    const fs::path path = make(
        concat(transfer, ".mkv"),
        concat(
            "-f lavfi -i color=0x", skin, ":s=32x16,format=rgb24,pad=32:32:0:0:0x", glare,
            " -frames 1 -c:v ffv1 -vf scale=out_color_matrix=bt2020,format=yuv444p10le,setparams=colorspace=bt2020nc:",
            "color_primaries=bt2020:color_trc=", transfer, " -colorspace bt2020nc -color_primaries bt2020 -color_trc ",
            transfer));
    Picture frame;
    EXPECT_THAT(test::captured_log([&] { frame = VideoReader(path).next().value(); }), HasSubstr("tone-mapped"));
    EXPECT_LE(test::compare({frame.row(0), 3}, flat(1, 1, {180, 120, 90}).samples).worst, 4) << transfer;
    EXPECT_NEAR(frame.row(31)[0], 251, 2) << transfer;
  }
}

TEST_F(VideoCopy, SubtitlesAndTheRecordingDateAreKept) {
  EXPECT_EQ(copy(video_sample("extras.mkv")), "");
  EXPECT_EQ(values("s", "stream=codec_name:format_tags=creation_time"), "mov_text\n2009-05-04T10:00:00.000000Z\n");
}

TEST_F(VideoCopy, TextIsKeptAsItIsAndWhatCannotBeHeldIsNamed) {
  const std::string lines = "1\n00:00:00,100 --> 00:00:00,300\nHello\n", title = "-Ann|Bob\\=\n$(照片)";
  test::write_bytes(folder / "a.srt", lines);
  const std::string srt = folder / "a.srt";
  const fs::path source =
      make("a.mkv", concat("-f lavfi -i testsrc=s=32x32:d=0.4 -i ", srt, " -map 0 -map 0 -map 1 -attach ", srt,
                           " -metadata:s:t mimetype=text/plain -metadata:s:s language=fra -metadata title=", title,
                           " -metadata DATE_RECORDED=1987 -metadata location=+48.8577+002.2950/"));
  EXPECT_THAT(copy(source), AllOf(HasSubstr("further video in stream 1"), HasSubstr("attached file in stream 3")));
  EXPECT_EQ(values("s", "stream_tags=language:format_tags=title,date,location"), concat("fra\n", title, "\n1987\n"));
  EXPECT_THAT(run("ffmpeg", "-f srt pipe:1 -i", "out.mp4"), HasSubstr(lines));
  EXPECT_THAT(copy(source, "out.gif"), HasSubstr("subtitle track in stream 2 (ass, fra) is left out"));

  copy(source, "all.mp4", MetadataKept::kAll);
  EXPECT_THAT(values("v", "format_tags=location", "all.mp4"), HasSubstr("+48.8577"));
  copy(source, "none.mp4", MetadataKept::kNone);
  EXPECT_EQ(values("v", "format_tags=title,date,location", "none.mp4"), "");
}

TEST_F(VideoCopy, SoundThatHasNoDecoderIsLeftOut) {
  EXPECT_THAT(copy(video_sample("spatial.mov")), HasSubstr("cannot decode the sound in stream 2"));
  EXPECT_EQ(streams("out.mp4", "codec_name"), "h264\naac\n");
}

TEST_F(VideoCopy, AReservedMatrixCountsAsNone) {
  EXPECT_EQ(copy(video_sample("reserved.mp4")), "");
  EXPECT_EQ(frames.size(), 3);
}

TEST_F(VideoCopy, DiscardedPacketsAreNotFrames) {
  EXPECT_EQ(VideoReader(video_sample("trimmed.mp4")).frames(), 10);
  EXPECT_EQ(copy(video_sample("trimmed.mp4")), "");
  EXPECT_THAT(numbers("v", "stream=duration,nb_frames"), testing::ElementsAre(1, 10));
}

}  // namespace
}  // namespace gan::media
