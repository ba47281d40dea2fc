#include <ATen/ops/eye.h>
#include <ATen/ops/one_hot.h>

#include "hub/network.h"
#include "models/make_generator.h"
#include "pipelines/directions/job.h"
#include "tests/support/job_on_device.h"
#include "tests/support/latent_file.h"
#include "tests/support/tensors.h"
#include "tests/weights/tiny_stylegan2.h"
#include "weights/model_folder.h"

namespace gan::test {
namespace {

at::Tensor tensor_of(const checkpoint::Array& array) {
  return at::from_blob(const_cast<float*>(array.data.get()), array.shape, at::kFloat).clone();
}

class Directions : public JobOnDevice<directions::Job> {
 protected:
  at::Tensor array(std::string_view name) const {
    return tensor_of(test::read_latent_file(job.files.folder / "directions.npz", name));
  }
};

TEST_P(Directions, SefaFindsRosinalitysFactors) {
  job.network = checkpoint("sg2_rosinality.pt");
  job.method = directions::Method::kSefa;
  ASSERT_EQ(directions::run(job), 0);
  const at::Tensor theirs =
      tensor_of(generate::read_direction_file(source_path("tests/data/directions/factor.pt")).directions);
  EXPECT_GT(array("lat_comp").squeeze(1).mul(theirs.slice(0, 0, 10)).sum(1).slice(0, 0, 8).abs().min().item<double>(),
            0.9999);
}

TEST_P(Directions, PrincipalComponentsDiagonaliseTheCovarianceOfW) {
  job.network = checkpoint("sg3_r_cond.pkl");
  job.label = 3;
  job.samples = 3000;
  job.components = 6;
  ASSERT_EQ(directions::run(job), 0);
  const at::Tensor vectors = array("lat_comp").squeeze(1), deviations = array("lat_stdev");
  EXPECT_THAT(array("lat_comp").sizes(), testing::ElementsAre(6, 1, 32));
  EXPECT_LE(largest_difference(vectors.mm(vectors.t()), at::eye(6)), 1e-5);
  EXPECT_TRUE(vectors.amax(1).gt(vectors.amin(1).neg()).all().item<bool>());
  EXPECT_TRUE(deviations.diff().le(0).all().item<bool>());

  const auto generator = models::make_generator(hub::open_network(job.network), {at::kCPU});
  NumpyRandom random(0);
  const at::Tensor z = numpy_normal(random, {3000, generator->info().z_dim}).to(at::kFloat);
  const at::Tensor w =
      generator->mapping(z, at::one_hot(z.new_full({3000}, 3, at::kLong), generator->info().c_dim).to(at::kFloat))
          .select(1, 0);
  EXPECT_LE(relative_distance(array("lat_mean"), w.mean(0)), 1e-4);
  EXPECT_LE(relative_distance(vectors.mm(w.t()).cov(), deviations.square().diag()), 1e-3);
  EXPECT_LE(relative_distance(array("var_ratio"), deviations.square().div(w.var(0).sum())), 1e-3);
}

TEST_P(Directions, ACellOfTheSheetIsThePictureThatItsLabelNames) {
  job.components = 2;
  job.samples = 500;
  job.seed = 7;
  job.runtime.precision = runtime::Precision::kFp32;
  ASSERT_EQ(directions::run(job, observer()), 0);
  generate::ImagesJob edit = rendering("", "7", "edit");
  edit.request.direction = std::vector{outputs.at(0).path};
  edit.request.component = 1;
  edit.request.strengths = {-2 * outputs[0].details["stdev"][1].get<double>()};
  edit.request.settings.truncation = 0.7;
  render(edit);

  constexpr int64_t kLabelRows = 32;
  const at::Tensor sheet = read_pixels(outputs[0].companion), picture = read_pixels(folder / "edit/seed0007_00.png");
  ASSERT_THAT(sheet.sizes(), testing::ElementsAre(2 * 256, 5 * 256, 3));
  const at::Tensor cell = sheet.slice(0, 256).slice(1, 0, 256);
  EXPECT_LE(largest_difference(cell.slice(0, kLabelRows), picture.slice(0, kLabelRows)), 1);
  EXPECT_GT(largest_difference(cell.slice(0, 0, kLabelRows), picture.slice(0, 0, kLabelRows)), 100);
}

TEST_P(Directions, ServeEveryKindOfModelAndFollowTheRuleForOutputs) {
  job.components = 3;
  job.samples = 100;
  weights::save_model(tiny_stylegan2({weights::Connections::kSkip, 3, 5}), folder / "wide");
  std::filesystem::create_directory(job.files.folder);
  write_bytes(job.files.folder / "directions.npz", "another program's");
  for (const std::string& network :
       {checkpoint("sg3_gray.pkl"), checkpoint("sg2_ada_cond.pkl"), (folder / "wide").string()}) {
    job.network = network;
    for (const directions::Method method : {directions::Method::kPca, directions::Method::kSefa}) {
      job.method = method;
      ASSERT_EQ(directions::run(job), 0) << network;
      EXPECT_LE(largest_difference(array("lat_comp").square().sum(2), at::eye(1)), 1e-5) << network;
    }
  }
  EXPECT_EQ(read_bytes(job.files.folder / "directions.npz.~1~"), "another program's");
  job.files.resume = true;
  directions::run(job, observer());
  EXPECT_TRUE(outputs.at(0).skipped);
  job.components = 8;
  EXPECT_THAT([&] { directions::run(job); }, FailsWith("7 dimensions", "--components"));
}

TEST_P(Directions, AComponentOfABankDrawsTheOriginalsPicture) {
  generate::ImagesJob edit = rendering(source_path("tests/data/directions/bank_model.pt"), "1", "edit");
  edit.runtime.precision = runtime::Precision::kFp32;
  edit.request.direction = std::vector{source_path("tests/data/directions/bank_factor.pt")};
  edit.request.strengths = {2};
  edit.request.component = 3;
  ASSERT_EQ(generate::render_images(edit, observer()), 0);
  EXPECT_LE(difference(outputs.at(0).path, source_path("tests/data/directions/bank_expected.png")).worst, 1);
  EXPECT_EQ(outputs[0].provenance["component"], 3);
  edit.request.component = 999;
  EXPECT_THAT([&] { generate::render_images(edit, {}); }, FailsWith("bank_factor.pt", "no direction 999"));
}
GAN_ON_EACH_DEVICE(Directions);

}  // namespace
}  // namespace gan::test
