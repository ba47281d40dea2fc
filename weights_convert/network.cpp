#include "weights_convert/network.h"

#include <array>
#include <string_view>

#include "checkpoint/content_error.h"
#include "checkpoint/limits.h"
#include "checkpoint/tensor_decoder.h"

namespace gan::convert {
namespace {

using checkpoint::beyond_limit;
using checkpoint::ContentError;
using checkpoint::excerpt;
using checkpoint::Value;

constexpr size_t kMaxEntries = 20'000;

/// The keys that may wrap a network, in order of preference: EMA weights come before the training weights.
constexpr auto kWrappers = std::to_array<std::string_view>(
    {"params_ema", "params", "g_ema", "G_ema", "state_dict", "model", "generator", "g", "G"});
constexpr auto kPrefixes = std::to_array<std::string_view>({"module.", "_orig_mod."});

/// A pickled module's attributes. NVIDIA's modules keep them in a persistence record, and others in their plain state.
const Value& attributes_of(const Value& module) {
  const bool is_record = module.made_by("torch_utils", "_reconstruct_persistent_obj");
  return is_record ? module.argument(0).entry("state") : module.state();
}

bool is_module(const Value& value) { return attributes_of(value).entry("_modules").is<checkpoint::Object>(); }

const Value* wrapped_by(const Value& value) {
  for (const std::string_view key : kWrappers) {
    const Value& inner = value.entry(key);
    if (is_module(inner) || !inner.entries().empty()) return &inner;
    // Going on to the training weights would give other pictures than the user knows.
    if (key.ends_with("_ema") && !inner.is<checkpoint::Missing>() && !inner.is<checkpoint::None>()) {
      throw ContentError("its '", key, "' is neither a network nor a state dict. Save the generator's state_dict().");
    }
  }
  return nullptr;
}

const Value& unwrap(const Value* value, Network& network) {
  for (int depth = 0; const Value* inner = wrapped_by(*value); ++depth) {
    if (checkpoint::is_tensor(value->entry("latent_avg"))) network.latent_avg = &value->entry("latent_avg");
    if (depth == checkpoint::kMaxNesting) throw beyond_limit("its wrappers nest more than ", depth, " deep");
    value = inner;
  }
  return *value;
}

std::string without_prefixes(std::string_view name) {
  for (const std::string_view prefix : kPrefixes) {
    if (name.starts_with(prefix)) return without_prefixes(name.substr(prefix.size()));
  }
  return std::string(name);
}

/// Collects a network's tensors by name. Modules may be shared or hold themselves, so every step counts towards a
/// limit.
class Collector {
 public:
  explicit Collector(Network& network) : network_(&network) {}

  void add_tensors(const Value& dict, const std::string& prefix) {
    for (const auto& [key, value] : dict.entries()) add(step_to(prefix, key), *value);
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
    const std::string prefix = name.empty() ? "" : name + ".";
    add_tensors(attributes.entry("_parameters"), prefix);
    add_tensors(attributes.entry("_buffers"), prefix);
    for (const auto& [key, child] : attributes.entry("_modules").entries()) {
      add_module(*child, step_to(prefix, key), depth + 1);
    }
  }

 private:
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
    std::string name = prefix + std::string(key);
    if (name.size() > checkpoint::kMaxKeyBytes)
      throw beyond_limit("a tensor's or module's full name is longer than ", checkpoint::kMaxKeyBytes, " bytes");
    return without_prefixes(name);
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

}  // namespace

Network find_network(const Value& root) {
  Network network;
  const Value& content = unwrap(&root, network);
  // A TensorFlow-era snapshot is (G, D, Gs), and Gs has the averaged weights.
  const Value& last = content.items().empty() ? content : *content.items().back();
  if (last.made_by("dnnlib", "Network")) {
    network.tensorflow = &last.state();
    Collector(network).add_variables(last, "");
  } else if (is_module(content)) {
    Collector(network).add_module(content, "");
  } else {
    Collector(network).add_tensors(content, "");
  }
  if (network.tensors.empty()) {
    throw ContentError("there is no generator in it: it holds ", what_it_holds(content),
                       ". Name a network snapshot, or a file with the generator's state_dict().");
  }
  return network;
}

}  // namespace gan::convert
