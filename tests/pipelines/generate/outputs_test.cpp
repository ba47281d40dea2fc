// Formats, records, contact sheets, shards and --resume.
#include "base/mapped_file.h"
#include "checkpoint/npy.h"
#include "hub/network.h"
#include "jobs/provenance.h"
#include "media/npz_writer.h"
#include "media/read_picture.h"
#include "models/generator_info.h"
#include "pipelines/convert/convert_model.h"
#include "tests/pipelines/generate/job_test.h"
#include "weights/sha256.h"

namespace gan::test {
namespace {

namespace fs = std::filesystem;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

class Outputs : public JobTest<generate::ImagesJob> {
 protected:
  fs::path output(const std::string& name) const { return job.files.folder / name; }
};

TEST_P(Outputs, EveryFormatRecordsTheModelTheSeedAndTheSettings) {
  use("sg3_r_cond.pkl", "7");
  job.request.settings = {.truncation = 0.7, .label = 2, .rotate = 15};
  for (const media::Format format : {media::Format::kPng, media::Format::kJpeg, media::Format::kWebp}) {
    job.format = format;
    ASSERT_EQ(run(), 0);
    jobs::Provenance record = jobs::read_provenance(results.at(0).path).value().provenance;
    record.erase("architecture");
    EXPECT_EQ(record, jobs::Provenance({{"model", "sg3_r_cond.pkl"},
                                        {"sha256", weights::sha256_of_file(job.network)},
                                        {"seed", 7},
                                        {"truncation", 0.7},
                                        {"class", 2},
                                        {"rotate", 15}}));
    const Difference difference = compare(media::read_picture(results.at(0).path).samples, still(7));
    EXPECT_GT(difference.psnr, format == media::Format::kJpeg ? 35 : 1000);
  }
  EXPECT_THAT(files(), ElementsAre("seed0007.jpg", "seed0007.png", "seed0007.webp"));
}

TEST_P(Outputs, AnNpzHoldsThePicturesInOrder) {
  use("sg3_t.pkl", "3,1");
  job.format.reset();
  ASSERT_EQ(run(), 0);
  EXPECT_THAT(files(), ElementsAre("samples.npz"));
  const checkpoint::Array array = checkpoint::NpzFile(map_file(output("samples.npz"))).read("arr_0");
  ASSERT_THAT(array.shape, ElementsAre(2, 64, 64, 3));
  const float* const values = array.data.get();
  EXPECT_TRUE(std::vector<uint8_t>(values, values + array.size() / 2) == still(3));
  EXPECT_TRUE(std::vector<uint8_t>(values + array.size() / 2, values + array.size()) == still(1));

  job.files.resume = true;
  run();
  EXPECT_THAT(skipped(), ElementsAre(true, true));
  use("sg3_t.pkl", "3,1,2");
  run();
  EXPECT_THAT(skipped(), ElementsAre(false, false, false));
  job.files.shard = {1, 2};
  run();
  EXPECT_THAT(files(), ElementsAre("samples-1-of-2.npz", "samples.npz"));
}

TEST_P(Outputs, AContactSheetShowsThePicturesInRowsAndThenBlack) {
  use("", "4-8");
  use_tiny();
  job.grid = {3, 2};
  ASSERT_EQ(run(), 0);
  const Picture sheet = read_png(output("grid.png"));
  EXPECT_EQ(std::pair(sheet.width, sheet.height), std::pair(60, 24));
  EXPECT_TRUE(cell_of(sheet, *job.grid, 2, 0) == pixels("seed0006.png"));
  EXPECT_TRUE(cell_of(sheet, *job.grid, 1, 1) == pixels("seed0008.png"));
  EXPECT_THAT(cell_of(sheet, *job.grid, 2, 1), Each(0));

  fs::remove(output("grid.png"));
  job.files.resume = true;
  ASSERT_EQ(run(), 0);
  EXPECT_THAT(skipped(), Each(true));
  EXPECT_TRUE(pixels("grid.png") == sheet.pixels);
  job.grid = {4096, 4096};
  EXPECT_THAT([&] { run(); }, FailsWith("grid.png", "too many for one sheet"));
}

TEST_P(Outputs, ASheetWithAHoleIsNotTakenForDone) {
  use("sg3_gray.pkl", "0");
  const models::GeneratorInfo model(hub::open_network(job.network));
  job.request.direction = checkpoint::make_array({model.w_dim}, std::vector<float>(model.w_dim, 1));
  job.request.strengths = {0, 1e300};
  job.grid = {2, 1};
  job.files.shard = {0, 2};
  job.files.resume = true;
  for (int round = 0; round < 2; ++round) {
    EXPECT_THAT(captured_log([&] { EXPECT_EQ(run(), 0); }), HasSubstr("grid.png: the cells of pictures that failed"));
  }
}

TEST_P(Outputs, ShardsTogetherEqualTheWholeRunByteForByte) {
  use("sg2_ada_cond.pkl", "0-6");
  job.request.settings = {.label = generate::RandomClass(), .noise_mode = models::NoiseMode::kRandom};
  job.save_latents = true;
  job.grid = {2, 2};
  ASSERT_EQ(run(), 0);
  const fs::path whole = std::exchange(job.files.folder, folder / "shards");
  for (const int index : {2, 1, 0}) {
    job.files.shard = {index, 3};
    ASSERT_EQ(run(), 0);
    EXPECT_EQ(announced, index == 0 ? 3 : 2);
    EXPECT_EQ(std::ssize(results), announced);
    EXPECT_EQ(results.at(1).key["seed"], index + 3);
  }
  ASSERT_EQ(files(), names_in(whole));
  for (const std::string& name : files()) EXPECT_TRUE(read_bytes(output(name)) == read_bytes(whole / name)) << name;
}

TEST_P(Outputs, ResumeMakesWhatIsMissingCutShortOrForeign) {
  use("sg3_gray.pkl", "0-4");
  ASSERT_EQ(run(), 0);
  const std::string second = read_bytes(output("seed0002.png"));
  fs::remove(output("seed0001.png"));
  fs::resize_file(output("seed0002.png"), second.size() - 1);
  write_bytes(output("seed0004.png"), read_bytes(source_path("tests/data/checkpoints/sg3_gray_seed1.png")));
  job.files.resume = true;
  EXPECT_THAT(captured_log([&] { EXPECT_EQ(run(), 0); }), HasSubstr("seed0002.png: it is cut short"));
  EXPECT_THAT(skipped(), ElementsAre(true, false, false, true, false));
  EXPECT_TRUE(read_bytes(output("seed0002.png")) == second);
}

TEST_P(Outputs, ResumeNoticesOtherSettingsAndOtherModels) {
  use("sg3_t.pkl", "0");
  job.files.resume = true;
  const auto skips = [&] {
    EXPECT_EQ(run(), 0);
    return results.at(0).skipped;
  };
  EXPECT_FALSE(skips());
  EXPECT_TRUE(skips());
  job.request.settings.truncation = 0.5;
  EXPECT_THAT(captured_log([&] { EXPECT_FALSE(skips()); }), HasSubstr("made with other settings"));
  job.save_latents = true;
  EXPECT_FALSE(skips());

  const std::string checkpoint = std::exchange(job.network, folder / "renamed.pkl");
  fs::copy_file(checkpoint, job.network);
  EXPECT_TRUE(skips());
  job.network = folder / "converted";
  convert::convert_model(checkpoint, {job.network});
  EXPECT_TRUE(skips());
  convert::convert_model(checkpoint, {job.network}, {{"output_scale", "0.5"}});
  EXPECT_FALSE(skips());
  use("sg3_state.pt", "0");
  EXPECT_FALSE(skips());
}

TEST_P(Outputs, AnotherProgramsFilesAreKeptUnderEveryKindOfName) {
  use("sg3_gray.pkl", "0");
  job.save_latents = true;
  job.grid = {1, 1};
  const std::vector<std::string> names{"grid.png", "samples.npz", "seed0000.npz", "seed0000.png"};
  make_folder(job.files.folder);
  for (const std::string& name : names) write_bytes(output(name), "mine: " + name);
  const std::string log = captured_log([&] { EXPECT_EQ(run(), 0); });
  EXPECT_EQ(log.find("warning"), log.rfind("warning"));
  job.format.reset();
  ASSERT_EQ(run(), 0);
  EXPECT_EQ(files().size(), 2 * names.size());
  for (const std::string& name : names) {
    EXPECT_EQ(read_bytes(output(name + ".~1~")), "mine: " + name);
    EXPECT_TRUE(jobs::read_provenance(output(name))) << name;
  }
}

TEST_P(Outputs, AnArchiveThatLacksAPictureIsOursButNotDone) {
  use("sg3_gray.pkl", "0");
  const models::GeneratorInfo model(hub::open_network(job.network));
  job.request.direction = checkpoint::make_array({model.w_dim}, std::vector<float>(model.w_dim, 1));
  job.request.strengths = {0, 1e300};
  job.format.reset();
  job.files.resume = true;
  for (int round = 0; round < 2; ++round) EXPECT_EQ(run(), 1);
  EXPECT_THAT(files(), ElementsAre("samples.npz"));
}

TEST_P(Outputs, ARunKeepsTheModelAndTheLatentsThatItLoaded) {
  use_tiny();
  const fs::path latents = folder / "w.npz";
  media::NpzWriter many(latents, "w", media::NpzWriter::Type::kFloats, {6, 7});
  for (int i = 0; i < 8000; ++i) many.append(std::vector<float>(42, static_cast<float>(i % 5)).data());
  many.finish("");
  job.request.latents = {generate::LatentSpace::kW, std::vector{latents}};
  job.request.index = 7998;
  ASSERT_EQ(run(), 0);
  const std::string expected = read_bytes(output("proj7998.png"));

  fs::remove(output("proj7998.png"));
  const auto cut_both = [&](auto) {
    for (const fs::path& file : {latents, fs::path(job.network) / "model.safetensors"}) fs::resize_file(file, 0);
  };
  ASSERT_EQ(generate::render_images(job, {cut_both}), 0);
  EXPECT_TRUE(read_bytes(output("proj7998.png")) == expected);
}

TEST(Provenance, IsRefusedForACheckpointThatWasSavedOverSinceItWasOpened) {
  const TempDir folder;
  fs::copy_file(source_path("tests/data/checkpoints/sg3_gray.pkl"), folder / "model.pkl");
  const weights::GeneratorModel model = hub::open_network(folder / "model.pkl");
  EXPECT_EQ(jobs::provenance_of(model)["sha256"], weights::sha256_of_file(folder / "model.pkl"));
  write_bytes(folder / "model.pkl", read_bytes(source_path("tests/data/checkpoints/sg3_t.pkl")));
  EXPECT_THAT([&] { jobs::provenance_of(model); }, FailsWith("model.pkl: it changed while it was being read"));
}

TEST_P(Outputs, FlagsWithNoEffectAreNotedOnceAndLeftOutOfTheRecord) {
  use("sg2.pkl", "0-2");
  job.request.settings = {.label = 1, .rotate = 10};
  const std::string log = captured_log([&] { EXPECT_EQ(run(), 0); });
  for (const char* note : {"--class has no effect", "--rotate have no effect"}) {
    EXPECT_THAT(log, HasSubstr(note));
    EXPECT_EQ(log.find(note), log.rfind(note));
  }
  job.request.settings = {};
  job.files.resume = true;
  run();
  EXPECT_THAT(skipped(), Each(true));
}
GAN_ON_EACH_DEVICE(Outputs);

}  // namespace
}  // namespace gan::test
