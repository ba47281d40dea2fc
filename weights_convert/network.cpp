#include "weights_convert/network.h"

#include <algorithm>
#include <array>
#include <string_view>

#include "base/log.h"
#include "checkpoint/content_error.h"
#include "checkpoint/limits.h"
#include "checkpoint/tensor_decoder.h"
#include "weights_convert/places.h"

namespace gan::convert {
namespace {

using checkpoint::beyond_limit;
using checkpoint::ContentError;
using checkpoint::excerpt;
using checkpoint::Value;

constexpr size_t kMaxEntries = 20'000;

/// The keys under which networks are usually saved, in order of preference: EMA weights come before the training
/// weights.
constexpr auto kWrappers = std::to_array<std::string_view>(
    {"params_ema", "params", "g_ema", "G_ema", "state_dict", "model", "generator", "g", "G", "model_state_dict"});

bool holds_entries(const Value& value) { return is_module(value) || !value.entries().empty(); }

std::optional<std::string_view> wrapper_key(const Value& value) {
  for (const std::string_view key : kWrappers) {
    const Value& inner = value.entry(key);
    const bool is_set = !inner.is<checkpoint::Missing>() && !inner.is<checkpoint::None>();
    if (holds_entries(inner) || (key.ends_with("_ema") && is_set)) return key;
  }
  return std::nullopt;
}

/// Follows the usual keys, whatever they lead to.
Place usual_place(const Value& root) {
  Place place{"", &root};
  for (int depth = 0; const auto key = wrapper_key(*place.holder); ++depth) {
    if (depth == checkpoint::kMaxNesting) throw beyond_limit("its wrappers nest more than ", depth, " deep");
    place.holder = &place.holder->entry(*key);
    extend_path(place.path, *key);
  }
  // A TensorFlow-era snapshot is (G, D, Gs), and Gs has the averaged weights.
  if (const auto items = place.holder->items(); !items.empty() && is_tensorflow_network(*items.back())) {
    place.holder = items.back();
    extend_path(place.path, std::to_string(items.size() - 1));
  }
  place.averaging = averaging_words(place.path);
  return place;
}

/// A place's name, for messages and for `--set generator`.
std::string name_of(const Place& place) { return place.path.substr(0, place.path.size() - 1); }

std::string names_of(const std::vector<Place>& places) {
  constexpr size_t kMostNamed = 8;
  std::vector<std::string> names;
  names.reserve(places.size());
  for (const Place& place : places) names.push_back(names.size() < kMostNamed ? excerpt(name_of(place)) : "...");
  names.resize(std::min(names.size(), kMostNamed + 1));
  return join(names, ", ");
}

constexpr std::string_view kHowToChoose = "`gan-generate convert FILE FOLDER --set generator=NAME`";

Place named_place(const std::vector<Place>& places, const std::string& name) {
  const auto found = std::ranges::find(places, name, name_of);
  if (found != places.end()) return *found;
  throw ContentError("it has no generator named ", excerpt(name), ". Give --set generator one of ", names_of(places),
                     ".");
}

/// The generator under the usual keys, or else the one that is averaged, or else the only one.
Place choose(std::vector<Place> places, const Place& usual) {
  const int most = places.empty() ? 0 : std::ranges::max_element(places, {}, &Place::averaging)->averaging;
  const auto found = std::ranges::find(places, usual.path, &Place::path);
  const std::optional<Place> expected = found == places.end() ? std::nullopt : std::optional(*found);
  std::erase_if(places, [&](const Place& place) { return place.averaging < most; });
  if (expected) {
    if (expected->averaging == 0 && most > 0) {
      log::warning(concat("This file also holds averaged weights, as ", names_of(places),
                          ", which usually draw better pictures. To use those: ", kHowToChoose, "."));
    }
    return *expected;
  }
  // Going on to the training weights would give other pictures than the user knows.
  if (usual.averaging > 0 && most == 0 && (!places.empty() || !holds_entries(*usual.holder))) {
    throw ContentError("its ", excerpt(name_of(usual)),
                       " is neither a network nor a state dict that can be read. Save the generator's state_dict().");
  }
  if (places.size() > 1) {
    throw ContentError("it holds ", places.size(), " generators: ", names_of(places), ". Take one out with ",
                       kHowToChoose, ".");
  }
  return places.empty() ? usual : places.front();
}

/// Collects a network's tensors by name. Modules may be shared or hold themselves, so every step counts towards a
/// limit.
class Collector {
 public:
  explicit Collector(Network& network) : network_(&network) {}

  void add_tensors(const Value& dict, const std::string& prefix) {
    for (const auto& [key, value] : dict.entries()) add(step_to(prefix, key), *value);
  }

