// The tuner, and the shape padding that it decides. A timer here reads what the work writes, so nothing is timed.
#include <ATen/ops/from_blob.h>

#include "ops/detail/separable_terms.h"
#include "ops/matmul.h"
#include "ops/tuning/conv_padding.h"
#include "ops/tuning/tuner.h"
#include "tests/ops/support.h"

namespace gan::test {
namespace {

using ops::tuning::Channels;
using ops::tuning::Tuner;

/// Gives one answer to every key.
struct FixedStore : ops::tuning::Store {
  explicit FixedStore(std::optional<std::string> form = std::nullopt) : answer(std::move(form)) {}
  std::optional<std::string> find(c10::Device, const std::string&) override {
    ++questions;
    return answer;
  }
  void keep(c10::Device, const std::string&, const std::string& form) override { answer = form; }

  std::optional<std::string> answer;
  int questions = 0;
};

class Choosing : public testing::Test {
 protected:
  size_t choose(Tuner& tuner, double first, double second) {
    const auto form = [&](const char* name, double time) {
      return ops::tuning::Form{name, [this, time] { return [this, time] { took = time; }; }};
    };
    return tuner.choose(at::kCPU, "key", {form("first", first), form("second", second)}, 1.1);
  }

  double took = 0;
  Tuner::Timer timer = [this](c10::Device, const std::function<void()>& work) {
    work();
    return took;
  };
};

TEST_F(Choosing, TheDefaultStaysWithinTheMargin) {
  Tuner near(nullptr, timer);
  EXPECT_EQ(choose(near, 1.09, 1), 0U);
  Tuner far(nullptr, timer);
  EXPECT_EQ(choose(far, 1.11, 1), 1U);
}

TEST_F(Choosing, AChoiceIsMadeOnceAndOutlivesItsTuner) {
  const auto store = std::make_shared<FixedStore>();
  Tuner first(store, timer);
  EXPECT_EQ(choose(first, 2, 1), 1U);
  EXPECT_EQ(choose(first, 1, 2), 1U);
  Tuner recalling(store, nullptr);
  EXPECT_EQ(choose(recalling, 1, 2), 1U);
}

TEST_F(Choosing, AStaleChoiceIsMeasuredAgain) {
  const auto store = std::make_shared<FixedStore>("a form of another version");
  Tuner recalling(store, nullptr);
  EXPECT_EQ(choose(recalling, 2, 1), 0U);
  Tuner measuring(store, timer);
  EXPECT_EQ(choose(measuring, 2, 1), 1U);
  EXPECT_EQ(store->answer, "second");
}

TEST_F(Choosing, RunningOutOfMemoryKeepsTheDefaultAndIsNotRemembered) {
  const auto store = std::make_shared<FixedStore>();
  Tuner tuner(store, [](c10::Device, const auto&) -> double { C10_THROW_ERROR(OutOfMemoryError, "full"); });
  EXPECT_EQ(choose(tuner, 2, 1), 0U);
  EXPECT_EQ(store->answer, std::nullopt);
}

class Padding : public OnDevice {
 protected:
  ~Padding() override { ops::tuning::shared_tuner().set_store(nullptr); }
};

TEST_P(Padding, EveryFormOfAProductGivesTheSameNumbers) {
  for (const char* form : {"plain", "padded", "whichever is faster"}) {
    for (const at::ScalarType type : {at::kHalf, at::kFloat}) {
      SCOPED_TRACE(c10::str(form, " in ", type));
      const auto store = std::make_shared<FixedStore>(form);
      ops::tuning::shared_tuner().set_store(store);
      Draw draw(8);
      const at::Tensor a = draw.normal({2, 51, 81}, device(), type);
      const at::Tensor b = draw.normal({2, 23, 81}, device(), type).mT();
      const auto expect_same = [&](const auto& call) {
        const at::Tensor y = call();
        EXPECT_TRUE(y.is_contiguous());
        EXPECT_LE(relative_error(y, by_decomposition(call)), tolerance_of(type));
      };
      expect_same([&] { return ops::mm(a[0], b[0]); });
      expect_same([&] { return ops::bmm(a, b); });
      for (const std::vector<int64_t>& shape : {std::vector<int64_t>{}, {23}, {51, 1}, {1, 23}, {51, 23}}) {
        const at::Tensor addend = draw.normal(shape, device(), type);
        expect_same([&] { return ops::addmm(addend, a[1], b[1], 0.5, 2); });
      }
      EXPECT_EQ(store->questions, 7);
      EXPECT_THAT(*store->answer, testing::AnyOf("plain", "padded"));
    }
  }
}

TEST_P(Padding, ShapesThatOnlyPaddingWouldMakeFitAreRefused) {
  ops::tuning::shared_tuner().set_store(std::make_shared<FixedStore>("padded"));
  Draw draw(9);
  const at::Tensor a = draw.normal({5, 7}, device());
  EXPECT_THROW(ops::mm(a, draw.normal({6, 3}, device())), c10::Error);
  EXPECT_THROW(ops::addmm(draw.normal({2}, device()), a, draw.normal({7, 3}, device())), c10::Error);
}

TEST_P(Padding, ConvolutionChannels) {
  const ops::tuning::ConvShape shape{.batch = 1, .size = 40, .kernel = 3, .padding = 2, .channels = {203, 81}};
  const auto options = at::TensorOptions(device()).dtype(at::kHalf);
  Tuner untuned(nullptr, nullptr);
  EXPECT_EQ(padded_channels(untuned, shape, options), (Channels{on_cpu() ? 208 : 224, 96}));
  Tuner recalling(std::make_shared<FixedStore>("256>128"), nullptr);
  EXPECT_EQ(padded_channels(recalling, shape, options), (on_cpu() ? Channels{208, 96} : Channels{256, 128}));
  Tuner measuring;
  const Channels measured = padded_channels(measuring, shape, options);
  EXPECT_THAT(measured.in, testing::AnyOf(208, 224, 256));
  EXPECT_THAT(measured.out, testing::AnyOf(88, 96, 128));
}
GAN_ON_EACH_DEVICE(Padding);

TEST(SeparableTerms, AreTheFewestThatKeepTheBound) {
  Draw draw(10);
  at::Tensor filter = draw.normal({12, 9}).zero_();
  for (const double size : {1.0, 1e-2, 1e-4}) filter.add_(draw.normal({12}).outer(draw.normal({9})), size);
  for (const auto& [tolerance, count] : {std::pair{1e-1, 1U}, {1e-3, 2U}, {1e-5, 3U}}) {
    auto terms = ops::detail::separable_terms({filter.const_data_ptr<float>(), 12, 9, false, true}, tolerance);
    EXPECT_EQ(terms.size(), count);
    const at::Tensor rest = filter.clone();
    for (auto& [y, x] : terms) rest.sub_(at::from_blob(y.data(), {12}).outer(at::from_blob(x.data(), {9})));
    EXPECT_LE(rest.norm().item<double>(), tolerance * filter.norm().item<double>());
  }
}

}  // namespace
}  // namespace gan::test
