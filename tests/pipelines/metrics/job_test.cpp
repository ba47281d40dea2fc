#include "pipelines/metrics/job.h"

#include "media/read_picture.h"
#include "tests/support/feature_weights.h"
#include "tests/support/job_on_device.h"
#include "tests/support/write_picture.h"

namespace gan::test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class Measuring : public JobOnDevice<metrics::Job> {
 protected:
  void SetUp() override {
    JobOnDevice::SetUp();
    if (IsSkipped()) return;
    job.weights_dir = recipe_weights({weights::FixedNetwork::kInception});
    job.networks = {checkpoint("sg2.pkl")};
    job.samples = 6;
    job.data = folder / "data";
    render(rendering(job.networks[0], "100-104", "data"));
  }

  /// Runs the job for those metrics, and keeps its lines and its log.
  metrics::Summary run(const std::vector<std::string_view>& names) {
    job.metrics.clear();
    for (const std::string_view name : names)
      job.metrics.push_back(*std::ranges::find(metrics::kMetrics, name, &metrics::Metric::name));
    lines.clear();
    metrics::Summary summary;
    log = captured_log(
        [&] { summary = metrics::run(job, [&](const jobs::Output::Json& line) { lines.push_back(line); }); });
    return summary;
  }

  double result(size_t line = 0) const { return lines.at(line).at("results").front(); }

  std::vector<jobs::Output::Json> lines;
  std::string log;
};

TEST_P(Measuring, OnePassFeedsEveryMetricAndDrawsWhatRenderingDraws) {
  job.weights_dir = recipe_weights({weights::FixedNetwork::kVgg16});
  job.samples = 10;
  job.seed = 3;
  job.runtime.precision = runtime::Precision::kFp32;
  const std::vector<std::string_view> names{"fid50k_full", "kid50k_full", "pr50k3_full", "is50k"};
  run(names);
  const std::vector<jobs::Output::Json> of_network = lines;
  ASSERT_EQ(lines.size(), 4);
  std::vector<std::string> keys;
  for (const auto& [key, value] : lines[0].items()) keys.push_back(key);
  EXPECT_THAT(keys, ElementsAre("results", "metric", "total_time", "total_time_str", "num_gpus", "snapshot_pkl",
                                "timestamp", "num_real", "num_generated", "seed", "resize", "data"));
  EXPECT_EQ(lines[0]["metric"], "fid10_full");
  EXPECT_EQ(lines[0]["num_real"], 5);
  EXPECT_GT(result(), 0);

  generate::ImagesJob samples = rendering(job.networks[0], "30-39", "samples");
  samples.format.reset();
  samples.request.settings.noise_mode = models::NoiseMode::kRandom;
  render(samples);
  job.images = folder / "samples/samples.npz";
  run(names);
  EXPECT_THAT(log, HasSubstr("5 pictures are cached"));
  for (size_t i = 0; i < names.size(); ++i) {
    for (const auto& [key, value] : of_network[i]["results"].items()) {
      EXPECT_NEAR(lines.at(i)["results"].at(key), value, 1e-3 * std::abs(value.get<double>()) + 1e-6) << key;
    }
  }
}

TEST_P(Measuring, SavedStatisticsGiveTheFidOfTheirPictures) {
  job.save_stats = folder / "stats/data.npz";
  run({"fid50k_full"});
  const double of_pictures = result();
  job.data = std::exchange(job.save_stats, {});
  run({"fid50k_full"});
  EXPECT_NEAR(result(), of_pictures, 1e-4);
  EXPECT_EQ(lines[0]["num_real"], 5);
  EXPECT_THAT([&] { run({"kid50k_full"}); }, FailsWith("data.npz", "serve only FID"));
  job.resize = metrics::Resize::kClean;
  EXPECT_THAT([&] { run({"fid50k_full"}); }, FailsWith("data.npz", "--resize \"tf\""));
  job.data = source_path("tests/data/metrics/small_real_stats.npz");
  EXPECT_THAT([&] { run({"fid50k_full"}); }, FailsWith("mu.npy", "[16]", "[2048]"));
}

