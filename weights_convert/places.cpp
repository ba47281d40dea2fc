#include "weights_convert/places.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <map>
#include <ranges>
#include <unordered_set>

#include "checkpoint/content_error.h"
#include "checkpoint/limits.h"
#include "checkpoint/tensor_decoder.h"

namespace gan::convert {
namespace {

using checkpoint::Value;

constexpr size_t kMaxPlaces = 1000;

/// A tensor that each family has once. EG3D's comes first, so that its backbone is not taken for a whole generator.
constexpr auto kFirstTensors =
    std::to_array<std::string_view>({"backbone.synthesis.b4.const.", "synthesis.b4.const.", "synthesis.input.freqs.",
                                     "input.input.", "constant_input.weight."});
constexpr std::string_view kLatentAvg = "latent_avg.";

bool is_letter(unsigned char letter) { return std::isalpha(letter) != 0; }
bool is_capital(unsigned char letter) { return std::isupper(letter) != 0; }

bool ends_with_name(std::string_view path, std::string_view name) {
  return path.ends_with(name) && (path.size() == name.size() || !is_letter(path[path.size() - name.size() - 1]));
}

class Search {
 public:
  std::vector<Place> run(const Value& root, const Place& first) && {
    path_ = first.path;
    visit(*first.holder);
    path_.clear();
    visit(root);
    for (Place& place : places_) {
      for (const auto& [scope, tensor] : means_) {  // The scopes around a place come outermost first.
        if (place.path.starts_with(scope)) place.latent_avg = tensor;
      }
    }
    return std::move(places_);
  }

 private:
  struct Ancestor {
    const Value* value;
    size_t path_size;
  };

  void visit(const Value& value) {
    if (checkpoint::is_tensor(value)) {
      examine(value);
    } else if (std::ssize(ancestors_) < checkpoint::kMaxNesting && is_new(value)) {
      ancestors_.push_back({&value, path_.size()});
      if (is_tensorflow_network(value)) {
        examine_tensorflow(value);
      } else {
        visit_children(value);
      }
      ancestors_.pop_back();
    }
  }

  bool is_new(const Value& value) {
    return (value.is<checkpoint::Object>() || !value.items().empty()) && seen_.insert(&value).second;
  }

  void visit_children(const Value& value) {
    for (size_t index = 0; const Value* item : (value.is<checkpoint::Object>() ? value.unnamed() : value).items()) {
      visit_child(std::to_string(index++), *item);
    }
    for (const auto& [key, entry] : value.entries()) visit_child(key, *entry);
    const Value& attributes = attributes_of(value);
    if (!is_new(attributes)) return;
    for (const auto& [key, attribute] : attributes.entries()) {
      if (key != "_parameters" && key != "_buffers" && key != "_modules") {
        visit_child(key, *attribute);
      } else if (is_new(*attribute)) {
        for (const auto& [name, member] : attribute->entries()) visit_child(name, *member);
      }
    }
  }

  void visit_child(std::string_view key, const Value& child) {
    const size_t size = path_.size();
    if (size + key.size() > checkpoint::kMaxKeyBytes) return;
    extend_path(path_, key);
    visit(child);
    path_.resize(size);
  }

  void examine(const Value& tensor) {
    const auto before = [&](std::string_view name) { return path_.substr(0, path_.size() - name.size()); };
    if (ends_with_name(path_, kLatentAvg) && means_.size() < kMaxPlaces) means_.emplace(before(kLatentAvg), &tensor);
    const auto* name = std::ranges::find_if(kFirstTensors, [&](auto first) { return ends_with_name(path_, first); });
    if (name == kFirstTensors.end()) return;
    const std::string path = before(*name);
    const auto holder = std::ranges::find_if(
        std::views::reverse(ancestors_), [&](const Ancestor& ancestor) { return ancestor.path_size <= path.size(); });
    add({path, holder->value, path.substr(holder->path_size), holder != ancestors_.rbegin(), averaging_words(path)});
  }

  void examine_tensorflow(const Value& network) {
    if (network.state().entry("components").entries().empty()) return;  // A discriminator has none.
    add({.path = path_,
         .holder = &network,
         .averaging = network.state().entry("name").text() == "Gs" ? 1 : averaging_words(path_)});
  }

  void add(Place place) {
    if (++found_ > kMaxPlaces) throw checkpoint::beyond_limit("it holds more than ", kMaxPlaces, " generators");
    if (std::ranges::count(places_, place.path, &Place::path) == 0) places_.push_back(std::move(place));
  }

  std::string path_;
  std::vector<Ancestor> ancestors_;
  std::unordered_set<const Value*> seen_;
  std::map<std::string, const Value*> means_;  // by the path of the scope that each lies in
  std::vector<Place> places_;
  size_t found_ = 0;
};

}  // namespace

const Value& attributes_of(const Value& module) {
  const bool is_record = module.made_by("torch_utils", "_reconstruct_persistent_obj");
  return is_record ? module.argument(0).entry("state") : module.state();
}

bool is_module(const Value& value) { return attributes_of(value).entry("_modules").is<checkpoint::Object>(); }

bool is_tensorflow_network(const Value& value) { return value.made_by("dnnlib", "Network"); }

void extend_path(std::string& path, std::string_view key) {
  for (size_t start = 0, end = 0; start <= key.size(); start = end + 1) {
    end = std::min(key.find('.', start), key.size());
    const std::string_view part = key.substr(start, end - start);
    if (part != "module" && part != "_orig_mod") path.append(part) += '.';
  }
}

int averaging_words(std::string_view path) {
  constexpr auto kWords = std::to_array<std::string_view>({"ema", "gema", "gs", "running", "averaged"});
  int count = 0;
  std::string word;
  for (const char letter : concat(path, '.')) {
    if (!is_letter(letter) || (is_capital(letter) && !word.empty() && !is_capital(word.back()))) {
      count += static_cast<int>(std::ranges::count(kWords, lowercase(word)));
      word.clear();
    }
    if (is_letter(letter)) word += letter;
  }
  return count;
}

std::vector<Place> find_generators(const Value& root, const Place& first) { return Search().run(root, first); }

}  // namespace gan::convert
