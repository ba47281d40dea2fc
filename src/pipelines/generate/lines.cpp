#include "pipelines/generate/lines.h"

#include <set>

#include "base/error.h"
#include "base/partial_file.h"
#include "base/text.h"
#include "hub/network.h"
#include "pipelines/generate/line_files.h"
#include "pipelines/generate/output_names.h"
#include "pipelines/generate/render_to_files.h"
#include "pipelines/generate/sample_list.h"

namespace gan::generate {
namespace {

namespace fs = std::filesystem;

/// What a stream is planned for: enough to repay a CUDA graph, and too few for tuning to delay the first answer.
constexpr int64_t kPicturesOfAStream = 2048;

/// Every file that the lines will read, with those in the folders that they name.
std::vector<fs::path> files_read_by(const JobLines& lines, LatentCache& cache) {
  std::vector<fs::path> files;
  for (const fs::path& name : lines.inputs) {
    jobs::Output unused;  // A name that cannot be listed fails its own line later.
    jobs::attempt(unused, [&] { std::ranges::copy(cache.list(name), std::back_inserter(files)); });
  }
  return files;
}

/// Turns lines into samples.
class LineSamples {
 public:
  LineSamples(const ImagesJob& job, const JobLines& lines, const models::GeneratorInfo& model)
      : job_(job),
        lines_(lines),
        model_(model),
        checker_(model),
        cache_(model, /*stream=*/!lines.count),
        files_(files_read_by(lines, cache_), /*stream=*/!lines.count) {}

  LatentCache& cache() { return cache_; }
  LineFiles& files() { return files_; }

  /// Reads on to the sample of that number, as SampleAt describes.
  std::optional<Sample> at(int64_t number, bool wait) {
    while (const std::optional<JobLine> line = lines_.next(wait)) {
      // Every shard names every line, so that they agree on which line has a name.
      jobs::Output output{.key = {{"line", line->number}}, .error = line->error};
      if (output.is_pending()) jobs::attempt(output, [&] { claim_name(*line, output); });
      if (taken_++ < number) continue;
      Sample sample;
      if (output.is_pending()) jobs::attempt(output, [&] { sample = only_sample(*line, output); });
      sample.output = std::move(output);
      return sample;
    }
    return std::nullopt;
  }

 private:
  void claim_name(const JobLine& line, jobs::Output& output) {
    if (line.output.empty()) {
      name_output(job_, "job" + padded(taken_, 6), output);
    } else {
      name_output_at(job_, line.output, output);
    }
    if (job_.grid && resolved(output.path) == resolved(contact_sheet_path(job_))) {
      throw UserError(output.path.string() + ": --grid writes this file. Choose another name.");
    }
    if (!job_.format && !output.companion.empty() && resolved(output.companion) == resolved(archive_path(job_))) {
      throw UserError(output.companion.string() + ": --format npz writes this file. Choose another name.");
    }
    if (job_.format || !line.output.empty()) files_.claim(output.path, line.number);
    if (!output.companion.empty()) files_.claim(output.companion, line.number);
  }

  /// Works out the line's sample, adds what that knows to `output`, and makes its folder.
  Sample only_sample(const JobLine& line, jobs::Output& output) {
    for (const fs::path& input : named_files(line.request)) files_.check_readable(input);
    const SampleList samples(line.request, model_, checker_, cache_);
    check_one_picture(samples.size());
    const fs::path folder = output.path.has_parent_path() ? output.path.parent_path() : ".";
    make_folder(folder);
    if (cleared_.insert(folder).second) remove_abandoned_files(folder);

    Sample sample = samples[0];
    output.key.update(sample.output->key);
    output.provenance = sample.output->provenance;
    return sample;
  }

  const ImagesJob& job_;
  const JobLines& lines_;
  const models::GeneratorInfo& model_;
  RequestChecker checker_;
  LatentCache cache_;
  LineFiles files_;
  int64_t taken_ = 0;
  std::set<fs::path> cleared_;
};

}  // namespace

void check_one_picture(int64_t pictures) {
  if (pictures == 1) return;
  throw UserError(concat("it asks for ", pictures, " pictures, but a line makes one. Give one seed, one value of each ",
                         "setting, and for a file of several latents an \"index\"."));
}

int64_t render_lines(const ImagesJob& job, const JobLines& lines, const jobs::Observer& observer) {
  weights::GeneratorModel model = hub::open_network(job.network);
  const models::GeneratorInfo info(model);
  const int64_t pictures = job.files.shard.share_of(lines.count.value_or(kPicturesOfAStream));
  GeneratorSession session(std::move(model), job.generator_options(), pictures, /*with_latents=*/true);
  LineSamples samples(job, lines, info);

  jobs::Observer naming_lines = observer;
  naming_lines.finished = [&](jobs::Output output) {
    const int64_t line = output.key.at("line");
    samples.files().answer(line, /*failed=*/!output.error.empty());
    if (!output.error.empty()) output.error = concat(lines.name, ", line ", line, ": ", output.error);
    observer.finished(output);
  };
  ImageWriter writer(job, session, naming_lines,
                     {.contact_sheet = job.grid, .cell_style = job.cell_style, .keep_going = !lines.count});
  samples.cache().on_read = [&](const fs::path& file) { writer.files().protect(file); };
  if (job.grid && job.files.shard.index == 0) prepare_folder(job.files.folder);
  observer.started(lines.count ? std::optional(pictures) : std::nullopt);
  return render_to_files(std::bind_front(&LineSamples::at, &samples), session, writer);
}

}  // namespace gan::generate
