#include "pipelines/generate/mix.h"

#include "base/partial_file.h"
#include "base/text.h"
#include "hub/network.h"
#include "pipelines/generate/render_to_files.h"
#include "pipelines/generate/sample_list.h"

namespace gan::generate {
namespace {

/// The pictures that head the rows, or the columns.
class MixAxis {
 public:
  /// Saved latents are named by `prefix` and their index.
  MixAxis(const MixJob::Headings& headings, const char* prefix, const MixJob& job, const models::GeneratorInfo& model)
      : seeds_(std::get_if<Seeds>(&headings)), prefix_(prefix), samples_(request_for(headings, job), model) {}

  int64_t size() const { return samples_.size(); }
  const SampleList& samples() const { return samples_; }
  bool has_seeds() const { return seeds_ != nullptr; }
  bool has_seed(uint32_t seed) const { return has_seeds() && seeds_->contains(seed); }
  std::string name(int64_t place) const { return has_seeds() ? concat((*seeds_)[place]) : prefix_ + padded(place, 2); }

  /// What a record says of them all.
  std::string summary() const {
    return has_seeds() ? jobs::shortened(seeds_->text()) : samples_.joint_provenance().value("latent_digest", "");
  }

  void map(GeneratorSession& session) {
    std::vector<Sample> samples(size());
    for (int64_t i = 0; i < size(); ++i) samples[i] = samples_[i];
    ws_ = session.ws_of(samples);
  }
  at::Tensor ws(int64_t place) const { return ws_[place]; }

 private:
  static Request request_for(const MixJob::Headings& headings, const MixJob& job) {
    Request request;
    request.settings = job.request.settings;
    if (const auto* const seeds = std::get_if<Seeds>(&headings)) {
      request.seeds = *seeds;
      return request;
    }
    request.latents = {LatentSpace::kW, std::vector{std::get<std::filesystem::path>(headings)}};
    if (std::holds_alternative<Seeds>(job.rows) || std::holds_alternative<Seeds>(job.columns)) {
      // These count for the other axis, so the log must not say that they have no effect.
      request.settings.truncation = 1;
      request.settings.label = std::monostate();
    }
    return request;
  }

  const Seeds* seeds_;
  const char* prefix_;
  SampleList samples_;
  at::Tensor ws_;
};

/// The cells of the sheet, in row-major order. Cell 0 is the corner, and has no picture.
class MixTable {
 public:
  MixTable(const MixJob& job, const models::GeneratorInfo& model)
      : job_(job), rows_(job.rows, "proj", job, model), columns_(job.columns, "style", job, model) {}

  Grid grid() const { return {columns_.size() + 1, rows_.size() + 1}; }

  void map(GeneratorSession& session) {
    rows_.map(session);
    columns_.map(session);
  }

  /// A seed that heads both a row and a column has its picture in three cells, and the first of them saves it.
  bool is_saved(int64_t cell) const {
    const auto [row, column] = places_of(cell);
    if (row < 0 || !rows_.has_seeds()) return true;
    return column < 0 ? !columns_.has_seed(std::get<Seeds>(job_.rows)[row]) : rows_.name(row) != columns_.name(column);
  }

  Sample sample(int64_t cell) const {
    const auto [row, column] = places_of(cell);
    const MixAxis& axis = row < 0 ? columns_ : rows_;
    const int64_t place = row < 0 ? column : row;
    Sample sample = axis.samples()[place];
    const at::Tensor ws = axis.ws(place).clone();
    const std::string name = axis.name(place), donor = column < 0 ? name : columns_.name(column);
    if (donor != name) {
      for (int64_t i = 0; i < job_.styles.size(); ++i) ws[job_.styles[i]].copy_(columns_.ws(column)[job_.styles[i]]);
      record_donor(columns_.samples()[column].output.value().provenance, sample.output.value());
    }
    sample.use_ws({ws.const_data_ptr<float>(), ws.const_data_ptr<float>() + ws.numel()});
    sample.name = concat(name, "-", donor);
    sample.cell_label = label_of(sample.output.value());
    if (!is_saved(cell)) sample.output.reset();
    return sample;
  }

  jobs::Provenance joint_provenance() const {
    jobs::Provenance record = (rows_.has_seeds() ? rows_ : columns_).samples().joint_provenance();
    for (const char* key : {"seeds", "projected_w", "latent_digest"}) record.erase(key);
    record["rows"] = rows_.summary();
    record["cols"] = columns_.summary();
    record["styles"] = jobs::shortened(job_.styles.text());
    return record;
  }

  std::vector<std::filesystem::path> files() const {
    std::vector<std::filesystem::path> files = rows_.samples().files();
    std::ranges::copy(columns_.samples().files(), std::back_inserter(files));
    return files;
  }

 private:
  /// A cell's row and column, of which a heading has -1 for the other.
  std::pair<int64_t, int64_t> places_of(int64_t cell) const {
    return {cell / grid().columns - 1, cell % grid().columns - 1};
  }

  void record_donor(const jobs::Provenance& donor, jobs::Output& output) const {
    if (columns_.has_seeds()) {
      output.key["style_seed"] = output.provenance["style_seed"] = donor.at("seed");
      for (const char* key : {"truncation", "truncation_cutoff"}) {
        if (donor.contains(key)) output.provenance[key] = donor[key];
      }
      if (!rows_.has_seeds() && donor.contains("class")) output.provenance["class"] = donor["class"];
    } else {
      output.key["style_index"] = donor.at("index");
      output.provenance["style_digest"] = donor.at("latent_digest");
    }
    if (donor.contains("class")) output.provenance["style_class"] = donor["class"];
    output.provenance["styles"] = jobs::shortened(job_.styles.text());
  }

  const MixJob& job_;
  MixAxis rows_, columns_;
};

}  // namespace

int64_t render_mix(const MixJob& job, const jobs::Observer& observer) {
  weights::GeneratorModel model = hub::open_network(job.network);
  const models::GeneratorInfo info(model);
  MixTable table(job, info);
  const Grid grid = table.grid();
  ImageGrid::check_size("grid.png", grid, ContactSheet::cell_shape(job.cell_style, info.picture));
  check_styles(info, job.styles);
  int64_t pictures = 0;
  for (int64_t cell = 1; cell < grid.cells(); ++cell) {
    if (job.files.shard.takes(cell) && table.is_saved(cell)) ++pictures;
  }

  GeneratorSession session(std::move(model), job.generator_options(), pictures, /*with_latents=*/true);
  table.map(session);
  ImageWriter writer(job, session, observer, {table.joint_provenance(), grid, job.cell_style, table.files()});
  prepare_folder(job.files.folder);
  observer.started(pictures);

  const auto sample_at = [&](int64_t cell, bool /*wait*/) {
    return cell < grid.cells() ? std::optional(table.sample(cell)) : std::nullopt;
  };
  return render_to_files(sample_at, session, writer, /*first=*/1);
}

}  // namespace gan::generate
