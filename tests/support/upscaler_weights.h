// Needs the libraries gan_checkpoint and gan_test_recipes.
#pragma once

#include "checkpoint/safetensors.h"
#include "tests/support/files.h"
#include "tests/support/recipe.h"

namespace gan::test {

/// Puts the seeded weights of the references' upscalers in `folder`, under the official names.
inline void write_upscalers(const std::filesystem::path& folder) {
  for (const auto& [recipe, name] : {std::pair("animevideov3", "realesr-animevideov3"),
                                     {"general_x4v3", "realesr-general-x4v3"},
                                     {"x4plus_anime_6B", "RealESRGAN_x4plus_anime_6B"}}) {
    checkpoint::write_safetensors(folder / (std::string(name) + ".safetensors"),
                                  expand_recipe(source_path("tests/data/upscalers/" + std::string(recipe) + ".json")));
  }
}

}  // namespace gan::test
