// Running out of memory, with an allocator on the CPU that refuses as the GPU's does.
#include <c10/core/CPUAllocator.h>

#include "tests/pipelines/generate/support.h"
#include "tests/support/captured_log.h"

namespace gan::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

/// While it lives, no tensor on the CPU may be larger than `limit`.
class MeanAllocator : public c10::Allocator {
 public:
  MeanAllocator() { c10::SetCPUAllocator(this, kPriority); }
  ~MeanAllocator() override { c10::SetCPUAllocator(usual_, kPriority); }
  MeanAllocator(const MeanAllocator&) = delete;
  MeanAllocator& operator=(const MeanAllocator&) = delete;

  c10::DataPtr allocate(size_t bytes) override {
    TORCH_CHECK_WITH(OutOfMemoryError, bytes <= limit, "out of memory");
    largest = std::max(largest.load(), bytes);
    return usual_->allocate(bytes);
  }
  c10::DeleterFnPtr raw_deleter() const override { return usual_->raw_deleter(); }
  void copy_data(void* to, const void* from, size_t count) const override { usual_->copy_data(to, from, count); }

  size_t limit = SIZE_MAX;
  std::atomic<size_t> largest = 0;

 private:
  static constexpr uint8_t kPriority = 1;
  c10::Allocator* usual_ = c10::GetCPUAllocator();
};

class Memory : public testing::Test {
 protected:
  Memory() {
    options.batch = 1;
    expected = render(model, "0-8", options);
    one_picture = allocator.largest;
    options.batch = 8;
  }

  weights::GeneratorModel model = hub::open_network(source_path("tests/data/checkpoints/sg3_t.pkl"));
  runtime::Options options = options_on(c10::kCPU);
  MeanAllocator allocator;
  std::vector<Bytes8> expected;
  size_t one_picture = 0;
};

TEST_F(Memory, TheBatchIsHalvedUntilItFitsAndNoPictureIsLost) {
  allocator.limit = 3 * one_picture;
  std::vector<Bytes8> pictures;
  EXPECT_THAT(captured_log([&] { pictures = render(model, "0-8", options); }),
              AllOf(HasSubstr("at batch 8. Going on with 4."), HasSubstr("at batch 4. Going on with 2."),
                    testing::Not(HasSubstr("with 1"))));
  ASSERT_EQ(pictures.size(), expected.size());
  for (size_t i = 0; i < expected.size(); ++i) EXPECT_LE(compare(pictures[i], expected[i]).worst, 1) << i;
}

TEST_F(Memory, AtBatchOneItSaysHowMuchIsNeeded) {
  allocator.limit = one_picture - 1;
  EXPECT_THAT([&] { render(model, "0-8", options); }, FailsWith("sg3_t.pkl", "at batch 1.", "need about", " MiB"));
}

}  // namespace
}  // namespace gan::test
