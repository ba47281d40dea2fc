#include "pipelines/metrics/picture_set.h"

#include "media/encode_picture.h"
#include "media/npz_writer.h"
#include "pipelines/metrics/metric.h"
#include "pipelines/metrics/samples.h"
#include "tests/checkpoint/zips.h"
#include "tests/support/captured_log.h"
#include "tests/support/files.h"
#include "tests/weights/tiny_stylegan2.h"

namespace gan::test {
namespace {

using metrics::PictureSet;
using testing::ElementsAre;

std::string flat_png(uint8_t level, int channels = 3, int side = 2) {
  const std::vector<uint8_t> pixels(size_t{1} * side * side * channels, level);
  return media::encode_picture("a.png", media::PictureView{pixels.data(), side, side, channels}, media::Format::kPng);
}

/// The first sample of each picture.
std::vector<int> levels_in(PictureSet& set) {
  std::vector<int> levels;
  set.read(set.size(), 3,
           [&](const media::Picture& picture) { levels.push_back(picture.channels == 3 ? picture.samples[0] : -1); });
  return levels;
}

class PictureSets : public testing::Test {
 protected:
  std::filesystem::path zip(const ZipMembers& members, int method = ZIP_CM_STORE) const {
    write_bytes(folder_ / "set.zip", zip_of(members, method));
    return folder_ / "set.zip";
  }

