// The fuzz targets, apart from libFuzzer, so that any compiler builds and tests them.
#pragma once

#include <array>
#include <string_view>

#include "tests/fuzz/harnesses.h"
#include "tests/fuzz/latent_seeds.h"
#include "tests/fuzz/mutator.h"
#include "tests/fuzz/pictures.h"
#include "tests/fuzz/seeds.h"

namespace gan::fuzz {

struct Target {
  std::string_view name;
  void (*read)(const Bytes&);
  Seeds (*seeds)();
  std::string (Mutator::*mutate)(std::string);
};

inline constexpr auto kTargets = std::to_array<Target>({
    {"npy", read_numpy, numpy_seeds, &Mutator::numpy},
    {"latents", read_latents, latent_seeds, &Mutator::latents},
    {"safetensors", read_checkpoint, safetensors_seeds, &Mutator::safetensors},
    {"torch", read_checkpoint, torch_seeds, &Mutator::torch},
    {"pickle", read_checkpoint, pickle_seeds, &Mutator::pickle},
    {"model_json", read_model_json, model_json_seeds, &Mutator::json},
    {"picture", read_picture, picture_seeds, &Mutator::picture},
});

}  // namespace gan::fuzz
