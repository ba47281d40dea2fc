#include "pipelines/generate/latent_cache.h"

#include "base/text.h"
#include "tests/support/files.h"
#include "tests/weights/tiny_stylegan2.h"

namespace gan::test {
namespace {

class LatentCaches : public testing::Test {
 protected:
  LatentCaches() {
    for (int i = 0; i < 20; ++i) put(concat(10 + i, ".npy"), "vector.npy");
  }

  void put(const std::string& name, const std::string& sample) const {
    write_bytes(folder_ / name, read_bytes(source_path("tests/data/latents/" + sample)));
  }

  generate::LatentCache make(bool stream) {
    generate::LatentCache cache(models::GeneratorInfo(tiny_stylegan2()), stream);
    cache.on_read = [this](const auto&) { ++reads_; };
    return cache;
  }

  static std::shared_ptr<const generate::Latents> line(generate::LatentCache& cache, const std::filesystem::path& name,
                                                       int64_t index = 0) {
    return cache.load(std::vector{name}, generate::Latents::Role::kW, index);
  }

  TempDir folder_;
  int reads_ = 0;
};

TEST_F(LatentCaches, ReadEachFileOfAFolderOnceForAllItsLines) {
  for (const bool stream : {false, true}) {
    reads_ = 0;
    generate::LatentCache cache = make(stream);
    for (int index = 0; index < 20; ++index) {
      EXPECT_EQ(line(cache, folder_.path(), index)->size(), 20);
      write_bytes(folder_ / concat(index, ".png"), "a picture that a line has written");
    }
    EXPECT_EQ(reads_, 20);
  }
}

TEST_F(LatentCaches, ShowAStreamTheFilesAsTheyAreNow) {
  generate::LatentCache cache = make(/*stream=*/true);
  const std::vector<float> before = (*line(cache, folder_.path(), 3))[3];
  put("13.npy", "rows_column_major.npy");
  EXPECT_NE((*line(cache, folder_.path(), 3))[3], before);
  put("99.npy", "vector.npy");
  EXPECT_EQ(line(cache, folder_.path())->size(), 21);
}

TEST_F(LatentCaches, KeepWhatAFileOfJobsHasLoadedOrFail) {
  generate::LatentCache cache = make(/*stream=*/false);
  const std::vector<float> before = (*line(cache, folder_.path(), 3))[3];
  put("13.npy", "rows_column_major.npy");
  put("00.npy", "rows_column_major.npy");
  EXPECT_EQ((*line(cache, folder_.path(), 3))[3], before);
  EXPECT_THAT([&] { line(cache, folder_ / "13.npy"); }, FailsWith("13.npy: it changed"));
}

}  // namespace
}  // namespace gan::test
