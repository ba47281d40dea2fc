// Damaged copies of real files must end in a model or a UserError.
#include "tests/support/damage.h"
#include "pipelines/convert/convert_model.h"
#include "tests/weights_convert/checkpoints.h"

namespace gan::convert {
namespace {

using test::is_refused;
using test::with_flipped_bytes;

int rounds() { return test::damage_rounds(100); }

class DamagedSample : public testing::TestWithParam<const char*> {
 protected:
  std::string bytes_ = test::read_bytes(test::sample(GetParam()));
  std::mt19937 random_{1};
};

TEST_P(DamagedSample, SaysThatItIsCutShort) {
  constexpr size_t kSignature = 16;
  for (int round = 0; round < rounds(); ++round) {
    const size_t size = round == 0 ? bytes_.size() - 1 : kSignature + random_() % (bytes_.size() - kSignature);
    const Bytes cut = test::in_memory(bytes_.substr(0, size));
    ASSERT_THAT([&] { open_model(cut, "cut"); }, test::FailsWith("cut: the file is cut short")) << size;
  }
}

TEST_P(DamagedSample, OpensOrIsRefusedWithFlippedBytes) {
  int refused = 0;
  for (int round = 0; round < rounds(); ++round) {
    const Bytes flipped = test::in_memory(with_flipped_bytes(bytes_, random_));
    if (is_refused([&] { open_model(flipped, "flipped"); }, "flipped: ")) ++refused;
  }
  EXPECT_GT(refused, 0);
}

INSTANTIATE_TEST_SUITE_P(Generators, DamagedSample, testing::ValuesIn(test::kGeneratorSamples));
INSTANTIATE_TEST_SUITE_P(Containers, DamagedSample,
                         testing::Values("views_legacy.pth", "views_zip.pth", "views_zip64.pth"));

class DamagedFolder : public testing::TestWithParam<const char*> {};

TEST_P(DamagedFolder, OpensOrIsRefusedWithFlippedBytes) {
  const test::TempDir folder;
  std::mt19937 random(1);
  for (const char* name : {"model.json", "model.safetensors"}) {
    convert_model(test::sample(GetParam()), {folder.path()});
    const std::string bytes = test::read_bytes(folder / name);
    int refused = 0;
    for (int round = 0; round < rounds(); ++round) {
      test::write_bytes(folder / name, with_flipped_bytes(bytes, random));
      if (is_refused([&] { open_model(folder.path()); }, folder.path())) ++refused;
    }
    EXPECT_GT(refused, 0) << name;
  }
}

INSTANTIATE_TEST_SUITE_P(Families, DamagedFolder, testing::Values("sg3_r_half.safetensors", "sg2_tf_ada_cond.pkl"));

}  // namespace
}  // namespace gan::convert
