#include "explore/direction_sets.h"

#include <ATen/ops/tensor.h>

#include "base/log.h"
#include "base/text.h"
#include "pipelines/directions/find.h"
#include "pipelines/generate/latents.h"

namespace gan::explore {
namespace {

using generate::Latents;

const char* label_of(directions::Method method) { return method == directions::Method::kPca ? "PCA" : "SeFa"; }

/// A file that --direction takes by itself is one direction, and any other is a bank. The second value says which.
std::pair<Latents, bool> read_directions(const std::filesystem::path& path, const models::GeneratorInfo& model) {
  try {
    return {Latents(std::vector{path}, Latents::Role::kDirection, model), false};
  } catch (const UserError&) {
    return {Latents(std::vector{path}, Latents::Role::kBank, model), true};
  }
}

/// Some ws less their mean, as [N, num_ws * w_dim].
at::Tensor centred_ws(generate::GeneratorSession& session) {
  std::vector<generate::Sample> samples(128);
  for (uint32_t seed = 0; generate::Sample& sample : samples) sample.seed = seed++;
  const at::Tensor ws = session.ws_of(samples).flatten(1);
  return ws.sub(ws.mean(0));
}

/// How far the ws spread along a direction, in units of its length. Along one that is meant for a few rows they hardly
/// spread at all, so it is at least their spread along an average direction.
double deviation_along(const std::vector<float>& direction, const at::Tensor& ws, int64_t rows) {
  const at::Tensor vector = at::tensor(direction);
  const auto length = vector.norm().item<double>();
  if (length == 0) return 1;
  const auto along = ws.mv(vector).square().mean().item<double>() / (length * length);
  return std::sqrt(std::max(along, static_cast<double>(rows) * ws.square().mean().item<double>())) / length;
}

}  // namespace

DirectionSets::DirectionSets(const Job& job, const weights::GeneratorModel& model, Renderer& renderer,
                             DeviceQueue& queue, KnownFiles& files)
    : model_(model), renderer_(renderer), queue_(queue), files_(files) {
  if (!job.direction.empty()) {
    // The name follows from the numbers, so that an old address or favourite never meets other directions.
    const std::string name = "given-" + read_directions(job.direction, renderer.info()).first.digest();
    files.add_input(name, job.direction);
    add(name, resolved(job.direction).filename());
  }
  for (const directions::Method method : {directions::Method::kPca, directions::Method::kSefa}) {
    try {
      if (files.has(file_name(method))) add(file_name(method), label_of(method));
    } catch (const UserError& error) {
      log::warning(concat(error.what(), " The page can compute these directions again."));
    }
  }
}

std::string DirectionSets::file_name(directions::Method method) const {
  return files_.name_for_model(lowercase(label_of(method)), ".npz");
}

void DirectionSets::add(const std::string& name, const std::string& label) {
  constexpr int64_t kMostSliders = 512;
  const auto [bank, is_bank] = read_directions(files_.path_of(name), renderer_.info());
  if (bank.size() > kMostSliders) log::info(concat(label, ": the first ", kMostSliders, " directions get sliders."));
  const bool has_a_file_each = std::ssize(bank.files()) == bank.size();
  const at::Tensor ws = centred_ws(renderer_.session());
  Json sliders = Json::array();
  for (int64_t i = 0; i < std::min(bank.size(), kMostSliders); ++i) {
    sliders.push_back({{"label", has_a_file_each ? bank.file_of(i).stem().string() : concat("#", i)},
                       {"deviation", deviation_along(bank[i], ws, renderer_.info().num_ws)}});
  }
  const std::scoped_lock lock(mutex_);
  sets_[name] = {{"name", name}, {"label", label}, {"is_bank", is_bank}, {"sliders", sliders}};
}

Json DirectionSets::list() const {
  const std::scoped_lock lock(mutex_);
  Json all = Json::array();
  for (const auto& [name, set] : sets_) all.push_back(set);
  return all;
}

std::string DirectionSets::compute(directions::Method method) {
  const std::string name = file_name(method);
  const auto is_listed = [&] {
    const std::scoped_lock lock(mutex_);
    return sets_.contains(name) && files_.has(name);
  };
  const auto find_and_save = [&] {
    if (is_listed()) return;
    directions::Job job;
    job.method = method;
    job.components = std::min<int>(job.components, renderer_.info().w_dim);
    jobs::Observer pausing;
    pausing.advanced = [&](int64_t, int64_t, const std::string&) { queue_.pause(); };
    const directions::Directions found = directions::find(job, model_, renderer_.target(), pausing);
    const jobs::Provenance record = directions::provenance_of(job, model_);
    files_.save(name, record, directions::encode(found, jobs::to_text(record)));
    add(name, label_of(method));
  };
  if (!is_listed()) queue_.submit(DeviceQueue::Length::kLong, find_and_save).get();
  return name;
}

}  // namespace gan::explore
