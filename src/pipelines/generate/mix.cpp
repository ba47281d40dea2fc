#include "pipelines/generate/mix.h"

#include "base/partial_file.h"
#include "base/text.h"
#include "hub/network.h"
#include "pipelines/generate/production.h"
#include "pipelines/generate/series.h"

namespace gan::pipelines {
namespace {

/// The cells of the sheet, in row-major order. Cell 0 is the corner, and has no picture.
class MixTable {
 public:
  MixTable(const MixJob& job, const Outline& model) : job_(job), seeds_(seeds_of(job, model)) {}

  static Grid grid_of(const MixJob& job) { return {job.columns.size() + 1, job.rows.size() + 1}; }

  void map_seeds(Renderer& renderer) {
    std::vector<Shot> shots(seeds_.size());
    for (int64_t i = 0; i < seeds_.size(); ++i) shots[i] = seeds_[i].shot;
    ws_ = renderer.latents_of(shots);
  }

  /// A seed that heads both a row and a column has its picture in three cells, and the first of them saves it.
  bool is_saved(int64_t cell) const {
    const auto [row, column] = places_of(cell);
    if (row < job_.columns.size()) return true;
    const uint32_t seed = job_.rows[row - job_.columns.size()];
    return row == column ? !job_.columns.contains(seed) : seed != job_.columns[column];
  }

  Entry entry(int64_t cell, const Destinations& destinations) const {
    const auto [row, column] = places_of(cell);
    Item item = seeds_[row];
    const Item donor = seeds_[column];
    const at::Tensor w = ws_[row].clone();
    if (item.shot.seed != donor.shot.seed) {
      for (int64_t i = 0; i < job_.styles.size(); ++i) w[job_.styles[i]].copy_(ws_[column][job_.styles[i]]);
      item.key.style_seed = donor.shot.seed;
      item.record["style_seed"] = donor.shot.seed;
      if (donor.key.label) item.record["style_class"] = *donor.key.label;
      item.record["styles"] = shortened(job_.styles.text());
    }
    Entry entry{cell, item.shot.with_w({w.const_data_ptr<float>(), w.const_data_ptr<float>() + w.numel()})};
    if (is_saved(cell))
      entry.order = destinations.order(item.key, concat(item.shot.seed, "-", donor.shot.seed), item.record);
    return entry;
  }

  Record record() const {
    Record record = seeds_.record();
    record.erase("seeds");
    record["rows"] = shortened(job_.rows.text());
    record["cols"] = shortened(job_.columns.text());
    record["styles"] = shortened(job_.styles.text());
    return record;
  }

 private:
  static Series seeds_of(const MixJob& job, const Outline& model) {
    Request request;
    request.seeds = Seeds(job.columns.text() + "," + job.rows.text(), Seeds::Repeats::kKept);
    request.settings = job.request.settings;
    return SeriesMaker(model).make(request);
  }

  /// Of a cell's two seeds in `seeds_`. They are the same for a heading.
  std::pair<int64_t, int64_t> places_of(int64_t cell) const {
    const int64_t columns = job_.columns.size();
    const int64_t y = cell / (columns + 1);
    const int64_t x = cell % (columns + 1);
    const int64_t row = y == 0 ? x - 1 : columns + y - 1;
    return {row, x == 0 ? row : x - 1};
  }

  const MixJob& job_;
  Series seeds_;  ///< the columns', then the rows'
  at::Tensor ws_;
};

}  // namespace

int64_t render_mix(const MixJob& job, const Observer& observer) {
  weights::GeneratorModel model = hub::open_network(job.network);
  const Outline outline(model);
  const Grid grid = MixTable::grid_of(job);
  Sheet::check_size("grid.png", grid, outline.picture);
  check_styles(outline, job.styles);
  MixTable table(job, outline);
  const Recorder recorder(model);
  int64_t pictures = 0;
  for (int64_t cell = 1; cell < grid.cells(); ++cell) {
    if (job.delivery.shard.takes(cell) && table.is_saved(cell)) ++pictures;
  }
  Renderer renderer(std::move(model), job.runtime, {pictures, /*with_latents=*/true, job.request.settings.noise_mode});
  table.map_seeds(renderer);

  Production production(job, renderer, recorder, observer, {table.record(), grid});
  prepare_folder(job.delivery.outdir);
  if (observer.started) observer.started(pictures);
  return production.run(1, grid.cells(), [&](int64_t cell) { return table.entry(cell, production.destinations()); });
}

}  // namespace gan::pipelines
