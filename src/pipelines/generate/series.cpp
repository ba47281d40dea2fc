#include "pipelines/generate/series.h"

#include <algorithm>
#include <iterator>

#include "base/error.h"
#include "base/text.h"

namespace gan::pipelines {
namespace {

const char* name_of(models::NoiseMode mode) {
  if (mode == models::NoiseMode::kConst) return "const";
  return mode == models::NoiseMode::kRandom ? "random" : "none";
}

}  // namespace

Series::Series(Outline model, const Request& request)
    : model_(std::move(model)),
      seeds_(request.seeds.value_or(Seeds())),
      settings_(request.settings),
      space_(request.latents ? request.latents->space : LatentSpace::kZ),
      only_(request.index),
      strengths_(request.direction && !request.strengths.empty() ? request.strengths : std::vector{1.0}),
      styles_(request.styles) {}

int64_t Series::size() const {
  const int64_t given = only_ || !latents_ ? 1 : latents_->size();
  return (latents_ ? given : seeds_.size()) * std::ssize(strengths_);
}

bool Series::seed_counts() const {
  return !latents_ || (model_.has_noise && settings_.noise_mode == models::NoiseMode::kRandom);
}

Item Series::operator[](int64_t index) const {
  const int64_t base = index / std::ssize(strengths_);
  const int64_t step = index % std::ssize(strengths_);
  const uint32_t seed = seeds_[latents_ ? 0 : base];
  Item item{{seed, settings_}, {}, "seed" + padded(seed, 4), Record::object()};
  if (seed_counts()) item.record["seed"] = *(item.key.seed = seed);
  if (latents_) take_latent(only_.value_or(base), item);
  item.key.label = model_.label_of(item.shot);
  record_settings(item.key.label.value_or(0), item.record);
  if (direction_) {
    edit(strengths_[step], item.shot);
    item.key.strength = strengths_[step];
    item.stem += "_" + padded(step, 2);
    record_edit(strengths_[step], item.record);
  }
  return item;
}

void Series::take_latent(int64_t index, Item& item) const {
  std::vector<float> latent = (*latents_)[index];
  item.key.index = index;
  item.stem = "proj" + padded(index, 2);
  item.record[latents_key()] = latents_->file_of(index).filename().string();
  item.record["index"] = index;
  item.record["latent_digest"] = digest_of(latent);
  if (given_w()) {
    item.shot = item.shot.with_w(std::move(latent));
  } else {
    item.shot.z = std::move(latent);
  }
}

void Series::edit(double strength, Shot& shot) const {
  const std::vector<float> direction = (*direction_)[0];
  const int64_t width = model_.mapping.w_dim;
  shot.offset.resize(direction.size());
  for (int64_t row = 0; row < model_.num_ws; ++row) {
    if (styles_ && !styles_->contains(row)) continue;
    for (int64_t i = row * width; i < (row + 1) * width; ++i)
      shot.offset[i] += static_cast<float>(strength * direction[i]);
  }
}

void Series::record_settings(const Record& label, Record& record) const {
  if (!given_w()) {
    record["truncation"] = settings_.truncation;
    if (const int64_t cutoff = settings_.truncation_cutoff.value_or(model_.num_ws); cutoff < model_.num_ws) {
      record["truncation_cutoff"] = cutoff;
    }
    if (model_.mapping.c_dim > 0) record["class"] = label;
  }
  if (model_.has_transform && (settings_.translate_x != 0 || settings_.translate_y != 0)) {
    record["translate"] = {settings_.translate_x, settings_.translate_y};
  }
  if (model_.has_transform && settings_.rotate != 0) record["rotate"] = settings_.rotate;
  if (model_.has_noise) record["noise_mode"] = name_of(settings_.noise_mode.value_or(models::NoiseMode::kConst));
}

void Series::record_edit(const Record& strength, Record& record) const {
  record["direction"] = direction_->file_of(0).filename().string();
  record["direction_digest"] = direction_digest_;
  record["strength"] = strength;
  if (styles_) record["styles"] = shortened(styles_->text());
}

Record Series::record() const {
  Record record = {{"seeds", shortened(seeds_.text())}};
  if (latents_) {
    record[latents_key()] = latents_->file_of(0).filename().string();
    if (only_) record["index"] = *only_;
    record["latent_digest"] = latents_->digest();
  }
  const auto* const label = std::get_if<int64_t>(&settings_.label);
  record_settings(label ? Record(*label) : Record("random"), record);
  if (direction_) record_edit(shortened(join(Record(strengths_), ",")), record);
  return record;
}

std::vector<std::filesystem::path> Series::files() const {
  std::vector<std::filesystem::path> files;
  if (latents_) files = latents_->files();
  if (direction_) std::ranges::copy(direction_->files(), std::back_inserter(files));
  return files;
}

Series SeriesMaker::make(const Request& request) {
  using enum Latents::Role;
  checker_.check(request);
  Series series(model_, request);
  if (request.latents) {
    series.latents_ = load(request.latents->source, request.latents->space == LatentSpace::kW ? kW : kZ);
    if (const int64_t count = series.latents_->size(); request.index && *request.index >= count) {
      const std::filesystem::path& file = series.latents_->file_of(0);
      throw UserError(concat(file.empty() ? "the array" : file.string(), ": there is no latent ", *request.index,
                             ". Pass --index with a number from 0 to ", count - 1, "."));
    }
  }
  if (request.direction) {
    series.direction_ = load(*request.direction, kDirection);
    series.direction_digest_ = series.direction_->digest();
  }
  return series;
}

std::shared_ptr<const Latents> SeriesMaker::load(const LatentSource& source, Latents::Role role) {
  std::shared_ptr<const Latents>& last = last_[role];
  const auto* const files = std::get_if<std::vector<std::filesystem::path>>(&source);
  if (!last || files == nullptr || !last->worth_keeping() || last->files() != *files) {
    last = std::make_shared<Latents>(source, role, model_);
  }
  return last;
}

}  // namespace gan::pipelines
