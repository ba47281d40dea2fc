#include "weights_convert/attributes.h"

#include <cmath>
#include <utility>

#include "weights/checks.h"
#include "weights_convert/network.h"

namespace gan::convert {

using checkpoint::Value;

Attributes::Attributes(checkpoint::Checkpoint& checkpoint, const Value* dict, std::string module)
    : checkpoint_(&checkpoint), module_(std::move(module)), attributes_(dict) {}

std::optional<std::string> Attributes::text(const char* key) const {
  const Value* value = find(key);
  if (value == nullptr) return std::nullopt;
  if (value->text().empty() || value->text().size() > checkpoint::kMaxKeyBytes) refuse(key, "a name");
  return std::string(value->text());
}

std::optional<double> Attributes::number(const char* key) const {
  const Value* value = find(key);
  if (value == nullptr) return std::nullopt;
  const std::vector<double> found = numbers(key, *value);
  if (found.size() != 1) refuse(key, "one number");
  return found[0];
}

std::optional<std::vector<double>> Attributes::numbers(const char* key) const {
  const Value* value = find(key);
  return value != nullptr ? std::optional(numbers(key, *value)) : std::nullopt;
}

std::optional<int64_t> Attributes::integer(const char* key) const {
  const std::optional<double> found = number(key);
  return found ? std::optional(whole(key, *found)) : std::nullopt;
}

std::optional<std::vector<int64_t>> Attributes::integers(const char* key, size_t count) const {
  const Value* value = find(key);
  if (value == nullptr) return std::nullopt;
  std::vector<int64_t> found;
  for (const double number : numbers(key, *value)) found.push_back(whole(key, number));
  if (found.size() != count) refuse(key, concat(count, " numbers"));
  return found;
}

std::optional<weights::MapSize> Attributes::size(const char* key) const {
  const Value* value = find(key);
  if (value == nullptr) return std::nullopt;
  const std::vector<double> sides = numbers(key, *value);
  if (sides.empty() || sides.size() > 2) refuse(key, "a width and a height");
  return weights::MapSize(whole(key, sides.front()), whole(key, sides.back()));
}

std::optional<double> Attributes::clamp(std::optional<double> assumed) const {
  const Value* value = find("conv_clamp");
  if (value == nullptr) return assumed;
  return value->is<checkpoint::None>() ? std::nullopt : number("conv_clamp");
}

const Value* Attributes::find(const char* key) const {
  if (attributes_ == nullptr) return nullptr;
  for (const Value* dict : {attributes_, &attributes_->entry("_init_kwargs")}) {
    if (!dict->entry(key).is<checkpoint::Missing>()) return &dict->entry(key);
  }
  return nullptr;
}

std::vector<double> Attributes::numbers(const char* key, const Value& value) const {
  constexpr int64_t kMost = weights::kMaxStyleGan2Taps;
  if (const std::optional<double> number = value.number()) return {*number};
  if (checkpoint::is_tensor(value)) {
    const checkpoint::TensorView array = checkpoint_->tensor(value);
    if (array.size() <= kMost) return array.to_doubles();
  }
  if (value.items().empty() || std::ssize(value.items()) > kMost) refuse(key, "a number or a few numbers");
  std::vector<double> found;
  for (const Value* item : value.items()) {
    if (item->is<checkpoint::Sequence>()) refuse(key, "a flat list");
    for (const double number : numbers(key, *item)) found.push_back(number);
  }
  return found;
}

int64_t Attributes::whole(const char* key, double number) const {
  constexpr double kLargest = 1 << 24;  // leaves room to multiply two of them before their ranges are checked
  if (!(std::abs(number) <= kLargest) || number != std::floor(number)) refuse(key, "a whole number");
  return static_cast<int64_t>(number);
}

void Attributes::refuse(const char* key, const std::string& wanted) const {
  throw fork_or_damage(module_, ": ", key, " is not ", wanted);
}

}  // namespace gan::convert
