#include "checkpoint/value.h"

namespace gan::checkpoint {
namespace {

const Value& or_missing(const Value* value) {
  static const Value missing;
  return value != nullptr ? *value : missing;
}

const Object& object_of(const Value& value) {
  static const Object empty;
  return value.is<Object>() ? *value.as<Object>() : empty;
}

}  // namespace

std::optional<double> Value::number() const {
  if (const auto* integer = as<int64_t>()) return static_cast<double>(*integer);
  if (const auto* real = as<double>()) return *real;
  return std::nullopt;
}

std::string_view Value::text() const {
  if (const auto* text = as<Text>()) return text->utf8;
  if (const auto* binary = as<Binary>()) return binary->bytes;
  return {};
}

std::span<const Value* const> Value::items() const {
  if (const auto* sequence = as<Sequence>()) return sequence->items;
  return {};
}

const Value& Value::item(size_t index) const { return or_missing(index < items().size() ? items()[index] : nullptr); }

const Entries& Value::entries() const { return object_of(*this).entries; }

const Value& Value::entry(std::string_view key) const {
  const auto found = entries().find(key);
  return or_missing(found != entries().end() ? found->second : nullptr);
}

const Value& Value::unnamed() const { return or_missing(object_of(*this).unnamed); }

bool Value::made_by(std::string_view package, std::string_view name) const {
  const Name* type = or_missing(object_of(*this).type).as<Name>();
  if (type == nullptr || type->name != name || !type->module.starts_with(package)) return false;
  return type->module.size() == package.size() || type->module[package.size()] == '.';
}

const Value& Value::argument(size_t index) const { return or_missing(object_of(*this).arguments).item(index); }

const Value& Value::state() const { return or_missing(object_of(*this).state); }

}  // namespace gan::checkpoint