  TempDir folder_;
};

TEST_F(PictureSets, AFolderAndItsZipsHoldTheSamePicturesInOrder) {
  const ZipMembers members{{"b/2.PNG", flat_png(20, 1, 5)}, {"b/10.png", flat_png(10)},
                           {"c.png", flat_png(0, 4)},       {"notes.txt", "x"},
                           {"b/._2.PNG", "junk"},           {"__MACOSX/b/2.png", "junk"}};
  for (const auto& [name, bytes] : members) {
    std::filesystem::create_directories((folder_ / "set" / name).parent_path());
    write_bytes(folder_ / "set" / name, bytes);
  }
  std::filesystem::create_directory_symlink("b", folder_ / "set/link");
  EXPECT_THAT(captured_log([&] { const PictureSet listed(folder_ / "set"); }), testing::HasSubstr("link: left out"));
  PictureSet unpacked(folder_ / "set");
  EXPECT_THAT(levels_in(unpacked), ElementsAre(10, 20, 255));
  for (const int method : {ZIP_CM_STORE, ZIP_CM_DEFLATE}) {
    PictureSet packed(zip(members, method));
    EXPECT_THAT(levels_in(packed), ElementsAre(10, 20, 255));
    EXPECT_EQ(packed.digest(2), unpacked.digest(2));
  }
  write_bytes(folder_ / "set/b/10.png", flat_png(11));
  EXPECT_NE(PictureSet(folder_ / "set").digest(2), unpacked.digest(2));
}

TEST_F(PictureSets, SeventyThousandPicturesComeFromAZip64) {
  ZipMembers members;
  const std::array pictures{flat_png(0), flat_png(1), flat_png(2)};
  for (int i = 0; i < 70'000; ++i) members[concat(padded(i / 1000, 5), "/img", padded(i, 8), ".png")] = pictures[i % 3];
  PictureSet set(zip(members));
  const std::vector<int> levels = levels_in(set);
  ASSERT_EQ(levels.size(), 70'000);
  for (int i = 0; i < 70'000; ++i) ASSERT_EQ(levels[i], i % 3);
}

TEST_F(PictureSets, ABadPictureIsNamed) {
  const auto read = [](const std::filesystem::path& path) {
    PictureSet set(path);
    levels_in(set);
  };
  EXPECT_THAT([&] { read(zip({{"a.png", flat_png(1)}, {"deep/b.png", flat_png(2).substr(0, 40)}})); },
              FailsWith("set.zip: deep/b.png: "));
  std::string flipped = zip_of({{"a.png", flat_png(1)}});
  flipped[flipped.find("IDAT") + 6] ^= 1;
  write_bytes(folder_ / "flipped.zip", flipped);
  EXPECT_THAT([&] { read(folder_ / "flipped.zip"); }, FailsWith("flipped.zip: a.png: ", "checksum"));
  write_bytes(folder_ / "cut.zip", flipped.substr(0, 60));
  EXPECT_THAT([&] { read(folder_ / "cut.zip"); }, FailsWith("cut.zip", "cut short"));
  EXPECT_THAT([&] { read(zip({{"notes.txt", "x"}})); }, FailsWith("set.zip", "no pictures"));
  write_bytes(folder_ / "set.tar", "not a zip");
  EXPECT_THAT([&] { read(folder_ / "set.tar"); }, FailsWith("set.tar", "neither a folder"));
}

TEST_F(PictureSets, AnNpzHoldsPicturesAsBytes) {
  const std::vector<uint8_t> bytes{1, 1, 2, 2, 3, 3, 4, 4};
  const auto npz = [&](media::NpyType type, const std::vector<int64_t>& shape) {
    write_bytes(folder_ / "set.npz", media::encode_npz({{"arr_0", type, shape, bytes.data()}}, "{}"));
    return folder_ / "set.npz";
  };
  PictureSet set(npz(media::NpyType::kBytes, {4, 1, 2, 1}));
  EXPECT_THAT(levels_in(set), ElementsAre(1, 2, 3, 4));
  EXPECT_THAT([&] { PictureSet(npz(media::NpyType::kFloats, {2, 1, 1, 1})); }, FailsWith("arr_0.npy", "uint8"));
  EXPECT_THAT([&] { PictureSet(npz(media::NpyType::kBytes, {1, 1, 1, 8})); }, FailsWith("[1, 1, 1, 8]"));
}

TEST_F(PictureSets, LabelsFollowThePicturesAndSetTheClasses) {
  const auto labels_with = [&](const std::string& text) {
    PictureSet set(zip({{"top/a.png", flat_png(1)}, {"top/s/b.png", flat_png(2)}, {"top/dataset.json", text}}));
    return metrics::read_labels(set);
  };
  const std::vector<metrics::Label> labels = labels_with(R"({"labels": [["s\\b.png", [0.5, 0, 1]], ["a.png", 2]]})");
  ASSERT_THAT(labels, ElementsAre(metrics::Label(2), metrics::Label(std::vector{0.5F, 0.0F, 1.0F})));
  EXPECT_TRUE(labels_with(R"({"labels": null})").empty());
  EXPECT_THAT([&] { labels_with(R"({"labels": [["a.png", 2]]})"); },
              FailsWith("dataset.json", "no label for 'top/s/b.png'"));
  EXPECT_THAT([&] { labels_with(R"({"labels": [["a.png", "cat"], ["s/b.png", 1]]})"); },
              FailsWith("neither a class number"));
  EXPECT_THAT([&] { labels_with("{"); }, FailsWith("dataset.json", "not a JSON object"));

  models::GeneratorInfo model(tiny_stylegan2());
  model.c_dim = 3;
  int vectors = 0;
  for (uint32_t seed = 2000; const generate::Sample& sample : metrics::Samples(model, 1000, 2, labels).from(0, 5000)) {
    EXPECT_EQ(sample.seed, seed++);
    EXPECT_TRUE(sample.label_vector.empty() ? sample.label(3) == 2 : ++vectors > 0);
  }
  EXPECT_NEAR(vectors, 500, 60);
  model.c_dim = 2;
  EXPECT_THAT([&] { metrics::Samples(model, 10, 0, labels); }, FailsWith("2 classes", "dataset.json"));
}

TEST(MetricNames, ShowAnotherCountOfSamples) {
  std::vector<std::string> names;
  for (const metrics::Metric& metric : metrics::kMetrics) {
    EXPECT_EQ(metric.name_for(50'000), metric.name);
    names.push_back(metric.name_for(2000));
  }
  EXPECT_THAT(names, testing::IsSupersetOf({"fid2k_full", "pr2k3", "is2k", "ppl2_wend_2k", "eqt2k_frac"}));
  EXPECT_THAT(metrics::kMetrics[2].result_keys(64), ElementsAre("pr64_3_full_precision", "pr64_3_full_recall"));
}

}  // namespace
}  // namespace gan::test
