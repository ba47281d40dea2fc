// A damaged file that still opens must end in a picture, or in a seed that fails.
#include "tests/support/damage.h"

#include "tests/pipelines/generate/support.h"
#include "tests/weights_convert/checkpoints.h"

namespace gan::test {
namespace {

class DamagedGenerator : public testing::TestWithParam<const char*> {};

TEST_P(DamagedGenerator, RendersOrIsRefused) {
  const std::string bytes = read_bytes(sample(GetParam()));
  std::mt19937 random(2);
  for (int rendered = 0; rendered < damage_rounds(4);) {
    const auto attempt = [&] {
      const weights::GeneratorModel model =
          convert::open_model(in_memory(with_flipped_bytes(bytes, random)), "flipped");
      const auto [width, height, channels] = models::GeneratorInfo(model).picture;
      EXPECT_THAT(render(model, "1", options_on(c10::kCPU), {.label = generate::RandomClass()}).at(0).size(),
                  testing::AnyOf(0, width * height * channels));
    };
    if (!is_refused(attempt, "flipped: ")) ++rendered;
  }
}

INSTANTIATE_TEST_SUITE_P(, DamagedGenerator, testing::ValuesIn(kGeneratorSamples));

}  // namespace
}  // namespace gan::test
