// What StyleGAN2 has of its own: noise, any shape, and no clamp to keep float16 in range.
#include <ATen/ops/arange.h>

#include "hub/network.h"
#include "ops/seeded_noise.h"
#include "tests/pipelines/generate/support.h"
#include "tests/support/captured_log.h"

namespace gan::test {
namespace {

using models::NoiseMode;
using runtime::Precision;
using testing::HasSubstr;

class StyleGan2 : public OnDevice {
 protected:
  static weights::StyleGan2Model open_sample(const std::string& name) {
    return std::get<weights::StyleGan2Model>(hub::open_network(source_path("tests/data/checkpoints/" + name)));
  }

  void scale(const std::string& name, double factor) {
    edit(model_.tensors.at("synthesis." + name), [&](int64_t, double value) { return value * factor; });
  }

  Bytes8 picture(Precision precision = Precision::kFp32, const generate::PictureSettings& settings = {}) const {
    return render(model_, "1", options_on(device(), precision), settings).at(0);
  }

  weights::StyleGan2Model model_ = open_sample("sg2_rosinality.pt");
};

TEST_P(StyleGan2, RandomNoiseFollowsFromTheSeed) {
  runtime::Options options = options_on(device());
  options.batch = 2;
  const generate::PictureSettings random{.noise_mode = NoiseMode::kRandom};
  const Bytes8 alone = picture(Precision::kFp32, random);
  EXPECT_LE(compare(render(model_, on_cpu() ? "5-7,1" : "2-80,1", options, random).back(), alone).worst, 1);
  EXPECT_LE(compare(render(model_, "1", options_on(at::kCPU), random).back(), alone).worst, 1);
  EXPECT_GT(compare(picture(), alone).worst, 3);
  EXPECT_GT(compare(picture(Precision::kFp32, {.noise_mode = NoiseMode::kNone}), alone).worst, 3);
}

TEST_P(StyleGan2, SeededNoiseIsStandardNormalAndUnrelated) {
  const at::Tensor seeds = at::arange(2, at::TensorOptions(device()).dtype(at::kLong));
  const at::Tensor noise = ops::seeded_noise(seeds, 3, 300, 400).flatten(1);
  const auto mean = [](const at::Tensor& x) { return x.mean().item<double>(); };
  EXPECT_NEAR(mean(noise), 0, 0.01);
  EXPECT_NEAR(mean(noise.square()), 1, 0.01);
  EXPECT_NEAR(mean(noise.pow(4)), 3, 0.1);
  EXPECT_NEAR(mean(noise[0].mul(noise[1])), 0, 0.01);
  EXPECT_NEAR(mean(noise.mul(noise.roll(1, 1))), 0, 0.01);
  EXPECT_NEAR(mean(noise.mul(ops::seeded_noise(seeds, 4, 300, 400).flatten(1))), 0, 0.01);
}

// Widening the constant leaves the left of the picture as it was, as far as the new columns do not reach.
TEST_P(StyleGan2, AConstantThatIsNotSquareGivesSuchAPicture) {
  const auto with_columns = [&](int64_t columns) {
    weights::StyleGan2Model model = model_;
    for (auto& [name, array] : model.tensors) {
      if (!name.ends_with("const")) continue;
      const int64_t before = array.shape.back();
      const int64_t after = before / 4 * columns;
      std::vector<float> values(array.size() / before * after);
      for (int64_t i = 0; i < std::ssize(values); ++i)
        values[i] = array.data.get()[i / after * before + i % after % before];
      array.shape.back() = after;
      array = checkpoint::make_array(array.shape, values);
    }
    model.architecture.const_width = columns;
    return render(model, "1", options_on(device())).at(0);
  };
  const int64_t side = model_.architecture.height();
  const auto left_of = [&](const Bytes8& pixels) {
    Bytes8 part;
    for (int64_t y = 0; y < side; ++y)
      part.insert(part.end(), &pixels[y * pixels.size() / side], &pixels[y * pixels.size() / side + 3 * side]);
    return part;
  };
  const Bytes8 wide = with_columns(9);
  EXPECT_EQ(wide.size(), 3 * side * side / 4 * 9);
  EXPECT_LE(compare(left_of(wide), left_of(with_columns(13))).worst, 1);
}

TEST_P(StyleGan2, AnOverflowGivesTheFloat32Picture) {
  for (const char* name : {"b4.const", "b4.conv1.bias", "b4.conv1.noise_strength"}) scale(name, 1e6);
  for (const auto& [name, array] : model_.tensors) {
    if (name.ends_with("torgb.weight")) scale(name.substr(name.find('.') + 1), 1e-6);
  }
  const Bytes8 exact = picture();
  ASSERT_GT(std::ranges::max(exact) - std::ranges::min(exact), 100) << "the picture is blank, so it shows nothing";
  Bytes8 fast;
  const std::string log = captured_log([&] { fast = picture(Precision::kAuto); });
  expect_accurate(fast, exact, Precision::kFp32);
  EXPECT_EQ(testing::Matches(HasSubstr("beyond the range of fp16"))(log), !on_cpu());
}

TEST_P(StyleGan2, HugeStylesAndDeadFiltersNeedNoFallback) {
  for (const char* name : {"b8.conv1.affine.weight", "b8.conv1.affine.bias"}) scale(name, 1e7);
  checkpoint::Array& weight = model_.tensors.at("synthesis.b8.conv1.weight");
  edit(weight, [filter = weight.size() / weight.shape[0]](int64_t i, double value) { return i < filter ? 0 : value; });
  Bytes8 fast;
  EXPECT_THAT(captured_log([&] { fast = picture(Precision::kAuto); }), testing::Not(HasSubstr("beyond the range")));
  expect_accurate(fast, picture(), Precision::kAuto);
}

// Demodulation cancels a filter's scale until its square comes near the epsilon.
TEST_P(StyleGan2, TheEpsilonDampsTinyFilters) {
  const Bytes8 before = picture();
  scale("b8.conv1.weight", 1e-5);
  EXPECT_GT(compare(picture(), before).worst, 10);
  model_.architecture.blocks[1].conv1.epsilon *= 1e-10;
  EXPECT_LE(compare(picture(), before).worst, 1);
}

TEST_P(StyleGan2, ANaNWeightGivesNoPicture) {
  scale("b8.conv0.bias", NAN);
  EXPECT_THAT(picture(Precision::kAuto), testing::IsEmpty());
}

TEST_P(StyleGan2, AFlagWithNoEffectIsNoted) {
  Bytes8 moved;
  EXPECT_THAT(captured_log([&] { moved = picture(Precision::kFp32, {.rotate = 30}); }),
              HasSubstr("--rotate have no effect"));
  EXPECT_EQ(moved, picture());
  model_ = open_sample("sg2_orig.pkl");
  EXPECT_THAT(captured_log([&] { picture(Precision::kFp32, {.noise_mode = NoiseMode::kRandom}); }),
              HasSubstr("--noise-mode has no effect"));
}
GAN_ON_EACH_DEVICE(StyleGan2);

}  // namespace
}  // namespace gan::test
