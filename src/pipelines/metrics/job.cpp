#include "pipelines/metrics/job.h"

#include <chrono>

#include "base/interrupt.h"
#include "base/log.h"
#include "hub/network.h"
#include "hub/url.h"
#include "jobs/output_files.h"
#include "media/embedded_provenance.h"
#include "pipelines/metrics/chart.h"
#include "pipelines/metrics/measurer.h"
#include "pipelines/metrics/stored_result.h"
#include "pipelines/metrics/training_run.h"

namespace gan::metrics {
namespace {

using Json = jobs::Output::Json;
using Report = std::function<void(const Json&)>;

/// As NVIDIA writes a duration: "59s", "13m 05s", "1h 04m 36s" or "2d 03h 10m".
std::string duration_text(double seconds) {
  const int64_t s = std::llround(seconds), m = s / 60, h = m / 60;
  if (m == 0) return concat(s, "s");
  if (h == 0) return concat(m, "m ", padded(s % 60, 2), "s");
  if (h < 24) return concat(h, "h ", padded(m % 60, 2), "m ", padded(s % 60, 2), "s");
  return concat(h / 24, "d ", padded(h % 24, 2), "h ", padded(m % 60, 2), "m");
}

/// NVIDIA's keys in their order, and then ours.
Json line_of(const Job& job, const Metric& metric, const Result& result, const Json& snapshot,
             const runtime::Target& target) {
  Json results = Json::object();
  for (auto value = result.values.begin(); const std::string& key : metric.result_keys(result.generated))
    results[key] = *value++;
  return {{"results", results},
          {"metric", metric.name_for(result.generated)},
          {"total_time", result.seconds},
          {"total_time_str", duration_text(result.seconds)},
          {"num_gpus", target.device.is_cpu() ? 0 : 1},
          {"snapshot_pkl", snapshot},
          {"timestamp", std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count()},
          {"num_real", result.real ? Json(*result.real) : Json()},
          {"num_generated", result.is_counted ? Json(result.generated) : Json()},
          {"seed", job.seed},
          {"resize", name_of(job.resize)},
          {"data", metric.most_real > 0 ? Json(job.data.string()) : Json()}};
}

/// A generator, checked against the job and ready to be measured.
class MeasuredNetwork {
 public:
  MeasuredNetwork(std::string network, const Job& job, PictureSet* data)
      : network_(std::move(network)), job_(job), model_(hub::open_network(network_)), info_(model_) {
    if (!info_.has_transform && std::ranges::any_of(job.metrics, &Metric::is_equivariance)) {
      throw UserError(info_.origin + ": the equivariance metrics are for StyleGAN3. Leave them out of --metrics.");
    }
    if (info_.c_dim > 0 && data != nullptr) labels_ = read_labels(*data);
    samples_.emplace(info_, job.samples, job.seed, labels_);
  }
  MeasuredNetwork(const MeasuredNetwork&) = delete;
  MeasuredNetwork& operator=(const MeasuredNetwork&) = delete;

  /// Reports and returns a result for each of the job's metrics.
  std::vector<Result> measure(Measurer& measurer, const Report& report) const {
    jobs::Provenance own = jobs::provenance_of(model_);
    own.erase("model");
    if (!labels_.empty()) own["labels"] = digest_of_labels();
    std::vector<StoredResult> stored;
    std::vector<std::optional<Result>> earlier;
    std::vector<Metric> missing;
    for (const Metric& metric : job_.metrics) {
      stored.emplace_back(jobs::Provenance::array({own, measurer.provenance_of(metric)}));
      if (!earlier.emplace_back(job_.files.resume ? stored.back().load(metric) : std::nullopt))
        missing.push_back(metric);
    }

    const std::vector<Result> fresh = measurer.measure(model_, *samples_, missing);
    const bool in_a_run = is_in_a_run(network_);
    const std::string snapshot = in_a_run           ? std::filesystem::path(network_).filename().string()
                                 : network_.empty() ? info_.origin
                                                    : hub::without_secrets(network_);
    std::vector<Result> results;
    for (auto next = fresh.begin(); const Metric& metric : job_.metrics) {
      const size_t i = results.size();
      Json line = line_of(job_, metric, results.emplace_back(earlier[i] ? *earlier[i] : *next++), snapshot,
                          measurer.networks().target);
      if (earlier[i]) {
        line["skipped"] = true;
      } else {
        stored[i].store(results[i]);
        if (in_a_run) append_to_run(network_, line["metric"], jobs::to_text(line));
      }
      report(line);
    }
    return results;
  }