TEST_P(Measuring, TheCacheGoesByContentAndMirroringAddsFlippedCopies) {
  job.samples = 2;
  run({"kid50k"});
  const double first = result();
  fs::rename(job.data, folder / "moved");
  job.data = folder / "moved";
  run({"kid50k"});
  EXPECT_THAT(log, HasSubstr("are cached"));
  EXPECT_EQ(result(), first);
  for (const auto& file : fs::directory_iterator(folder / "cache/metrics")) write_bytes(file, "damaged");
  job.files.resume = true;
  run({"kid50k"});
  EXPECT_EQ(result(), first);

  job.mirror = true;
  run({"kid50k", "kid50k_full"});
  EXPECT_THAT(log, HasSubstr("--mirror has no effect on the _full"));
  EXPECT_EQ(lines[0]["num_real"], 10);
  EXPECT_EQ(result(1), first);
  const double mirrored = result();
  for (const std::string& name : names_in(job.data)) {
    media::Picture picture = media::read_picture(job.data / name);
    for (int y = 0; y < picture.height; ++y) {
      for (int x = 0; x < picture.width / 2; ++x)
        std::swap_ranges(picture.row(y) + 3 * x, picture.row(y) + 3 * x + 3,
                         picture.row(y) + 3 * (picture.width - 1 - x));
    }
    write_picture(job.data / ("z" + name), picture, media::Format::kPng);
  }
  run({"kid50k_full"});
  EXPECT_NEAR(result(), mirrored, 1e-6);
}

TEST_P(Measuring, ATrainingRunGivesItsBestSnapshotAChartAndItsLogs) {
  const fs::path run_folder = folder / "run";
  fs::create_directory(run_folder);
  fs::copy_file(checkpoint("sg3_t.pkl"), run_folder / "network-snapshot-000000.pkl");
  write_bytes(run_folder / "network-snapshot-000100.pkl", "cut short");
  fs::copy_file(checkpoint("sg2.pkl"), run_folder / "network-snapshot-000200.pkl");
  fs::copy_file(checkpoint("sg3_gray.pkl"), run_folder / "network-snapshot-000400 <b>&.pkl");
  write_bytes(run_folder / "submit_config.pkl", "no snapshot");
  write_bytes(run_folder / "training_options.json",
              nlohmann::json{{"training_set_kwargs", {{"path", std::exchange(job.data, {})}}}}.dump());
  job.networks = {run_folder};
  job.samples = 4;
  const metrics::Summary summary = run({"kid50k_full"});
  EXPECT_EQ(summary.failures, 1);
  EXPECT_THAT(log, HasSubstr("network-snapshot-000100.pkl: "));
  EXPECT_THAT(summary.comparison.value().kimg, ElementsAre(0, 200, 400));
  EXPECT_EQ(summary.comparison->curves.at(0).best, 1);
  EXPECT_EQ(lines.at(1)["snapshot_pkl"], "network-snapshot-000200.pkl");
  EXPECT_THAT(read_bytes(summary.chart), AllOf(HasSubstr(", network-snapshot-000200.pkl</text>"),
                                               HasSubstr("&lt;b&gt;&amp;"), Not(HasSubstr("<b>"))));
  const std::string logged = read_bytes(run_folder / "metric-kid4_full.jsonl");
  EXPECT_EQ(std::ranges::count(logged, '\n'), 3);

  const double best = result(1);
  job.files.resume = true;
  run({"kid50k_full"});
  EXPECT_TRUE(lines.at(1).contains("skipped"));
  EXPECT_EQ(result(1), best);
  EXPECT_EQ(read_bytes(run_folder / "metric-kid4_full.jsonl"), logged);
  EXPECT_THAT(names_in(job.files.folder), ElementsAre("metrics.svg"));

  fs::copy(run_folder, folder / "other");
  write_bytes(folder / "other/training_options.json", R"({"training_set_kwargs": {"path": "elsewhere"}})");
  job.networks.push_back(folder / "other");
  EXPECT_THAT([&] { run({"kid50k_full"}); }, FailsWith("trained on elsewhere", "--data"));
}

TEST_P(Measuring, EquivarianceIsSeededNeedsNoDataAndIsForStyleGan3) {
  job.data.clear();
  EXPECT_THAT([&] { run({"eqr50k"}); }, FailsWith("sg2.pkl", "StyleGAN3"));
  EXPECT_THAT([&] { run({"fid50k"}); }, FailsWith("--data"));
  job.networks = {checkpoint("sg3_r_cond.pkl")};
  run({"eqt50k_int", "eqt50k_frac", "eqr50k"});
  for (size_t i = 0; i < 3; ++i) EXPECT_GT(result(i), 55);
  const double turned = result(2);
  job.runtime.batch = 3;
  run({"eqr50k"});
  EXPECT_NEAR(result(), turned, 0.01);
  job.seed = 1;
  run({"eqr50k"});
  EXPECT_GT(std::abs(result() - turned), 0.01);
}
GAN_ON_EACH_DEVICE(Measuring);

}  // namespace
}  // namespace gan::test
