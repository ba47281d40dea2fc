#include "tests/fuzz/harnesses.h"

#include <algorithm>
#include <set>
#include <stdexcept>

#include "checkpoint/checkpoint.h"
#include "checkpoint/latents.h"
#include "checkpoint/npy.h"
#include "tests/checkpoint/samples.h"
#include "weights/checks.h"
#include "weights/model_json.h"
#include "weights_convert/convert.h"

namespace gan::fuzz {
namespace {

using checkpoint::Value;

constexpr const char* kOrigin = "input";

/// Lets the sanitizer see whether the elements are all there.
void touch(const checkpoint::Array& array) {
  if (array.size() == 0) return;
  [[maybe_unused]] const volatile float ends[] = {array.data.get()[0], array.data.get()[array.size() - 1]};
}

/// Conversion stops at the first tensor that is wrong, and passes over most values. This reads all that it can.
void read_every_tensor(const Bytes& bytes) {
  checkpoint::Checkpoint checkpoint(bytes);
  std::set<const Value*> seen;
  checkpoint::Items waiting = {&checkpoint.root()};
  while (!waiting.empty()) {
    const Value& value = *waiting.back();
    waiting.pop_back();
    if (!seen.insert(&value).second) continue;
    if (checkpoint::is_tensor(value)) {
      touch(checkpoint::to_array(checkpoint.tensor(value)));
      continue;
    }
    waiting.insert(waiting.end(), value.items().begin(), value.items().end());
    for (const auto& [key, entry] : value.entries()) waiting.push_back(entry);
    waiting.insert(waiting.end(), {&value.argument(0), &value.state()});
  }
}

/// `convert` must be able to read what it writes.
void check_description(const weights::AnyModel& model) {
  const nlohmann::ordered_json written = weights::model_json(model);
  try {
    if (weights::model_json(weights::parse_model_json(written.dump(), kOrigin)) == written) return;
  } catch (const UserError& error) {
    throw std::logic_error(concat("model.json cannot be read back: ", error.what()));
  }
  throw std::logic_error("model.json reads back as another model");
}

template <const checkpoint::LatentKeys& kKeys>
void read_latents_under(const Bytes& bytes) {
  checkpoint::naming_file(kOrigin, [&] {
    checkpoint::LatentFile file(bytes, kKeys);
    for (size_t entry = 0; entry < file.size(); ++entry) {
      touch(file.latents(entry));
      for (const auto& [layer, map] : file.noise(entry, {"b4.conv1", "b8.conv0"})) touch(map);
    }
  });
}

void read_directions(const Bytes& bytes) {
  checkpoint::naming_file(kOrigin, [&] { touch(checkpoint::parse_directions(bytes).directions); });
}

}  // namespace

void read_latents(const Bytes& bytes) {
  const bool is_z = accepts(read_latents_under<checkpoint::kZKeys>, bytes.view);
  const bool is_direction = accepts(read_directions, bytes.view);
  if (!accepts(read_latents_under<checkpoint::kWKeys>, bytes.view) && !is_z && !is_direction) {
    throw UserError(concat(kOrigin, ": refused"));
  }
}

void read_numpy(const Bytes& bytes) {
  checkpoint::naming_file(kOrigin, [&] {
    if (bytes.view.starts_with("PK")) {
      checkpoint::NpzFile file(bytes);
      for (const std::string& name : file.names()) touch(file.read(name));
    } else {
      touch(checkpoint::parse_npy(bytes));
    }
  });
}

void read_checkpoint(const Bytes& bytes) {
  try {
    read_every_tensor(bytes);
  } catch (const checkpoint::ContentError&) {  // NOLINT(bugprone-empty-catch): the generator may still be whole
  }
  std::visit([](const auto& generator) { check_description(generator); }, convert::open_model(bytes, kOrigin));
}

void read_model_json(const Bytes& bytes) {
  const weights::AnyModel model = weights::parse_model_json(bytes.view, kOrigin);
  check_description(model);
  std::visit([](const auto& kind) { weights::tensor_shapes(kind.architecture); }, model);
}

bool accepts(void (*read)(const Bytes&), std::string_view input) {
  try {
    read(test::in_memory(input));
    return true;
  } catch (const UserError& error) {
    const std::string_view message = error.what();
    const bool printable = std::ranges::none_of(message, [](unsigned char letter) { return letter < ' '; });
    if (!message.starts_with(kOrigin) || !printable) throw std::logic_error(concat("a bad message: ", message));
    return false;
  }
}

}  // namespace gan::fuzz
