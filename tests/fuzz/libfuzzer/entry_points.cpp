// What libFuzzer calls. GAN_FUZZ_TARGET names the target, whose seeds are written into the folder GAN_FUZZ_CORPUS.
#include <algorithm>
#include <stdexcept>

#include "base/files.h"
#include "base/log.h"
#include "base/system.h"
#include "tests/fuzz/targets.h"

extern "C" size_t LLVMFuzzerMutate(char* data, size_t size, size_t max_size);

namespace gan::fuzz {
namespace {

const Target& target() {
  static const auto* found = std::ranges::find(kTargets, environment("GAN_FUZZ_TARGET").value_or(""), &Target::name);
  if (found == kTargets.end()) throw std::invalid_argument("GAN_FUZZ_TARGET names no target of tests/fuzz/targets.h");
  return *found;
}

std::string mutate_blindly(std::string bytes) {
  constexpr size_t kRoom = 32;
  const size_t size = bytes.size();
  bytes.resize(size + kRoom);
  bytes.resize(LLVMFuzzerMutate(bytes.data(), size, bytes.size()));
  return bytes;
}

}  // namespace

extern "C" int LLVMFuzzerInitialize(int*, char***) {
  log::set_level(log::Level::kError);
  if (const auto corpus = environment("GAN_FUZZ_CORPUS")) {
    for (const auto& [name, bytes] : target().seeds()) write_file(std::filesystem::path(*corpus) / name, bytes);
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  accepts(target().read, {data, size});
  return 0;
}

extern "C" size_t LLVMFuzzerCustomMutator(char* data, size_t size, size_t max_size, unsigned seed) {
  if (seed % 3 == 0) return LLVMFuzzerMutate(data, size, max_size);
  Mutator mutator(seed, mutate_blindly);
  return (mutator.*target().mutate)({data, size}).copy(data, max_size);
}

}  // namespace gan::fuzz
