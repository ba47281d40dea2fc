#include <cmath>

#include "tests/weights/tiny_model.h"
#include "weights/sha256.h"

namespace gan::weights {
namespace {

using test::FailsWith;
using testing::ElementsAre;

std::array<int64_t, 4> padding_of(int64_t in_size, int64_t out_size, int64_t up) {
  StyleGan3Layer layer{"", 1, 1, in_size, out_size, 3, up, 2, 6 * up, 12, false, {}, std::nullopt};
  return centred_padding(layer);
}

TEST(CentredPadding, MatchesStyleGan3TAt1024) {
  EXPECT_THAT(padding_of(36, 36, 2), ElementsAre(9, 8, 9, 8));
  EXPECT_THAT(padding_of(36, 52, 4), ElementsAre(-6, -9, -6, -9));
  EXPECT_THAT(padding_of(1044, 1024, 2), ElementsAre(-11, -12, -11, -12));
}

TEST(StyleGan3Model, CountsAndNamesItself) {
  StyleGan3Model model = test::tiny_model();
  model.tensors = {{"a", test::filled({2, 3}, 0)}, {"b", test::filled({}, 0)}};
  EXPECT_EQ(parameter_count(model), 7);
  EXPECT_EQ(family_name(model), "StyleGAN3-R");
  model.architecture.layers[0].radial = false;
  EXPECT_EQ(family_name(model), "StyleGAN3-T");
}

/// Checks the tiny model with one tensor set, or removed.
auto checking(const std::string& name, const std::optional<checkpoint::Array>& tensor) {
  StyleGan3Model model = test::tiny_model();
  model.tensors.erase(name);
  if (tensor) model.tensors[name] = *tensor;
  return [=] { check_tensors(model.architecture, model.tensors, "Mend it."); };
}

TEST(CheckTensors, WantsExactlyThoseOfTheArchitecture) {
  EXPECT_NO_THROW(checking("mapping.w_avg", std::nullopt)());
  EXPECT_THAT(checking("mapping.fc0.bias", std::nullopt), FailsWith("'mapping.fc0.bias' is missing. Mend it."));
  EXPECT_THAT(checking("extra", test::filled({1}, 0)), FailsWith("'extra' is no part of", "Mend it."));
  EXPECT_THAT(checking("synthesis.L0_16_6.down_filter", test::filled({12}, 0)),
              FailsWith("down_filter' has shape [12], but the architecture needs [12, 12]. Mend it."));
}

TEST(CheckTensors, FindsABadValueAnywhere) {
  for (const float bad : {NAN, -NAN, INFINITY, -INFINITY}) {
    for (size_t position = 0; position < 25; ++position) {
      std::vector<float> values(25, -std::numeric_limits<float>::max());
      const auto checking_values = [&] {
        return checking("synthesis.input.weight", checkpoint::make_array({5, 5}, values));
      };
      ASSERT_NO_THROW(checking_values()());
      values[position] = bad;
      ASSERT_THAT(checking_values(), FailsWith("'synthesis.input.weight' holds NaN or infinity", "snapshot"));
    }
  }
  EXPECT_THAT(checking("synthesis.L1_16_3.magnitude_ema", test::filled({}, 0)),
              FailsWith("is 0, but must be positive"));
}

TEST(Sha256, MatchesThePublishedVectorForAMillionLetters) {
  const test::TempDir folder;
  test::write_bytes(folder / "a", std::string(1'000'000, 'a'));
  EXPECT_EQ(sha256_of_file(folder / "a"), "cdc76e5c9914fb9281a1c7e284d73e67f1809a48a497200e046d39ccc7112cd0");
  EXPECT_THAT([&] { sha256_of_file(folder / "absent"); }, FailsWith("absent", "cannot read"));
}

}  // namespace
}  // namespace gan::weights
