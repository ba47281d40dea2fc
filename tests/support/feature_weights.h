// The weights of the networks that compare pictures. Needs the libraries gan_hub and gan_test_recipes.
#pragma once

#include <algorithm>

#include "base/system.h"
#include "base/text.h"
#include "checkpoint/safetensors.h"
#include "hub/fixed_weights.h"
#include "tests/support/files.h"
#include "tests/support/recipe.h"

namespace gan::test {

/// A --weights-dir with the seeded weights that the references were made with. Each is written when it is first named.
inline std::filesystem::path recipe_weights(const std::vector<weights::FixedNetwork>& networks) {
  using enum weights::FixedNetwork;
  static const TempDir folder;
  static std::vector<weights::FixedNetwork> written;
  for (const weights::FixedNetwork network : networks) {
    if (std::ranges::count(written, network) > 0) continue;
    const char* const recipe = network == kInception    ? "metrics/inception"
                               : network == kLpipsHeads ? "projection/lpips_heads"
                                                        : "projection/vgg16";
    checkpoint::Arrays tensors = expand_recipe(source_path(concat("tests/data/", recipe, ".json")));
    if (network == kVgg16) tensors.merge(expand_recipe(source_path("tests/data/metrics/vgg16_classifier.json")));
    checkpoint::write_safetensors(folder / std::string(names_of(network).file), tensors);
    written.push_back(network);
    if (network == kVgg16) written.push_back(kVgg16Trunk);
  }
  return folder.path();
}

/// The folder in which scripts/test.sh has put the trained weights.
inline std::filesystem::path trained_weights() { return environment("GAN_TEST_WEIGHTS").value_or("no weights"); }

}  // namespace gan::test

#define GAN_SKIP_WITHOUT_TRAINED(network)                                                           \
  if (!gan::hub::find_in_folder(gan::weights::FixedNetwork::network, gan::test::trained_weights())) \
  GTEST_SKIP() << "no trained " << names_of(gan::weights::FixedNetwork::network).title << " in GAN_TEST_WEIGHTS"
