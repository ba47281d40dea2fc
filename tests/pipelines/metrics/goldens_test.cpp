// The metrics' arithmetic against what the public programs made of the same numbers.
#include <ATen/ops/eye.h>
#include <ATen/ops/tensor.h>

#include "hub/network.h"
#include "models/make_generator.h"
#include "ops/reference.h"
#include "pipelines/generate/network_inputs.h"
#include "pipelines/metrics/distances.h"
#include "pipelines/metrics/equivariance.h"
#include "pipelines/metrics/sampling.h"
#include "tests/support/devices.h"
#include "tests/support/feature_weights.h"
#include "tests/support/tensors.h"

namespace gan::test {
namespace {

using metrics::Kind;
using nlohmann::json;

json cases_in(const std::string& name) { return json::parse(read_bytes(source_path("tests/data/metrics/" + name))); }

at::Tensor features_of(const json& one, const json& set) {
  const int64_t rank = one["rank"], width = one["dim"], count = set["count"];
  NumpyRandom mixing(one["mix_seed"].get<uint32_t>()), random(set["seed"].get<uint32_t>());
  const at::Tensor mixed = numpy_normal(random, {count, rank}).mm(numpy_normal(mixing, {rank, width}));
  const at::Tensor values = mixed.mul(set["scale"].get<double>() / std::sqrt(rank)).add(set["shift"].get<double>());
  return values.add(numpy_normal(random, {count, width}), one["noise"].get<double>()).relu().to(at::kFloat);
}

class MetricGoldens : public OnDevice {
 protected:
  static runtime::Target target() {
    return runtime::choose_target(
        {.device = on_cpu() ? runtime::DeviceKind::kCpu : runtime::DeviceKind::kCuda, .batch = {}, .threads = {}});
  }

  static metrics::Gaussian gaussian_of(const at::Tensor& features, int64_t correction) {
    models::Moments moments;
    for (const at::Tensor& batch : features.split(700)) moments.add(batch.to(device()));
    return {moments.mean(), moments.covariance(correction)};
  }

