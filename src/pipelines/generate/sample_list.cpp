#include "pipelines/generate/sample_list.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "base/error.h"
#include "base/text.h"

namespace gan::generate {
namespace {

const char* name_of(models::NoiseMode mode) {
  if (mode == models::NoiseMode::kConst) return "const";
  return mode == models::NoiseMode::kRandom ? "random" : "none";
}

std::string source_name(const Latents& latents) {
  return latents.file_of(0).empty() ? "the array" : latents.file_of(0).string();
}

}  // namespace

using jobs::Provenance;

SampleList::SampleList(Request request, const models::GeneratorInfo& model)
    : request_(std::move(request)), model_(model) {
  RequestChecker checker(model);
  LatentCache cache(model, /*stream=*/false);
  load(checker, cache);
}

SampleList::SampleList(Request request, models::GeneratorInfo model, RequestChecker& checker, LatentCache& cache)
    : request_(std::move(request)), model_(std::move(model)) {
  load(checker, cache);
}

void SampleList::load(RequestChecker& checker, LatentCache& cache) {
  using enum Latents::Role;
  checker.check(request_);
  if (request_.latents) {
    const int64_t index = request_.index.value_or(0);
    latents_ = cache.load(request_.latents->source, request_.gives_w() ? kW : kZ, index);
    if (index >= latents_->size()) {
      throw UserError(concat(source_name(*latents_), ": there is no latent ", index,
                             ". Pass --index with a number from 0 to ", latents_->size() - 1, "."));
    }
    for (int64_t i = 0; !request_.index && !request_.latent_digest.empty() && i < latents_->size(); ++i) {
      if (jobs::digest_of((*latents_)[i]) == request_.latent_digest) request_.index = i;
    }
  }
  if (request_.mix.w) load_donor(cache);
  if (request_.direction) load_direction(cache);
  Sweep& sweep = request_.sweep;
  if (sweep.all_classes && model_.c_dim > 0) sweep.classes = Seeds(concat("0-", model_.c_dim - 1));
  if (!request_.is_mapped() || model_.c_dim == 0) sweep.classes.reset();
  if (!request_.is_mapped()) sweep.truncations.clear();
  count_samples();
}

void SampleList::load_donor(LatentCache& cache) {
  donor_ = cache.load(request_.mix.w.value(), Latents::Role::kW, 0);
  if (donor_->size() == 1) return;
  throw UserError(concat(source_name(*donor_), ": this makes ", donor_->size(), " latents, and --mix-w takes one. ",
                         "Save that one alone, with --index and --save-latents."));
}

void SampleList::load_direction(LatentCache& cache) {
  const bool sums = !request_.edit.empty();
  const int64_t last = sums ? request_.edit.rbegin()->first : request_.component.value_or(0);
  direction_ = cache.load(request_.direction.value(),
                          sums || request_.component ? Latents::Role::kBank : Latents::Role::kDirection, last);
  if (last >= direction_->size()) {
    throw UserError(concat(source_name(*direction_), ": there is no direction ", last, ". Pass ",
                           sums ? "--edit" : "--component", " with a number from 0 to ", direction_->size() - 1, "."));
  }
  if (!request_.styles) request_.styles = direction_->own_rows();
  direction_digest_ = direction_->digest();
}

void SampleList::count_samples() {
  constexpr int64_t kMost = int64_t{1} << 48;
  for (const int64_t factor : {classes(), truncations(), variations(), std::ssize(strengths_)}) {
    if (size() > kMost / factor) {
      throw UserError(
          concat("this sweep has more than ", kMost, " pictures. Ask for fewer seeds, classes or variations."));
    }
    for_each_base_ *= factor;
  }
}

int64_t SampleList::bases() const {
  if (!latents_) return seeds_.size();
  return request_.index ? 1 : latents_->size();
}

bool SampleList::seed_counts() const {
  return !latents_ || request_.variations ||
         (model_.has_noise && request_.settings.noise_mode == models::NoiseMode::kRandom);
}

Sample SampleList::operator[](int64_t index) const {
  const auto next_digit = [&](int64_t radix) { return std::exchange(index, index / radix) % radix; };
  const int64_t step = next_digit(std::ssize(strengths_));
  const int64_t variation = next_digit(variations());
  const int64_t truncation = next_digit(truncations());
  const int64_t class_index = next_digit(classes());
  const int64_t base = index;
  Sample sample{seeds_[latents_ ? 0 : base], request_.settings};
  sample.name = "seed" + padded(sample.seed, 4);
  jobs::Output& output = sample.output.emplace();
  if (seed_counts()) output.key["seed"] = output.provenance["seed"] = sample.seed;
  if (latents_) take_latent(request_.index.value_or(base), sample);
  take_swept(class_index, truncation, sample);
  const std::optional<int64_t> label =
      request_.is_mapped() ? Sample{sample.seed, sample.settings}.label(model_.c_dim) : std::nullopt;
  if (label) output.key["class"] = *label;
  if (request_.mix.has_donor()) take_donor(label, sample);
  record_settings(sample.settings.truncation, label.value_or(0), output.provenance);
  if (sample.noise) output.provenance["noise_mode"] = "fitted";
  if (request_.variations) {
    const auto number = static_cast<uint32_t>(request_.variations->first + variation);
    sample.variation = {number, request_.radius.value_or(kUsualRadius)};
    sample.name += "_var" + padded(number, 2);
    output.key["variation"] = output.provenance["variation"] = number;
    record_radius(output.provenance);
  }
  if (direction_) {
    edit(strengths_[step], sample);
    output.key["strength"] = strengths_[step];
    sample.name += "_" + padded(step, 2);
    record_edit(strengths_[step], output.provenance);
  }
  return sample;
}

void SampleList::take_swept(int64_t class_index, int64_t truncation_index, Sample& sample) const {
  const Sweep& sweep = request_.sweep;
  if (sweep.classes) {
    sample.settings.label = int64_t{(*sweep.classes)[class_index]};
    sample.name += concat("_class", (*sweep.classes)[class_index]);
  }
  if (!sweep.truncations.empty()) {
    sample.output.value().key["truncation"] = sample.settings.truncation = sweep.truncations[truncation_index];
    sample.name += "_trunc" + decimal(sample.settings.truncation);
  }
}

void SampleList::record_radius(Provenance& record) const {
  if (request_.radius.value_or(kUsualRadius) != kUsualRadius) record["radius"] = *request_.radius;
}

void SampleList::take_latent(int64_t index, Sample& sample) const {
  std::vector<float> latent = (*latents_)[index];
  sample.name = "proj" + padded(index, 2);
  jobs::Output& output = sample.output.value();
  output.provenance[latents_key()] = latents_->file_of(index).filename().string();
  output.key["index"] = output.provenance["index"] = index;
  output.provenance["latent_digest"] = jobs::digest_of(latent);
  if (request_.gives_w()) {
    sample.use_ws(std::move(latent));
    if (!request_.settings.noise_mode) sample.noise = latents_->noise_of(index);
    if (sample.noise) output.provenance["noise_digest"] = latents_->noise_digest(index);
  } else {
    sample.z = std::move(latent);
  }
}

void SampleList::take_donor(std::optional<int64_t> label, Sample& sample) const {
  const auto donor = std::make_shared<Sample>(Sample{request_.mix.seed.value_or(0), sample.settings});
  donor->settings.label = label.value_or(0);
  if (donor_) donor->use_ws((*donor_)[0]);
  const Sample::Mix& mix = sample.mix.emplace(Sample::Mix{request_.mix.rows(), donor});
  // So far the offset is empty or a given w, whose mixed rows give way.
  for (int64_t i = 0; i < std::ssize(sample.offset); ++i) {
    if (mix.rows.contains(i / model_.w_dim)) sample.offset[i] = 0;
  }
}

void SampleList::edit(double strength, Sample& sample) const {
  const int64_t width = model_.w_dim;
  const auto move_along = [&](int64_t component, double length) {
    const std::vector<float> direction = (*direction_)[component];
    for (int64_t row = 0; row < model_.num_ws; ++row) {
      if (request_.styles && !request_.styles->contains(row)) continue;
      for (int64_t i = row * width; i < (row + 1) * width; ++i)
        sample.offset[i] += static_cast<float>(length * direction[i]);
    }
  };
  sample.offset.resize(model_.w_size());
  if (request_.edit.empty()) move_along(request_.component.value_or(0), strength);
  for (const auto& [component, length] : request_.edit) move_along(component, strength * length);
}

void SampleList::record_settings(const Provenance& truncation, const Provenance& label, Provenance& record) const {
  if (request_.is_mapped()) {
    record["truncation"] = truncation;
    if (const int64_t cutoff = request_.settings.truncation_cutoff.value_or(model_.num_ws); cutoff < model_.num_ws) {
      record["truncation_cutoff"] = cutoff;
    }
    if (model_.c_dim > 0) record["class"] = label;
  }
  if (model_.has_transform && (request_.settings.translate_x != 0 || request_.settings.translate_y != 0)) {
    record["translate"] = {request_.settings.translate_x, request_.settings.translate_y};
  }
  if (model_.has_transform && request_.settings.rotate != 0) record["rotate"] = request_.settings.rotate;
  if (model_.has_noise)
    record["noise_mode"] = name_of(request_.settings.noise_mode.value_or(models::NoiseMode::kConst));
  if (request_.mix.seed) record["mix_seed"] = *request_.mix.seed;
  if (donor_) {
    record["mix_w"] = donor_->file_of(0).filename().string();
    record["mix_digest"] = jobs::digest_of((*donor_)[0]);
  }
  if (request_.mix.has_donor()) record["mix_styles"] = jobs::shortened(request_.mix.rows().text());
}

void SampleList::record_edit(const Provenance& strength, Provenance& record) const {
  record["direction"] = direction_->file_of(0).filename().string();
  record["direction_digest"] = direction_digest_;
  if (request_.component) record["component"] = *request_.component;
  for (const auto& [component, length] : request_.edit) record["edit"][std::to_string(component)] = length;
  record["strength"] = strength;
  if (request_.styles) record["styles"] = jobs::shortened(request_.styles->text());
}

Provenance SampleList::joint_provenance() const {
  Provenance record = {{"seeds", jobs::shortened(seeds_.text())}};
  if (latents_) {
    record[latents_key()] = latents_->file_of(0).filename().string();
    if (request_.index) record["index"] = *request_.index;
    record["latent_digest"] = latents_->digest();
  }
  const auto as_list = [](const std::vector<double>& numbers) {
    return jobs::shortened(join(Provenance(numbers), ","));
  };
  const Sweep& sweep = request_.sweep;
  const auto* const label = std::get_if<int64_t>(&request_.settings.label);
  record_settings(
      sweep.truncations.empty() ? Provenance(request_.settings.truncation) : Provenance(as_list(sweep.truncations)),
      sweep.classes ? Provenance(jobs::shortened(sweep.classes->text()))
      : label       ? Provenance(*label)
                    : Provenance("random"),
      record);
  if (const std::optional<Variations>& near = request_.variations) {
    record[near->count > 1 ? "variations" : "variation"] = near->count > 1 ? near->count : near->first;
    record_radius(record);
  }
  if (request_.gives_w() && !request_.settings.noise_mode && latents_->has_noise()) record["noise_mode"] = "fitted";
  if (direction_) record_edit(as_list(strengths_), record);
  return record;
}

std::vector<std::filesystem::path> SampleList::files() const {
  std::vector<std::filesystem::path> files;
  for (const auto& latents : {latents_, donor_, direction_}) {
    if (latents) std::ranges::copy(latents->files(), std::back_inserter(files));
  }
  return files;
}

}  // namespace gan::generate
