#pragma once

#include <nlohmann/json_fwd.hpp>

#include <cstdint>
#include <functional>
#include <random>
#include <string>
#include <utility>

namespace gan::fuzz {

/// Changes what a file says, and mends its lengths, offsets and checksums: a blind change seldom gets past those.
/// Input that is too broken for that is changed blindly.
class Mutator {
 public:
  using Blind = std::function<std::string(std::string)>;

  Mutator(uint32_t seed, Blind blind) : random_(seed), blind_(std::move(blind)) {}

  std::string json(std::string file);
  std::string latents(std::string file);
  std::string numpy(std::string file);
  std::string pickle(std::string file);
  std::string picture(std::string file);
  std::string safetensors(std::string file);
  std::string torch(std::string file);

 private:
  size_t below(size_t count) { return random_() % count; }
  const auto& one_of(const auto& choices) { return choices[below(choices.size())]; }
  int64_t integer();
  double real();

  void change(nlohmann::json& node);
  std::string npy(std::string file);
  std::string npy_or_its_pickle(std::string file);
  /// Changes one member whose name ends in `extension`.
  std::string zip(std::string file, std::string_view extension, std::string (Mutator::*mutate)(std::string));

  std::minstd_rand random_;
  Blind blind_;
};

}  // namespace gan::fuzz
