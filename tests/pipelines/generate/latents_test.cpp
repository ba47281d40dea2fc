#include "pipelines/generate/latents.h"

#include <algorithm>

#include "hub/network.h"
#include "media/npz_writer.h"
#include "tests/checkpoint/pickles.h"
#include "tests/checkpoint/samples.h"
#include "tests/pipelines/generate/job_test.h"
#include "tests/support/latent_file.h"

namespace gan::test {
namespace {

namespace fs = std::filesystem;
using generate::Latents;
using generate::LatentSpace;
using testing::ElementsAre;
using testing::HasSubstr;
using Paths = std::vector<fs::path>;

fs::path latent_sample(const std::string& name) { return source_path("tests/data/latents/" + name); }

Latents load(const fs::path& file, Latents::Role role = Latents::Role::kW) {
  return {Paths{file}, role, models::GeneratorInfo(tiny_stylegan2())};
}

/// As make_samples.py fills them.
std::vector<float> expected_w(int latent, bool one_row) {
  std::vector<float> w(42);
  for (int i = 0; i < 42; ++i) w[i] = static_cast<float>(42 * latent + (one_row ? i % 7 : i)) / 64;
  return w;
}

TEST(LatentFiles, EveryTypeLayoutAndShapeLoads) {
  const std::tuple<const char*, int, bool> files[] = {
      {"vector.npy", 1, true},           {"row_float64.npy", 1, true},     {"rows_column_major.npy", 1, false},
      {"several_float16.npy", 2, false}, {"several_vectors.npy", 2, true}, {"compressed.npz", 2, false},
      {"unnamed.npz", 1, false},         {"tensor.pt", 2, false},          {"projector.pt", 1, false}};
  for (const auto& [name, count, one_row] : files) {
    const Latents latents = load(latent_sample(name));
    ASSERT_EQ(latents.size(), count) << name;
    for (int i = 0; i < count; ++i) EXPECT_EQ(latents[i], expected_w(i, one_row)) << name;
  }
  EXPECT_EQ(load(latent_sample("four_rows.npy"), Latents::Role::kZ).size(), 4);
}

TEST(LatentFiles, AxesOfLengthOneAreDropped) {
  const models::GeneratorInfo model(tiny_stylegan2());
  const auto count = [&](std::vector<int64_t> shape) {
    return Latents(filled(std::move(shape), 0), Latents::Role::kW, model).size();
  };
  EXPECT_EQ(count({1, 1, 1, 6, 7}), 1);
  EXPECT_EQ(count({3, 1, 6, 7}), 3);
  EXPECT_EQ(count({1, 3, 1, 7}), 3);
  EXPECT_THAT([&] { count({2, 3, 6, 7}); }, FailsWith("[2, 3, 6, 7]"));
}

TEST(LatentFiles, EachPhotoHasItsOwnNoiseIfThatFitsTheModel) {
  const auto photo = [](float level, const std::vector<int64_t>& sides) {
    py::Values maps;
    for (const int64_t side : sides) maps.push_back(py::numpy_array(filled({1, 1, side, side}, level++)));
    return py::dict({{"latent", py::numpy_array(filled({7}, 0))}, {"noise", py::tuple(maps)}});
  };
  models::GeneratorInfo model(tiny_stylegan2());
  model.noise_shapes = {{"b8.conv0", {8, 8}}, {"b16.conv0", {16, 16}}, {"b16.conv1", {16, 16}}};
  const TempDir folder;
  write_bytes(folder / "a.pt", py::dumps(py::dict({{"a.png", photo(10, {8, 16, 16})},
                                                   {"b.png", photo(20, {8, 16, 16})},
                                                   {"c.png", photo(30, {8, 16})}})));
  std::optional<Latents> latents;
  EXPECT_THAT(captured_log([&] { latents.emplace(Paths{folder / "a.pt"}, Latents::Role::kW, model); }),
              HasSubstr("a.pt: its noise maps are not those of"));
  EXPECT_THAT(latents->files(), ElementsAre(folder / "a.pt"));
  EXPECT_EQ(latents->noise_of(0)->at("b8.conv0").values()[0], 10);
  EXPECT_EQ(latents->noise_of(1)->at("b16.conv1").values()[0], 22);
  EXPECT_EQ(latents->noise_of(2), nullptr);
}

TEST(LatentFiles, SeveralFilesFollowOneAnother) {
  const TempDir folder;
  fs::copy_file(latent_sample("tensor.pt"), folder / "b.pt");
  fs::copy_file(latent_sample("vector.npy"), folder / "a.npy");
  write_bytes(folder / "a.png", "");
  for (const fs::path& name :
       {folder.path(), fs::path((folder / "a.npy").string() + "," + (folder / "b.pt").string())}) {
    const Latents latents = load(name);
    ASSERT_EQ(latents.size(), 3);
    EXPECT_EQ(latents[0], expected_w(0, true));
    EXPECT_EQ(latents[2], expected_w(1, false));
    EXPECT_EQ(latents.file_of(1), folder / "b.pt");
  }
}

TEST(LatentFiles, EveryProgramsBankOfDirectionsLoads) {
  std::vector<float> third = expected_w(0, true);
  for (float& value : third) value += 14.0F / 64;
  for (const char* name : {"four_rows.npy", "factor.pt", "e4e.pt", "ganspace_w.npz", "ganspace_z.npz"}) {
    const Latents bank = load(latent_sample(name), Latents::Role::kBank);
    ASSERT_EQ(bank.size(), 4) << name;
    EXPECT_EQ(bank[2], third) << name;
    EXPECT_THAT([&] { load(latent_sample(name), Latents::Role::kDirection); },
                FailsWith("4 directions", "--component", "0 to 3"));
  }
  // As many rows as w has are one direction, unless a component is asked for.
  EXPECT_EQ(load(latent_sample("rows_column_major.npy"), Latents::Role::kDirection)[0], expected_w(0, false));
  EXPECT_EQ(load(latent_sample("rows_column_major.npy"), Latents::Role::kBank)[2], third);
}

TEST(LatentFiles, ANamedDirectionBringsItsRowsAndMustLieInW) {
  const auto direction = [](const char* name) { return load(latent_sample(name), Latents::Role::kDirection); };
  EXPECT_EQ(direction("named.pkl")[0], expected_w(0, true));
  EXPECT_EQ(direction("named.pkl").own_rows().value().text(), "2-3");
  EXPECT_THAT([&] { direction("named_z.pkl"); }, FailsWith("named_z.pkl", "lie in Z"));
  EXPECT_THAT([&] { direction("ganspace_z_conv.npz"); }, FailsWith("lie in Z"));
  EXPECT_THAT([&] { direction("named_activation.pkl"); }, FailsWith("'activation'"));
}

TEST(LatentFiles, WhatDoesNotSuitIsNamed) {
  EXPECT_THAT([] { load(latent_sample("four_rows.npy")); }, FailsWith("four_rows.npy", "[4, 7]", "[6, 7]"));
  EXPECT_THAT([] { load(latent_sample("tensor.pt"), Latents::Role::kZ); }, FailsWith("[2, 6, 7]", "takes z as [7]"));
  EXPECT_THAT([] { load(latent_sample("tensor.pt"), Latents::Role::kDirection); }, FailsWith("2 directions"));
  EXPECT_THAT([] { load(latent_sample("ambiguous.npz")); }, FailsWith("ambiguous.npz", "first", "second", "named w"));
  EXPECT_THAT([] { load(latent_sample("make_samples.py")); }, FailsWith("make_samples.py", "no file of latents"));
  EXPECT_THAT([] { load(latent_sample("absent.npy")); }, FailsWith("absent.npy"));
  const TempDir folder;
  EXPECT_THAT([&] { load(folder.path()); }, FailsWith("has no .npy"));
  media::NpzWriter file(folder / "nan.npz", "w", media::NpzWriter::Type::kFloats, {7});
  file.append(std::vector<float>(7, NAN).data());
  file.finish("");
  EXPECT_THAT([&] { load(folder / "nan.npz"); }, FailsWith("nan.npz", "not finite"));
}

TEST(LatentFiles, AFlippedBitInAStoredMemberIsRefused) {
  const TempDir folder;
  media::NpzWriter file(folder / "w.npz", "w", media::NpzWriter::Type::kFloats, {7});
  file.append(std::vector<float>(7, 1).data());
  file.finish("");
  EXPECT_EQ(load(folder / "w.npz").size(), 1);
  std::string bytes = read_bytes(folder / "w.npz");
  bytes.at(bytes.find("\x80\x3F")) ^= 1;
  write_bytes(folder / "w.npz", bytes);
  EXPECT_THAT([&] { load(folder / "w.npz"); }, FailsWith("w.npz", "does not match its checksum"));
}

TEST(LatentFiles, RealOnesLoad) {
  GAN_SKIP_WITHOUT_SHARED();
  models::GeneratorInfo ffhq(tiny_stylegan2());
  ffhq.num_ws = 18;
  ffhq.w_dim = 512;
  const auto real = [&](const std::string& name, Latents::Role role) {
    return Latents(Paths{shared_path("real/latents/" + name)}, role, ffhq)[0];
  };
  for (const char* name : {"pti_age.pt", "interfacegan_ffhq_age_w_boundary.npy", "sg3_ffhq_age_boundary.npy"}) {
    EXPECT_EQ(real(name, Latents::Role::kDirection).size(), 18 * 512U);
  }
  EXPECT_EQ(real("pti_projected_w.npz", Latents::Role::kW).size(), 18 * 512U);
  ffhq.num_ws = 14;
  EXPECT_THAT([&] { real("pti_projected_w.npz", Latents::Role::kW); }, FailsWith("[1, 18, 512]", "[14, 512]"));
}

class GivenLatents : public JobTest<generate::ImagesJob> {
 protected:
  std::vector<float> saved_w(const std::string& name) const { return load(job.files.folder / name)[0]; }
};

TEST_P(GivenLatents, ASavedLatentGivesItsPictureAgain) {
  for (const char* checkpoint : {"sg3_r_cond.pkl", "sg2_ada_cond.pkl"}) {
    job.request = {};
    use(checkpoint, "3");
    job.request.settings = {.truncation = 0.6, .truncation_cutoff = 4, .label = 1};
    job.save_latents = true;
    ASSERT_EQ(run(), 0);
    EXPECT_TRUE(pixels("seed0003.png") == still(3));
    const models::GeneratorInfo model(hub::open_network(job.network));
    EXPECT_THAT(test::read_latent_file(results.at(0).companion).shape, ElementsAre(1, model.num_ws, model.w_dim));

    job.request = {};
    job.request.latents = {LatentSpace::kW, Paths{results.at(0).companion}};
    ASSERT_EQ(run(), 0);
    EXPECT_TRUE(pixels("proj00.png") == pixels("seed0003.png"));
  }
}

TEST_P(GivenLatents, OtherProgramsLatentsDrawTheOriginalsPictures) {
  const std::tuple<std::string, const char*, std::vector<std::string>> cases[] = {
      {"extra_axis/", "input.npy", {"expected.png"}},
      {"by_photo/", "latents.npy", {"expected0.png", "expected1.png"}},
      {"projector_noise/", "input.pt", {"expected.png"}}};
  job.runtime.precision = runtime::Precision::kFp32;
  for (const auto& [sample, latents, pictures] : cases) {
    job.network = latent_sample(sample + "model.pt");
    job.request.latents = {LatentSpace::kW, Paths{latent_sample(sample + latents)}};
    ASSERT_EQ(run(), 0);
    ASSERT_EQ(results.size(), pictures.size());
    for (size_t i = 0; i < pictures.size(); ++i) {
      EXPECT_LE(compare(read_png(results[i].path).pixels, read_png(latent_sample(sample + pictures[i])).pixels).worst,
                1)
          << sample;
    }
  }
}

TEST_P(GivenLatents, ASavedLatentKeepsItsFittedNoise) {
  job.runtime.precision = runtime::Precision::kFp32;
  job.network = latent_sample("projector_noise/model.pt");
  job.request.latents = {LatentSpace::kW, Paths{latent_sample("projector_noise/input.pt")}};
  job.save_latents = true;
  ASSERT_EQ(run(), 0);
  job.request.latents = {LatentSpace::kW, Paths{results.at(0).companion}};
  job.files.folder = folder / "again";
  ASSERT_EQ(run(), 0);
  const auto expected = read_png(latent_sample("projector_noise/expected.png")).pixels;
  EXPECT_LE(compare(read_png(results.at(0).path).pixels, expected).worst, 1);
}

TEST_P(GivenLatents, AnInputIsNeverReplaced) {
  use_tiny();
  make_folder(job.files.folder);
  fs::copy_file(latent_sample("compressed.npz"), job.files.folder / "proj01.npz");
  job.request.latents = {LatentSpace::kW, Paths{job.files.folder / "../new folder/proj01.npz"}};
  job.save_latents = true;
  EXPECT_EQ(run(), 1);
  EXPECT_THAT(results.at(1).error, HasSubstr("proj01.npz: this is an input"));
  EXPECT_EQ(read_bytes(job.files.folder / "proj01.npz"), read_bytes(latent_sample("compressed.npz")));
}

TEST_P(GivenLatents, ASeedsZGivesTheSeedsPicture) {
  use_tiny();
  job.request.settings.truncation = 0.5;
  NumpyRandom random(5);
  std::vector<float> z(14, 1);
  std::generate(z.begin() + 7, z.end(), [&] { return random.normal(); });
  job.request.latents = {LatentSpace::kZ, checkpoint::make_array({2, 7}, z)};
  job.request.index = 1;
  ASSERT_EQ(run(), 0);
  EXPECT_THAT(files(), ElementsAre("proj01.png"));
  EXPECT_TRUE(pixels("proj01.png") == still(5));
  job.request.index = 2;
  EXPECT_THAT([&] { run(); }, FailsWith("no latent 2", "from 0 to 1"));
}

TEST_P(GivenLatents, ADirectionMovesTheChosenRowsAfterTruncation) {
  use("", "7");
  use_tiny();
  job.request.settings.truncation = 0.5;
  job.request.direction = Paths{latent_sample("vector.npy")};
  job.request.strengths = {0, -8};
  job.request.styles = generate::Seeds("1,4-5");
  job.save_latents = true;
  ASSERT_EQ(run(), 0);
  EXPECT_TRUE(pixels("seed0007_00.png") == still(7));
  EXPECT_FALSE(pixels("seed0007_01.png") == still(7));
  const std::vector<float> plain = saved_w("seed0007_00.npz"), moved = saved_w("seed0007_01.npz");
  for (int i = 0; i < 42; ++i) {
    EXPECT_NEAR(moved[i] - plain[i], i / 7 == 1 || i / 7 >= 4 ? -8 * expected_w(0, true)[i] : 0, 1e-6) << i;
  }
  job.request.styles = generate::Seeds("6");
  EXPECT_THAT([&] { run(); }, FailsWith("no row 6", "from 0 to 5"));
}

TEST_P(GivenLatents, ResumeNoticesThatAFileHasChanged) {
  use_tiny();
  const fs::path file = folder / "w.npy";
  job.request.latents = {LatentSpace::kW, Paths{file}};
  job.files.resume = true;
  for (const auto& [name, same] :
       {std::pair{"vector.npy", false}, {"row_float64.npy", true}, {"rows_column_major.npy", false}}) {
    write_bytes(file, read_bytes(latent_sample(name)));
    ASSERT_EQ(run(), 0);
    EXPECT_THAT(skipped(), ElementsAre(same)) << name;
  }
}
GAN_ON_EACH_DEVICE(GivenLatents);

}  // namespace
}  // namespace gan::test
