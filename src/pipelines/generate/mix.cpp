#include "pipelines/generate/mix.h"

#include "base/partial_file.h"
#include "base/text.h"
#include "hub/network.h"
#include "pipelines/generate/render_to_files.h"
#include "pipelines/generate/sample_list.h"

namespace gan::generate {
namespace {

/// The cells of the sheet, in row-major order. Cell 0 is the corner, and has no picture.
class MixTable {
 public:
  MixTable(const MixJob& job, const models::GeneratorInfo& model) : job_(job), seeds_(seeds_of(job, model)) {}

  static Grid grid_of(const MixJob& job) { return {job.columns.size() + 1, job.rows.size() + 1}; }

  void map_seeds(GeneratorSession& session) {
    std::vector<Sample> samples(seeds_.size());
    for (int64_t i = 0; i < seeds_.size(); ++i) samples[i] = seeds_[i];
    ws_ = session.ws_of(samples);
  }

  /// A seed that heads both a row and a column has its picture in three cells, and the first of them saves it.
  bool is_saved(int64_t cell) const {
    const auto [row, column] = places_of(cell);
    if (row < job_.columns.size()) return true;
    const uint32_t seed = job_.rows[row - job_.columns.size()];
    return row == column ? !job_.columns.contains(seed) : seed != job_.columns[column];
  }

  Sample sample(int64_t cell) const {
    const auto [row, column] = places_of(cell);
    Sample sample = seeds_[row];
    const Sample donor = seeds_[column];
    const at::Tensor ws = ws_[row].clone();
    if (sample.seed != donor.seed) {
      for (int64_t i = 0; i < job_.styles.size(); ++i) ws[job_.styles[i]].copy_(ws_[column][job_.styles[i]]);
      jobs::Output& output = sample.output.value();
      output.key["style_seed"] = output.provenance["style_seed"] = donor.seed;
      if (donor.output->key.contains("class")) output.provenance["style_class"] = donor.output->key["class"];
      output.provenance["styles"] = jobs::shortened(job_.styles.text());
    }
    sample.use_ws({ws.const_data_ptr<float>(), ws.const_data_ptr<float>() + ws.numel()});
    sample.name = concat(sample.seed, "-", donor.seed);
    sample.cell_label = label_of(sample.output.value());
    if (!is_saved(cell)) sample.output.reset();
    return sample;
  }

  jobs::Provenance joint_provenance() const {
    jobs::Provenance record = seeds_.joint_provenance();
    record.erase("seeds");
    record["rows"] = jobs::shortened(job_.rows.text());
    record["cols"] = jobs::shortened(job_.columns.text());
    record["styles"] = jobs::shortened(job_.styles.text());
    return record;
  }

 private:
  static SampleList seeds_of(const MixJob& job, const models::GeneratorInfo& model) {
    Request request;
    request.seeds = Seeds(job.columns.text() + "," + job.rows.text(), Seeds::Repeats::kKept);
    request.settings = job.request.settings;
    return {request, model};
  }

  /// The places of a cell's two seeds in `seeds_`. They are the same for a heading.
  std::pair<int64_t, int64_t> places_of(int64_t cell) const {
    const int64_t columns = job_.columns.size();
    const int64_t y = cell / (columns + 1);
    const int64_t x = cell % (columns + 1);
    const int64_t row = y == 0 ? x - 1 : columns + y - 1;
    return {row, x == 0 ? row : x - 1};
  }

  const MixJob& job_;
  SampleList seeds_;  ///< the columns', then the rows'
  at::Tensor ws_;
};

}  // namespace

int64_t render_mix(const MixJob& job, const jobs::Observer& observer) {
  weights::GeneratorModel model = hub::open_network(job.network);
  const models::GeneratorInfo info(model);
  const Grid grid = MixTable::grid_of(job);
  ImageGrid::check_size("grid.png", grid, ContactSheet::cell_shape(job.cell_style, info.picture));
  check_styles(info, job.styles);
  MixTable table(job, info);
  int64_t pictures = 0;
  for (int64_t cell = 1; cell < grid.cells(); ++cell) {
    if (job.files.shard.takes(cell) && table.is_saved(cell)) ++pictures;
  }

  GeneratorSession session(std::move(model), job.generator_options(), pictures, /*with_latents=*/true);
  table.map_seeds(session);
  ImageWriter writer(job, session, observer, {table.joint_provenance(), grid, job.cell_style});
  prepare_folder(job.files.folder);
  observer.started(pictures);

  const auto sample_at = [&](int64_t cell, bool /*wait*/) {
    return cell < grid.cells() ? std::optional(table.sample(cell)) : std::nullopt;
  };
  return render_to_files(sample_at, session, writer, /*first=*/1);
}

}  // namespace gan::generate