 private:
  std::string digest_of_labels() const {
    std::vector<float> numbers;
    for (const Label& label : labels_) {
      if (const auto* const number = std::get_if<int64_t>(&label)) numbers.push_back(static_cast<float>(*number));
      if (const auto* const vector = std::get_if<std::vector<float>>(&label))
        numbers.insert(numbers.end(), vector->begin(), vector->end());
    }
    return jobs::digest_of(numbers);
  }

  std::string network_;
  const Job& job_;
  weights::GeneratorModel model_;
  models::GeneratorInfo info_;
  std::vector<Label> labels_;
  std::optional<Samples> samples_;
};

void add_to_comparison(Comparison& comparison, const Job& job, const std::string& network,
                       const std::vector<Result>& results) {
  comparison.networks.push_back(hub::without_secrets(network));
  size_t place = 0;
  for (size_t i = 0; i < results.size(); ++i) {
    const Metric& metric = job.metrics[i];
    const std::vector<std::string> keys = metric.result_keys(job.samples);
    // The score's deviation is no measure of quality.
    for (size_t k = 0; k < (metric.kind == Kind::kInceptionScore ? 1 : keys.size()); ++k, ++place) {
      if (place == comparison.curves.size()) comparison.curves.push_back({keys[k], {}});
      Curve& curve = comparison.curves[place];
      const double value = curve.values.emplace_back(results[i].values[k]), best = curve.values[curve.best];
      if (metric.lower_is_better() ? value < best : value > best) curve.best = curve.values.size() - 1;
    }
  }
}

/// The networks' kimg, if each has more than the one before.
std::vector<double> rising_kimg(const std::vector<std::string>& networks) {
  std::vector<double> all;
  for (const std::string& network : networks) {
    const std::optional<double> kimg = kimg_of(network);
    if (!kimg || (!all.empty() && *kimg <= all.back())) return {};
    all.push_back(*kimg);
  }
  return all;
}

std::filesystem::path write_chart(const Job& job, const Comparison& comparison, Measurer& measurer,
                                  jobs::OutputFiles& files) {
  const jobs::Shard& shard = job.files.shard;
  std::filesystem::path path =
      job.files.folder /
      (shard.count > 1 ? concat("metrics-", shard.index, "-of-", shard.count, ".svg") : "metrics.svg");
  jobs::Provenance record = {{"command", "metrics"}, {"networks", jobs::digest_of(join(comparison.networks, "\n"))}};
  for (const Metric& metric : job.metrics) record["metrics"].push_back(measurer.provenance_of(metric));
  std::string svg = draw_chart(comparison);
  media::embed_provenance_to_svg(svg, jobs::to_text(record));
  prepare_folder(job.files.folder);
  files.write(path, record, svg);
  return path;
}

Summary measure_networks(const Job& job, const std::vector<std::string>& networks, PictureSet* data, Measurer& measurer,
                         jobs::OutputFiles& files, const Report& report) {
  const bool compares = networks.size() > 1 || std::ranges::any_of(job.networks, is_run_folder);
  Summary summary;
  const auto survives = [&](const std::function<void()>& work) {
    try {
      work();
      return true;
    } catch (const UserError& error) {
      if (!compares || interrupted()) throw;
      log::error(error.what());
      ++summary.failures;
      return false;
    }
  };

  Comparison comparison;
  for (int64_t i = 0; i < std::ssize(networks); ++i) {
    std::optional<MeasuredNetwork> measured;
    if (!job.files.shard.takes(i) || !survives([&] { measured.emplace(networks[i], job, data); })) continue;
    measurer.measure_data();
    if (compares)
      log::info(concat("Measuring ", hub::without_secrets(networks[i]), ", ", i + 1, " of ", networks.size(), "."));
    survives([&] { add_to_comparison(comparison, job, networks[i], measured->measure(measurer, report)); });
  }
  if (!compares || comparison.networks.empty()) return summary;
  comparison.kimg = rising_kimg(comparison.networks);
  survives([&] { summary.chart = write_chart(job, comparison, measurer, files); });
  summary.comparison = std::move(comparison);
  return summary;
}

void save_statistics(const Job& job, PictureSet& data, Measurer& measurer, jobs::OutputFiles& files,
                     const jobs::Observer& observer) {
  jobs::Output output{.path = job.save_stats,
                      .provenance = {{"command", "metrics"},
                                     {"input", data.path().filename().string()},
                                     {jobs::kInputDigest, data.digest(measurer.networks().target.threads)},
                                     {"pictures", data.size()},
                                     {"resize", name_of(job.resize)},
                                     {"weights", measurer.digests().inception}}};
  files.decide(output);
  if (!output.error.empty()) throw UserError(output.error);
  if (!output.skipped) {
    if (output.path.has_parent_path()) prepare_folder(output.path.parent_path());
    files.write(output.path, output.provenance,
                encode_statistics(measurer.moments_of_data(), jobs::to_text(output.provenance)));
  }
  observer.finished(output);
}

/// Takes the data and its mirroring from a training run where the user named none, and notes flags that do nothing.
Job with_data(Job job, const std::vector<std::string>& networks) {
  const bool needs_data = !job.save_stats.empty() ||
                          std::ranges::any_of(job.metrics, [](const Metric& metric) { return metric.most_real > 0; });
  const auto takes_no_mirror = [](const Metric& metric) { return metric.most_real > 0 && !metric.can_mirror(); };
  if (job.mirror.value_or(false) && (!job.save_stats.empty() || std::ranges::any_of(job.metrics, takes_no_mirror))) {
    log::warning(
        "--mirror has no effect on the _full metrics and --save-stats, which take the real pictures as they are.");
  }
  if (!job.data.empty()) return job;
  const std::optional<TrainingData> trained_on = networks.empty() ? std::nullopt : training_data_of(networks.front());
  if (trained_on && identify_file(trained_on->path)) {
    for (const std::string& network : networks) {
      if (const std::optional<TrainingData> own = training_data_of(network); own && own->path != trained_on->path) {
        throw UsageError(concat(network, ": it was trained on ", own->path.string(), ", but ", networks.front(), " on ",
                                trained_on->path.string(),
                                ". Measure them apart, or name one set for both with --data."));
      }
    }
    log::info(concat("Taking the data that the run was trained on: ", trained_on->path.string(), "."));
    job.data = trained_on->path;
    job.mirror = job.mirror.value_or(trained_on->mirrored);
  } else if (needs_data) {
    throw UsageError(concat("this needs real pictures",
                            trained_on ? concat(", and the run's own are not at ", trained_on->path.string()) : "",
                            ". Name them with --data: a zip, a folder or an .npz."));
  }
  return job;
}

}  // namespace

Summary run(const Job& given, const Report& report, const jobs::Observer& observer) {
  const std::vector<std::string> networks =
      given.images.empty() ? list_snapshots(given.networks) : std::vector<std::string>();
  const Job job = with_data(given, networks);
  jobs::OutputFiles files(job.files);
  for (const std::filesystem::path& input : {job.data, job.images}) files.protect(input);
  for (const std::string& network : networks) files.protect(network, "a model");

  std::optional<PictureSet> data, images;
  if (!job.data.empty()) data.emplace(job.data);
  if (!job.images.empty()) images.emplace(job.images);
  Measurer measurer(job, data ? &*data : nullptr, observer);
  observer.started(std::nullopt);
  if (!job.save_stats.empty()) save_statistics(job, *data, measurer, files, observer);
  if (job.metrics.empty()) return {};
  if (!images) return measure_networks(job, networks, data ? &*data : nullptr, measurer, files, report);

  for (auto metric = job.metrics.begin(); const Result& result : measurer.measure(*images, job.metrics)) {
    Json line = line_of(job, *metric++, result, nullptr, measurer.networks().target);
    line["images"] = job.images.string();
    report(line);
  }
  return {};
}

}  // namespace gan::metrics
