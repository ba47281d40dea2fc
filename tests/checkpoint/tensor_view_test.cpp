#include "checkpoint/tensor_view.h"

#include <cmath>

#include "checkpoint/content_error.h"
#include "tests/checkpoint/pickles.h"
#include "tests/checkpoint/samples.h"

namespace gan::checkpoint {
namespace {

using test::FailsWith;
using test::in_memory;
using test::py::raw;
using testing::ElementsAre;

Array read(const Bytes& storage, ElementType type, const Layout& layout) {
  return to_arrays({{"", TensorView(storage, type, layout)}}).at("");
}

Bytes six_floats() { return in_memory(raw<float>({0, 1, 2, 3, 4, 5})); }

TEST(TensorView, CopiesAlignedRowMajorFloats) {
  const Bytes storage = six_floats();
  const Array array = read(storage, ElementType::kF32, {{2, 1, 2}, {2, 99, 1}, 1});
  EXPECT_FALSE(test::lies_in(array, storage));
  EXPECT_THAT(test::values(array), ElementsAre(1, 2, 3, 4));
}

TEST(TensorView, CopiesMisalignedFloats) {
  Bytes storage = in_memory("x" + raw<float>({7, 8}));
  storage.view.remove_prefix(1);
  const Array array = read(storage, ElementType::kF32, Layout::row_major({2}));
  EXPECT_FALSE(test::lies_in(array, storage));
  EXPECT_THAT(test::values(array), ElementsAre(7, 8));
}

TEST(TensorView, GathersColumns) {
  EXPECT_THAT(test::values(read(six_floats(), ElementType::kF32, Layout::column_major({2, 3}))),
              ElementsAre(0, 2, 4, 1, 3, 5));
}

TEST(TensorView, GathersMoreThanAHugePage) {
  const std::vector<float> values = test::values(read(six_floats(), ElementType::kF32, {{1 << 20}, {0}, 5}));
  EXPECT_EQ(std::ranges::count(values, 5), 1 << 20);
}

TEST(TensorView, WidensEveryHalfExactly) {
  std::vector<uint16_t> halves(65536);
  std::iota(halves.begin(), halves.end(), 0);
  const std::vector<float> wide = test::values(read(in_memory(raw(halves)), ElementType::kF16, {{65536}, {1}}));
  for (const int bits : halves) {
    const int exponent = bits >> 10 & 31;
    const int fraction = bits & 1023;
    const double finite = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
    if (exponent == 31 && fraction != 0) {
      ASSERT_TRUE(std::isnan(wide[bits])) << bits;
    } else {
      ASSERT_EQ(std::abs(wide[bits]), exponent == 31 ? INFINITY : finite) << bits;
      ASSERT_EQ(std::signbit(wide[bits]), bits >= 0x8000) << bits;
    }
  }
}

TEST(TensorView, KeepsTheSignOfSmallIntegers) {
  EXPECT_THAT(test::values(read(in_memory("\xFE"), ElementType::kI8, {})), ElementsAre(-2));
  EXPECT_THAT(test::values(read(in_memory("\xFE\xFF"), ElementType::kI16, {})), ElementsAre(-2));
}

TEST(TensorView, RefusesALayoutThatLeavesItsStorage) {
  const auto viewing = [](const Layout& layout) { return [=] { read(six_floats(), ElementType::kF32, layout); }; };
  EXPECT_THAT(viewing({{2, 3}, {3, 1}, 1}), FailsWith("damaged", "[2, 3] reaches past the 6 elements"));
  EXPECT_THAT(viewing({{2}, {}}), FailsWith("one stride for each axis"));
  EXPECT_THAT(viewing(Layout::row_major(std::vector<int64_t>(17, 1))), FailsWith("more than 16 axes"));
  for (const Layout& layout : {Layout{{-1}, {1}}, Layout{{2}, {-1}, 3}, Layout{{}, {}, -1}, Layout{{3}, {INT64_MAX}},
                               Layout{{INT64_MAX, 2}, {0, 0}}}) {
    EXPECT_THAT(viewing(layout), FailsWith("negative or impossibly large"));
  }
}

TEST(Excerpt, IsShortAndPrintable) {
  EXPECT_EQ(excerpt("a\x1B[2J\xFF\n"),
            "'a?[2J?"
            "?'");
  EXPECT_EQ(excerpt(std::string(500, 'x')), "'" + std::string(80, 'x') + "...'");
}

}  // namespace
}  // namespace gan::checkpoint
