// What the tests of video share.
#pragma once

#include <array>

#include "base/process.h"
#include "base/text.h"
#include "media/video.h"
#include "tests/support/captured_log.h"
#include "tests/support/files.h"
#include "tests/support/picture.h"

namespace gan::media {

namespace fs = std::filesystem;

inline Picture flat(int width, int height, std::array<uint8_t, 3> colour) {
  Picture picture{width, height, 3, 8, {}};
  for (int i = 0; i < width * height * 3; ++i) picture.samples.push_back(colour[i % 3]);
  return picture;
}

inline std::vector<Picture> all_frames(VideoReader& reader) {
  std::vector<Picture> frames;
  while (std::optional<Picture> frame = reader.next()) frames.push_back(std::move(*frame));
  return frames;
}

/// With the real ffmpeg.
class Video : public testing::Test {
 protected:
  void SetUp() override {
    if (!find_program("ffmpeg") || !find_program("ffprobe")) GTEST_SKIP() << "no ffmpeg on the PATH";
  }

  /// Runs a program on `options` and then a file of the folder, and returns its output.
  std::string run(const char* program, const std::string& options, const std::string& file) const {
    std::vector<std::string> arguments = {"-v", "error"};
    for (const std::string_view word : split(options, ' ')) arguments.emplace_back(word);
    arguments.push_back(folder / file);
    Process process(*find_program(program), arguments, Process::Pipe::kFromOutput);
    std::string output(4096, '\0');
    output.resize(process.read(output));
    const Process::Outcome outcome = process.wait();
    EXPECT_EQ(outcome.failure, "") << outcome.last_words;
    return output;
  }

  fs::path make(const std::string& file, const std::string& options) const {
    run("ffmpeg", options, file);
    return folder / file;
  }

  std::string streams(const std::string& file, const std::string& fields) const {
    return run("ffprobe", "-of csv=p=0 -show_entries stream=" + fields, file);
  }

  void write_with_sound_of(const fs::path& source) const {
    VideoWriter writer(folder / "out.mp4", {16, 16, "10", source});
    for (int i = 0; i < 10; ++i) writer.write(flat(16, 16, {0, 0, 0}));
    writer.finish();
  }

  test::TempDir folder;
};

}  // namespace gan::media
