#include "pipelines/metrics/samples.h"

#include <algorithm>
#include <cmath>

#include "base/log.h"

namespace gan::metrics {
namespace {

using checkpoint::ContentError;
using nlohmann::json;

ContentError bad_labels(const std::string& cause) {
  return ContentError(cause, R"(. Write it as {"labels": [["00000/img00000000.png", 6], ...]}, or remove it.)");
}

Label label_from(const json& value) {
  const auto is_number = [](const json& each) { return each.is_number() && std::isfinite(each.get<float>()); };
  if (value.is_array() && std::ranges::all_of(value, is_number)) return value.get<std::vector<float>>();
  if (is_number(value) && value >= 0 && value <= INT32_MAX && value == value.get<int64_t>())
    return value.get<int64_t>();
  throw bad_labels("a label is neither a class number nor a list of numbers");
}

std::vector<Label> parse_labels(const std::string& text, const std::string& folder,
                                const std::vector<std::string>& names) {
  const json root = json::parse(text, nullptr, /*allow_exceptions=*/false);
  if (!root.is_object()) throw bad_labels("it is not a JSON object");
  const auto entries = root.find("labels");
  if (entries == root.end() || entries->is_null()) return {};

  std::map<std::string, const json*> by_name;
  for (const json& entry : *entries) {
    if (!entry.is_array() || entry.size() != 2 || !entry[0].is_string())
      throw bad_labels("an entry is not a path and a label");
    std::string name = folder + entry[0].get<std::string>();
    std::ranges::replace(name, '\\', '/');
    by_name[name] = &entry[1];
  }
  std::vector<Label> labels;
  for (const std::string& name : names) {
    const auto found = by_name.find(name);
    if (found == by_name.end())
      throw ContentError("it has no label for ", checkpoint::excerpt(name), ". List every picture.");
    labels.push_back(label_from(*found->second));
  }
  return labels;
}

}  // namespace

std::vector<Label> read_labels(PictureSet& set) {
  const std::optional<std::string> name = set.labels_name();
  if (!name) return {};
  const std::string text = set.bytes_of(*name), folder = name->substr(0, name->rfind('/') + 1);
  return checkpoint::naming_file(set.title_of(*name), [&] { return parse_labels(text, folder, set.names()); });
}

Samples::Samples(const models::GeneratorInfo& model, int64_t count, uint32_t seed, const std::vector<Label>& labels)
    : count_(count), first_seed_(static_cast<uint32_t>(seed * static_cast<uint64_t>(count))) {
  if (model.c_dim == 0) return;
  labels_ = labels;
  const auto suits = [&](const Label& label) {
    const auto* const number = std::get_if<int64_t>(&label);
    return number != nullptr ? *number < model.c_dim : std::ssize(std::get<std::vector<float>>(label)) == model.c_dim;
  };
  if (!std::ranges::all_of(labels, suits)) {
    throw UserError(concat(model.origin, ": it has ", model.c_dim, " classes, and the labels in dataset.json are for ",
                           "another number. Name the data that it was trained on."));
  }
  if (labels.empty())
    log::info(model.origin + ": there are no labels in the data, so its classes are drawn equally often.");
}

std::vector<generate::Sample> Samples::from(int64_t first, int64_t most) const {
  std::vector<generate::Sample> samples;
  for (int64_t i = first; i < std::min(first + most, count_); ++i) {
    generate::Sample& sample = samples.emplace_back();
    sample.seed = first_seed_ + i;
    sample.settings = {.label = generate::RandomClass(), .noise_mode = models::NoiseMode::kRandom};
    if (labels_.empty()) continue;
    const Label& label = labels_[NumpyRandom(sample.seed).below(labels_.size())];
    if (const auto* const number = std::get_if<int64_t>(&label)) {
      sample.settings.label = *number;
    } else {
      sample.label_vector = std::get<std::vector<float>>(label);
    }
  }
  return samples;
}

}  // namespace gan::metrics