  /// Adds a dict whose entries are modules, state dicts or more such dicts.
  void add_parts(const Value& dict, const std::string& prefix, int depth = 0) {
    check_depth(depth);
    for (const auto& [key, value] : dict.entries()) {
      const std::string name = step_to(prefix, key);
      add(name, *value);
      if (is_module(*value)) add_module(*value, name, depth + 1);
      add_parts(*value, with_dot(name), depth + 1);
    }
  }

  void add_variables(const Value& network, const std::string& prefix, int depth = 0) {
    check_depth(depth);
    for (const Value* variable : network.state().entry("variables").items()) {
      add(step_to(prefix, variable->item(0).text()), variable->item(1));
    }
    for (const auto& [key, component] : network.state().entry("components").entries()) {
      add_variables(*component, step_to(prefix, key) + "/", depth + 1);
    }
  }

  void add_module(const Value& module, const std::string& name, int depth = 0) {
    check_depth(depth);
    const Value& attributes = attributes_of(module);
    network_->modules[name] = &attributes;
    const std::string prefix = with_dot(name);
    add_tensors(attributes.entry("_parameters"), prefix);
    add_tensors(attributes.entry("_buffers"), prefix);
    for (const auto& [key, child] : attributes.entry("_modules").entries()) {
      add_module(*child, step_to(prefix, key), depth + 1);
    }
  }

 private:
  static std::string with_dot(const std::string& name) { return name.empty() ? "" : name + "."; }

  static void check_depth(int depth) {
    if (depth > checkpoint::kMaxNesting)
      throw beyond_limit("its modules nest more than ", checkpoint::kMaxNesting, " deep");
  }

  void add(const std::string& name, const Value& value) {
    if (checkpoint::is_tensor(value) && !network_->tensors.emplace(name, &value).second) {
      throw ContentError("it has two tensors named ", excerpt(name), ". Save one generator's state_dict() alone.");
    }
  }

  std::string step_to(const std::string& prefix, std::string_view key) {
    if (++entries_ > kMaxEntries) throw beyond_limit("it has more than ", kMaxEntries, " tensors and modules");
    std::string name = prefix;
    extend_path(name, key);
    if (!name.empty()) name.pop_back();
    if (name.size() > checkpoint::kMaxKeyBytes)
      throw beyond_limit("a tensor's or module's full name is longer than ", checkpoint::kMaxKeyBytes, " bytes");
    return name;
  }

  Network* network_;
  size_t entries_ = 0;
};

std::string what_it_holds(const Value& value) {
  if (checkpoint::is_tensor(value)) return "a single tensor";
  if (value.entries().empty()) return "no named tensors";
  std::string keys;
  for (const auto& [key, entry] : value.entries()) {
    if (keys.size() > 100) return concat("only ", keys, " and more");
    keys += (keys.empty() ? "" : ", ") + excerpt(key);
  }
  return "only " + keys;
}

/// Keeps the values whose names start with `prefix`, and takes it off.
void narrow_to(NamedValues& values, const std::string& prefix) {
  NamedValues kept;
  for (const auto& [name, value] : values) {
    if (name.starts_with(prefix)) kept[name.substr(prefix.size())] = value;
  }
  values = std::move(kept);
}

Network collect(const Place& place) {
  Network network{.latent_avg = place.latent_avg};
  const Value& holder = *place.holder;
  if (is_tensorflow_network(holder)) {
    network.tensorflow = &holder.state();
    Collector(network).add_variables(holder, "");
  } else if (is_module(holder)) {
    Collector(network).add_module(holder, "");
  } else if (place.is_split) {
    Collector(network).add_parts(holder, "");
  } else {
    Collector(network).add_tensors(holder, "");
  }
  narrow_to(network.tensors, place.prefix);
  narrow_to(network.modules, place.prefix);
  if (network.latent_avg != nullptr) network.tensors.erase("latent_avg");
  return network;
}

}  // namespace

Network find_network(const Value& root, const std::optional<std::string>& name) {
  const Place usual = usual_place(root);
  const std::vector<Place> places = find_generators(root, usual);
  const Place place = name && !places.empty() ? named_place(places, *name) : choose(places, usual);
  Network network = collect(place);
  for (const Place& inner : places) {  // A generator may hold its own averaged copy.
    if (inner.path == place.path || !inner.path.starts_with(place.path)) continue;
    const std::string prefix = inner.path.substr(place.path.size());
    std::erase_if(network.tensors, [&](const auto& tensor) { return tensor.first.starts_with(prefix); });
  }
  if (network.tensors.empty()) {
    throw ContentError("there is no generator in it: it holds ", what_it_holds(*place.holder),
                       ". Name a network snapshot, or a file with the generator's state_dict().");
  }
  return network;
}

}  // namespace gan::convert
