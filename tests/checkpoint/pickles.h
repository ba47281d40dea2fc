// Spells pickles for tests. Each function gives the instructions that push one value.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "checkpoint/array.h"

namespace gan::test::py {

using Values = std::vector<std::string>;
using Dict = std::map<std::string, std::string>;

inline const std::string kNone = "N";

template <typename Number>
std::string raw(const std::vector<Number>& numbers) {
  return {reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(Number)};
}

inline std::string counted(std::string_view bytes) {
  return raw<uint32_t>({static_cast<uint32_t>(bytes.size())}).append(bytes);
}

inline std::string text(std::string_view utf8) { return "X" + counted(utf8); }
inline std::string bytes(std::string_view content) { return "B" + counted(content); }
inline std::string integer(int64_t number) { return "\x8A\x08" + raw<int64_t>({number}); }

inline std::string real(double number) {
  std::string big_endian = raw<double>({number});
  std::ranges::reverse(big_endian);
  return "G" + big_endian;
}

inline std::string tuple(const Values& items) {
  std::string code = "(";
  for (const std::string& item : items) code += item;
  return code + "t";
}

inline std::string integers(const std::vector<int64_t>& numbers) {
  Values items;
  for (const int64_t number : numbers) items.push_back(integer(number));
  return tuple(items);
}

inline std::string dict(const Dict& entries) {
  std::string code = "}(";
  for (const auto& [key, value] : entries) code += text(key) + value;
  return code + "u";
}

inline std::string name(const std::string& module, const std::string& member) {
  return "c" + module + "\n" + member + "\n";
}

inline std::string call(const std::string& module, const std::string& function, const Values& arguments) {
  return name(module, function) + tuple(arguments) + "R";
}

inline std::string with_state(const std::string& object, const std::string& state) { return object + state + "b"; }

inline std::string dtype(const std::string& code, const std::string& order = "<") {
  return with_state(call("numpy", "dtype", {text(code)}), tuple({integer(3), text(order)}));
}

inline std::string numpy_array(const checkpoint::Array& array) {
  const std::string elements = raw(std::vector(array.data.get(), array.data.get() + array.size()));
  return call("numpy._core.numeric", "_frombuffer", {bytes(elements), dtype("f4"), integers(array.shape), text("C")});
}

inline std::string storage(const std::string& key, const std::string& type = "FloatStorage",
                           const std::string& slice = kNone) {
  return tuple({text("storage"), name("torch", type), text(key), text("cpu"), integer(0), slice}) + "Q";
}

inline std::string torch_tensor(const std::string& storage, const std::vector<int64_t>& shape,
                                const std::vector<int64_t>& strides, int64_t offset = 0) {
  return call("torch._utils", "_rebuild_tensor_v2", {storage, integer(offset), integers(shape), integers(strides)});
}

/// A whole pickle.
inline std::string dumps(const std::string& value) { return "\x80\x02" + value + "."; }

/// A file in torch's legacy format, whose storages hold float32.
inline std::string torch_legacy(const std::string& root, const std::map<std::string, std::vector<float>>& storages) {
  Values keys;
  std::string elements;
  for (const auto& [key, values] : storages) {
    keys.push_back(text(key));
    elements += raw<uint64_t>({values.size()}) + raw(values);
  }
  return dumps("\x8A\x0A\x6C\xFC\x9C\x46\xF9\x20\x6A\xA8\x50\x19") + dumps(integer(1001)) + dumps(dict({})) +
         dumps(root) + dumps(tuple(keys)) + elements;
}

}  // namespace gan::test::py
