// What a pickle describes, as plain data. A call is recorded and never executed.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <span>
#include <string_view>
#include <variant>
#include <vector>

namespace gan::checkpoint {

class TensorView;
struct Value;

using Items = std::vector<const Value*>;
/// The entries of a dict whose keys are strings.
using Entries = std::map<std::string_view, const Value*>;

struct Missing {};
struct None {};
/// An integer beyond 64 bits.
struct HugeInteger {};
struct Text {
  std::string_view utf8;
};
struct Binary {
  std::string_view bytes;
};
/// The qualified name of a Python class or function.
struct Name {
  std::string_view module, name;
};
/// A tuple, a list or a set.
struct Sequence {
  Items items;
};
/// What `type(*arguments)` would give, with the state and entries that it was then given. A dict has entries alone.
struct Object {
  const Value* type = nullptr;
  const Value* arguments = nullptr;
  const Value* state = nullptr;
  Entries entries;
  Value* unnamed = nullptr;  ///< a Sequence of the values under other keys, or of the items of a subclass of list
};
/// A reference to something outside the pickle: in torch's files, a storage.
struct PersistentId {
  const Value* id;
};

/// One node of a graph that may have cycles. A step that leads nowhere gives a Missing value, so steps can be chained.
struct Value {
  std::variant<Missing, None, int64_t, HugeInteger, double, Text, Binary, Name, Sequence, Object, PersistentId,
               const TensorView*>
      data;
  int depth = 0;  ///< how deeply values nest below this one

  template <typename Kind>
  const Kind* as() const {
    return std::get_if<Kind>(&data);
  }
  template <typename Kind>
  bool is() const {
    return as<Kind>() != nullptr;
  }

  /// The value of an integer, a bool or a float. std::nullopt for anything else.
  std::optional<double> number() const;
  /// The contents of a str or of bytes, which Python 2 did not tell apart. Empty for anything else.
  std::string_view text() const;

  std::span<const Value* const> items() const;
  const Value& item(size_t index) const;

  const Entries& entries() const;
  const Value& entry(std::string_view key) const;
  /// What an Object holds under no name, as a Sequence.
  const Value& unnamed() const;

  /// Whether it is an Object made by `name`, from `package` or a module inside it.
  bool made_by(std::string_view package, std::string_view name) const;
  const Value& argument(size_t index) const;
  const Value& state() const;
};

/// Owns values, at fixed addresses. They only point at each other, so no destructor recurses.
using ValueArena = std::deque<Value>;

}  // namespace gan::checkpoint
