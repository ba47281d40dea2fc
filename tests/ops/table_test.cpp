// The dispatcher as the table of decompositions.
#include "ops/detail/operator.h"
#include "tests/ops/support.h"

namespace gan::test {
namespace {

at::Tensor doubled(const at::Tensor& x) { return x.mul(2); }
at::Tensor tripled(const at::Tensor& x) { return x.mul(3); }

TEST(Table, HoldsADecompositionForEveryOperator) {
  std::vector<std::string> fused;
  std::vector<std::string> reference;
  for (const c10::OperatorName& op : c10::Dispatcher::singleton().getAllOpNames()) {
    if (op.getNamespace() == "gan") fused.push_back(op.name.substr(op.name.find("::")));
    if (op.getNamespace() == "gan_reference") reference.push_back(op.name.substr(op.name.find("::")));
  }
  EXPECT_THAT(fused, testing::IsSupersetOf({"::bias_act", "::upfirdn2d", "::filtered_lrelu", "::mm"}));
  EXPECT_THAT(reference, testing::UnorderedElementsAreArray(fused));
}

TEST(Table, RefusesANameTwice) {
  const ops::detail::Operator first("twice", "(Tensor x) -> Tensor", doubled);
  EXPECT_THAT([] { const ops::detail::Operator second("twice", "(Tensor x) -> Tensor", doubled); },
              Refuses("gan::twice", "multiple times"));
}

TEST(Table, AScopeSelectsTheDecomposition) {
  const ops::detail::Operator op("scoped", "(Tensor x) -> Tensor", doubled);
  torch::Library kernels(torch::Library::IMPL, "gan", c10::DispatchKey::CPU, __FILE__, __LINE__);
  kernels.impl("scoped", &tripled);
  const auto call = [&] { return op(at::empty({}).fill_(1)).item<float>(); };
  EXPECT_EQ(by_decomposition(call), 2);
  EXPECT_EQ(call(), 3);
}

TEST(Table, ADecompositionServesADeviceWithoutAKernel) {
  const ops::detail::Operator op("unported", "(Tensor x) -> Tensor", doubled);
  EXPECT_EQ(op(at::empty({}).fill_(1)).item<float>(), 2);
}

}  // namespace
}  // namespace gan::test
