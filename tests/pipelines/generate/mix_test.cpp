#include "hub/network.h"
#include "pipelines/generate/latents.h"
#include "tests/pipelines/generate/job_test.h"
#include "tests/pipelines/generate/support.h"

namespace gan::test {
namespace {

using generate::Seeds;
using testing::ElementsAre;

class Mix : public JobTest<generate::MixJob> {
 protected:
  Mix() {
    job.rows = Seeds("1,2");
    job.columns = Seeds("2,30");
    job.styles = Seeds("0,2-3");
    job.request.settings.truncation = 0.8;
  }
};

TEST_P(Mix, WritesEachPairEachSeedAndTheirGrid) {
  use("sg3_r_cond.pkl", "0");
  job.request.settings.label = generate::RandomClass();
  ASSERT_EQ(run(), 0);
  EXPECT_THAT(files(), ElementsAre("1-1.png", "1-2.png", "1-30.png", "2-2.png", "2-30.png", "30-30.png", "grid.png"));
  EXPECT_EQ(announced, 6);
  EXPECT_EQ(results.size(), 6U);
  EXPECT_TRUE(pixels("30-30.png") == still(30));
  EXPECT_TRUE(pixels("1-1.png") == still(1));

  const Picture sheet = read_png(job.files.folder / "grid.png");
  EXPECT_THAT(cell_of(sheet, {3, 3}, 0, 0), testing::Each(0));
  for (int cell = 1; const char* name : {"2-2", "30-30", "1-1", "1-2", "1-30", "2-2", "2-2", "2-30"}) {
    EXPECT_TRUE(cell_of(sheet, {3, 3}, cell % 3, cell / 3) == pixels(std::string(name) + ".png")) << cell;
    ++cell;
  }
}

TEST_P(Mix, TakesTheListedRowsFromTheColumnsSeed) {
  use_tiny();
  job.save_latents = true;
  ASSERT_EQ(run(), 0);
  const auto w = [&](const char* name) {
    return generate::Latents(std::vector{job.files.folder / name}, generate::Latents::Role::kW,
                             models::GeneratorInfo(hub::open_network(job.network)))[0];
  };
  const std::vector<float> mixed = w("1-30.npz"), row = w("1-1.npz"), column = w("30-30.npz");
  ASSERT_NE(row, column);
  for (int i = 0; i < 42; ++i) EXPECT_EQ(mixed[i], (job.styles.contains(i / 7) ? column : row)[i]) << i;

  job.files.resume = true;
  job.styles = Seeds("1");
  ASSERT_EQ(run(), 0);
  EXPECT_THAT(skipped(), ElementsAre(true, true, true, false, false, false));
  job.styles = Seeds("0-6");
  EXPECT_THAT([&] { run(); }, FailsWith("no row 6", "from 0 to 5"));
}

TEST_P(Mix, SavedLatentsMixAsTheirSeedsDo) {
  use_tiny();
  job.save_latents = true;
  ASSERT_EQ(run(), 0);
  const std::filesystem::path seeds = std::exchange(job.files.folder, folder / "latents");
  const std::vector<uint8_t> expected = read_png(seeds / "1-30.png").pixels;
  job.save_latents = false;
  job.rows = seeds / "1-1.npz";
  ASSERT_EQ(run(), 0);
  EXPECT_THAT(files(),
              ElementsAre("2-2.png", "30-30.png", "grid.png", "proj00-2.png", "proj00-30.png", "proj00-proj00.png"));
  EXPECT_TRUE(pixels("proj00-30.png") == expected);

  job.files.resume = true;
  job.request.settings.truncation = 0.5;
  ASSERT_EQ(run(), 0);
  EXPECT_THAT(skipped(), ElementsAre(false, false, true, false, false));
  job.columns = seeds / "30-30.npz";
  ASSERT_EQ(run(), 0);
  EXPECT_TRUE(pixels("proj00-style00.png") == expected);
  job.columns = seeds / "2-2.npz";
  ASSERT_EQ(run(), 0);
  EXPECT_THAT(skipped(), ElementsAre(false, true, false));
}

TEST_P(Mix, OnePictureTakesTheSameStylesFromASeedOrALatent) {
  use("sg3_r_cond.pkl", "1");
  job.request.settings.label = int64_t{1};
  job.save_latents = true;
  ASSERT_EQ(run(), 0);
  const auto latent = [&](const char* name) { return std::vector{job.files.folder / name}; };
  for (const bool base_is_saved : {false, true}) {
    for (const generate::StyleMix& mix :
         {generate::StyleMix{30, {}, job.styles}, {{}, latent("30-30.npz"), job.styles}}) {
      generate::ImagesJob single{job, std::nullopt, {}, folder / "single.png"};
      single.request.mix = mix;
      if (base_is_saved) single.request.latents = {generate::LatentSpace::kW, latent("1-1.npz")};
      ASSERT_EQ(generate::render_images(single), 0);
      EXPECT_LE(compare(read_png(single.output).pixels, pixels("1-30.png")).worst, 1) << base_is_saved;
    }
  }
}

TEST_P(Mix, SaysOnceThatJpegDropsAlpha) {
  weights::StyleGan3Model model = stylegan3_network(source_path("tests/data/checkpoints/sg3_t.pkl"));
  add_alpha(model);
  job.network = folder / "rgba";
  weights::save_model(model, job.network);
  job.format = media::Format::kJpeg;
  const std::string text = captured_log([&] { EXPECT_EQ(run(), 0); });
  EXPECT_THAT(text, testing::HasSubstr("JPEG has no alpha"));
  EXPECT_EQ(text.find("JPEG has no alpha"), text.rfind("JPEG has no alpha"));
}

TEST_P(Mix, KeepsAnotherProgramsFile) {
  use_tiny();
  make_folder(job.files.folder);
  write_bytes(job.files.folder / "1-30.png", "mine");
  ASSERT_EQ(run(), 0);
  EXPECT_EQ(read_bytes(job.files.folder / "1-30.png.~1~"), "mine");
}
GAN_ON_EACH_DEVICE(Mix);

}  // namespace
}  // namespace gan::test