  static weights::GeneratorModel open(const std::string& file) {
    return hub::open_network(source_path("tests/data/checkpoints/" + file));
  }
};

TEST_P(MetricGoldens, DistancesMatchThePublicPrograms) {
  target();
  for (const json& one : cases_in("distances.json")) {
    SCOPED_TRACE(one["name"]);
    const at::Tensor real = features_of(one, one["real"]), generated = features_of(one, one["generated"]);
    ASSERT_NEAR(real.sum(at::kDouble).item<double>(), one["real"]["sum"], 1e-2);
    for (const auto& [key, correction] : {std::pair("fid", 0), {"fid_unbiased", 1}}) {
      EXPECT_NEAR(metrics::FrechetDistance(gaussian_of(real, correction)).to(gaussian_of(generated, correction)),
                  one[key], 1e-4);
    }
    EXPECT_NEAR(metrics::kernel_distance(real, generated, {one["kid_seed"], one["kid_subsets"], one["kid_subset_size"]},
                                         device()),
                one["kid"], 3e-6);
    const int64_t block = real.size(0) / 3;  // The last block has fewer rows than a row has neighbours.
    EXPECT_NEAR(metrics::count_on_manifold(real, generated, device(), block), one["precision_count"], 1);
    EXPECT_NEAR(metrics::count_on_manifold(generated, real, device(), block), one["recall_count"], 1);
  }
}

TEST_P(MetricGoldens, StatisticsAreThoseOfPytorchFid) {
  const json small = cases_in("distances.json")[0];
  const metrics::Gaussian ours = gaussian_of(features_of(small, small["real"]), 1);
  checkpoint::NpzFile theirs(map_file(source_path("tests/data/metrics/small_real_stats.npz")));
  EXPECT_LE(largest_difference(ours.mean, at::tensor(theirs.view("mu").to_doubles(), at::kDouble)), 1e-6);
  EXPECT_LE(largest_difference(ours.covariance.flatten(), at::tensor(theirs.view("sigma").to_doubles(), at::kDouble)),
            1e-6);
}

TEST_P(MetricGoldens, EquivarianceMatchesTheOriginal) {
  target();
  for (const json& one : cases_in("equivariance.json")) {
    SCOPED_TRACE(one.dump());
    const auto generator = models::make_generator(open(one["file"]), {device()});
    const json& amount = one["amount"];
    const metrics::Movement movement =
        one["kind"] == "rotation" ? metrics::Movement{Kind::kEqRotation, 0, 0, amount}
                                  : metrics::Movement{one["kind"] == "integer" ? Kind::kEqInteger : Kind::kEqFractional,
                                                      amount[0], amount[1]};
    generate::Sample sample{one["seed"], {.label = one.value("class", int64_t{0})}};
    movement.apply_to(sample.settings);
    const auto inputs = runtime::moved_to(
        device(),
        generate::network_inputs(generator->info(), std::array<const generate::Sample*, 1>{&sample}, 1, false));
    const at::Tensor ws = generator->mapping(inputs[generate::kZ], inputs[generate::kLabel]);
    metrics::EquivarianceError error;
    error.add(generator->synthesis(ws), generator->synthesis(ws, inputs[generate::kTransform]), movement);
    EXPECT_EQ(error.count(), one["count"]);
    EXPECT_NEAR(error.psnr(), one["psnr"], 0.05);
  }
}

// The two pictures differ by a ten-thousandth, so the kernels' own errors could count as length.
TEST_P(MetricGoldens, PathLengthIsThatOfItsDefinitionOnStockOperators) {
  using enum weights::FixedNetwork;
  const auto loaded = hub::open_weights({kVgg16Trunk, kLpipsHeads}, recipe_weights({kVgg16Trunk, kLpipsHeads}));
  const models::Lpips lpips(loaded[0], loaded[1], device());
  const std::vector<metrics::Label> no_labels;
  const jobs::Observer silent;
  for (const char* file : {"sg2_ada_cond.pkl", "sg3_t.pkl"}) {
    const weights::GeneratorModel model = open(file);
    const metrics::Samples samples(models::GeneratorInfo(model), 4, 0, no_labels);
    const double length = metrics::FloatSampler(model, samples, target(), {}, silent).path_length(lpips);

    const ops::ReferenceScope stock_operators;
    const auto generator = models::make_generator(model, {device()});
    const models::GeneratorInfo& info = generator->info();
    double sum = 0;
    for (const generate::Sample& sample : samples.from(0, 4)) {
      NumpyRandom random(sample.seed);
      const at::Tensor z = numpy_normal(random, {2, info.z_dim}).to(device(), at::kFloat),
                       label = z.new_zeros({2, info.c_dim});
      if (info.c_dim > 0) label.select(1, sample.label(info.c_dim).value()).fill_(1);
      const at::Tensor ws = generator->mapping(z, label);
      ws[1].copy_(ws[0].lerp(ws[1], 1e-4));
      const at::Tensor pair =
          generator->synthesis(ws, {}, {models::NoiseMode::kRandom, z.new_full({2}, sample.seed, at::kLong)});
      sum += lpips.distance(pair.slice(0, 1), lpips.embed(pair.slice(0, 0, 1))).item<double>() / 1e-8;
    }
    EXPECT_NEAR(length / (sum / 4), 1, 0.01) << file;
  }
}
GAN_ON_EACH_DEVICE(MetricGoldens);

TEST(InceptionScore, CountsTheClassesThatAreDrawnAndToldApart) {
  const auto [mean, deviation] = metrics::inception_score(at::eye(4).mul(1000).repeat({10, 1}));
  EXPECT_NEAR(mean, 4, 1e-9);
  EXPECT_NEAR(deviation, 0, 1e-9);
  // Five parts have two classes, and five have one.
  const at::Tensor mixed = at::eye(2).mul(1000).repeat({10, 1});
  mixed.slice(0, 10).zero_();
  EXPECT_THAT(metrics::inception_score(mixed),
              testing::Pair(testing::DoubleNear(1.5, 1e-9), testing::DoubleNear(0.5, 1e-9)));
}

TEST(TrimmedMean, LeavesOutAHundredthAtEachEnd) {
  const at::Tensor values = at::arange(201, at::kFloat).flip(0);
  values.slice(0, 0, 2).fill_(1e9);
  EXPECT_DOUBLE_EQ(metrics::trimmed_mean(values), 100);
}

}  // namespace
}  // namespace gan::test
