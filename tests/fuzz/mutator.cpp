#include "tests/fuzz/mutator.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "checkpoint/byte_reader.h"
#include "checkpoint/json.h"
#include "checkpoint/zip_archive.h"
#include "tests/checkpoint/pickles.h"
#include "tests/checkpoint/zips.h"

namespace gan::fuzz {
namespace {

namespace py = test::py;
using checkpoint::load;
using Json = nlohmann::json;

std::string text_of(const Json& node) { return node.dump(-1, ' ', false, Json::error_handler_t::replace); }

/// Lays the tensors of a safetensors header end to end, as float32, and returns their bytes in all.
uint64_t lay_out(Json& header) {
  constexpr uint64_t kMostBytes = 4096;
  uint64_t position = 0;
  for (Json& entry : header) {
    if (!entry.contains("shape")) continue;
    uint64_t bytes = sizeof(float);
    for (const Json& length : entry["shape"]) bytes *= length.is_number_unsigned() ? length.get<uint64_t>() : 1;
    const uint64_t begin = std::exchange(position, position + std::min(bytes, kMostBytes));
    entry["data_offsets"] = {begin, position};
  }
  return position;
}

/// What looks like the numbers, texts and Nones that tests/checkpoint/pickles.h spells.
std::vector<std::string_view> plain_values_in(std::string_view pickle) {
  constexpr size_t kLongestNumber = 10;
  constexpr size_t kLongestText = 100;
  std::vector<std::string_view> values;
  while (pickle.size() >= kLongestNumber) {
    size_t size = 0;
    if (pickle.starts_with("\x8A\x08")) size = py::integer(0).size();
    if (pickle.starts_with('G')) size = py::real(0).size();
    if (pickle.starts_with('N')) size = py::kNone.size();
    if (pickle.starts_with('X') && load<uint32_t>(&pickle[1]) < kLongestText) size = 5 + load<uint32_t>(&pickle[1]);
    if (size > 0) values.push_back(pickle.substr(0, size));
    pickle.remove_prefix(std::clamp<size_t>(size, 1, pickle.size()));
  }
  return values;
}

}  // namespace

int64_t Mutator::integer() {
  if (below(2) == 0) return static_cast<int64_t>(below(20)) - 2;
  const uint64_t near_a_power_of_two = (uint64_t{1} << below(64)) - below(2);
  return static_cast<int64_t>(below(8) == 0 ? -near_a_power_of_two : near_a_power_of_two);
}

double Mutator::real() {
  using Limits = std::numeric_limits<double>;
  return one_of(std::array{0.0, 0.5, -1.0, 1e-30, 1e30, Limits::denorm_min(), Limits::max(), Limits::infinity(),
                           Limits::quiet_NaN()});
}

void Mutator::change(Json& node) {
  if (node.is_string() && below(8) != 0) {
    node = json(node.get<std::string>());  // a safetensors header holds model.json as text
  } else if (!node.is_structured() || node.empty() || below(32) == 0) {
    const std::array<Json, 6> others = {real(), nullptr, below(2) == 0, "text", Json::array(), Json::object()};
    node = below(4) == 0 ? one_of(others) : Json(integer());
  } else if (const auto child = std::next(node.begin(), below(node.size())); below(8) != 0) {
    change(*child);
  } else {
    Json copy = *child;
    const std::string key = node.is_object() ? blind_(child.key()) : "";
    const size_t choice = below(3);  // remove, rename or repeat
    if (choice < 2) node.erase(child);
    if (choice > 0) (node.is_object() ? node[key] : node.emplace_back()) = std::move(copy);
  }
}

std::string Mutator::json(std::string file) {
  try {
    Json root = checkpoint::parse_json(file);
    change(root);
    return text_of(root);
  } catch (const UserError&) {
    return blind_(std::move(file));
  }
}

std::string Mutator::safetensors(std::string file) {
  try {
    checkpoint::ByteReader input(file);
    Json header = checkpoint::parse_json(input.take_counted<uint64_t>());
    std::string elements = file.substr(input.offset());
    change(header);
    if (below(4) != 0) elements.resize(lay_out(header), '?');
    const std::string text = text_of(header);
    return py::raw<uint64_t>({text.size()}) + text + elements;
  } catch (const UserError&) {
    return blind_(std::move(file));
  }
}

std::string Mutator::pickle(std::string file) {
  const std::vector<std::string_view> values = plain_values_in(file);
  if (values.empty()) return blind_(std::move(file));
  const std::string_view old = one_of(values);
  const size_t start = old.data() - file.data();
  if (below(2) == 0) {
    const bool is_text = old.starts_with('X') && old.size() >= 5;
    return file.replace(start, old.size(),
                        is_text ? py::text(blind_(std::string(old.substr(5)))) : py::integer(integer()));
  }
  const std::string slot(1, static_cast<char>(below(4)));
  const std::array<std::string, 7> others = {py::real(real()),
                                             py::kNone,
                                             py::dict({}),
                                             py::integers({integer(), integer()}),
                                             std::string(one_of(values)),
                                             "q" + slot + std::string(old),  // stores the value before this one
                                             "h" + slot};                    // shares that, or makes a cycle
  return file.replace(start, old.size(), one_of(others));
}

std::string Mutator::npy(std::string file) {
  constexpr size_t kLengthAt = 8;  // in version 1
  constexpr size_t kHeaderAt = kLengthAt + sizeof(uint16_t);
  if (file.size() <= kHeaderAt) return blind_(std::move(file));
  const size_t length = load<uint16_t>(&file[kLengthAt]);
  std::string header = file.substr(kHeaderAt, length);
  const size_t digit = header.find_first_of("0123456789", below(header.size() + 1));
  header = digit == std::string::npos ? blind_(header) : header.replace(digit, 1, std::to_string(integer()));
  return file.replace(kLengthAt, sizeof(uint16_t) + length,
                      py::raw<uint16_t>({static_cast<uint16_t>(header.size())}) + header);
}

std::string Mutator::zip(std::string file, std::string_view extension, std::string (Mutator::*mutate)(std::string)) {
  try {
    checkpoint::Budget budget(0);
    checkpoint::ZipArchive archive({file, nullptr}, budget);
    test::ZipMembers members;
    std::vector<std::string> candidates;
    for (const std::string& name : archive.names()) {
      members[name] = archive.read(name).view;
      if (name.ends_with(extension)) candidates.push_back(name);
    }
    if (candidates.empty()) return blind_(std::move(file));
    std::string& member = members[one_of(candidates)];
    member = below(4) == 0 ? blind_(member) : (this->*mutate)(member);
    return test::zip_of(members, below(16) == 0 ? ZIP_CM_DEFLATE : ZIP_CM_STORE);
  } catch (const UserError&) {
    return blind_(std::move(file));
  }
}

std::string Mutator::numpy(std::string file) {
  return file.starts_with("PK") ? zip(std::move(file), ".npy", &Mutator::npy) : npy(std::move(file));
}

std::string Mutator::latents(std::string file) {
  const auto has = [&](std::string_view text) { return file.find(text) != std::string::npos; };
  if (file.starts_with("PK") && !has("data.pkl")) return zip(std::move(file), ".npy", &Mutator::npy_or_its_pickle);
  return file.starts_with("\x93NUMPY") ? npy_or_its_pickle(std::move(file)) : torch(std::move(file));
}

std::string Mutator::npy_or_its_pickle(std::string file) {
  return file.find("'|O'") != std::string::npos && below(8) != 0 ? pickle(std::move(file)) : npy(std::move(file));
}

std::string Mutator::picture(std::string file) {
  // Lengths, offsets and counts are numbers of up to four bytes, in either order.
  if (file.size() < sizeof(uint32_t) || below(2) == 0) return blind_(std::move(file));
  std::string number = py::raw<uint32_t>({static_cast<uint32_t>(integer())}).substr(0, size_t{1} << below(3));
  if (below(2) == 0) std::ranges::reverse(number);
  const size_t at = below(8) == 0 ? 0 : below(file.size() - number.size() + 1);
  return file.replace(at, number.size(), number);
}

std::string Mutator::torch(std::string file) {
  return file.starts_with("PK") ? zip(std::move(file), ".pkl", &Mutator::pickle) : pickle(std::move(file));
}

}  // namespace gan::fuzz
