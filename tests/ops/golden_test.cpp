// The values and the first and second gradients that NVlabs/stylegan3's reference operators give, in float64.
#include <ATen/ops/tensor.h>

#include <nlohmann/json.hpp>

#include "base/mapped_file.h"
#include "checkpoint/safetensors.h"
#include "ops/bias_act.h"
#include "ops/filtered_lrelu.h"
#include "ops/upfirdn2d.h"
#include "tests/ops/derivatives.h"
#include "tests/support/files.h"

namespace gan::test {
namespace {

using nlohmann::json;

class Golden : public OnDevice {
 protected:
  std::optional<at::Tensor> stored(const json& call, const std::string& name, at::ScalarType type) const {
    const auto found = golden_.tensors.find(call["id"].get<std::string>() + "." + name);
    if (found == golden_.tensors.end()) return std::nullopt;
    return at::tensor(found->second.to_doubles()).view(found->second.shape()).to(device(), type);
  }

  at::Tensor run(const json& call, const at::Tensor& x, const std::optional<at::Tensor>& b) const {
    const auto number = [&](const char* key) {
      return call.contains(key) ? std::optional(call[key].get<double>()) : std::nullopt;
    };
    const auto factors = [&](const char* key) {
      const json value = call.value(key, json(1));
      return (value.is_array() ? value : json{value, value}).get<std::array<int64_t, 2>>();
    };
    const auto padding = call.value("padding", std::array<int64_t, 4>{});
    const bool flip = call.value("flip_filter", false);
    if (call["op"] == "bias_act") {
      return ops::bias_act(x, b, {call["dim"], call["act"], number("alpha"), number("gain"), number("clamp")});
    }
    if (call["op"] == "upfirdn2d") {
      return ops::upfirdn2d(x, stored(call, "f", at::kFloat),
                            {factors("up"), factors("down"), padding, flip, call.value("gain", 1.0)});
    }
    return ops::filtered_lrelu(
        x,
        {stored(call, "fu", at::kFloat), stored(call, "fd", at::kFloat), b, call.value("up", 1), call.value("down", 1),
         padding, call.value("gain", std::numbers::sqrt2), call.value("slope", 0.2), number("clamp"), flip});
  }

  void expect_all_match(at::ScalarType type, double tolerance) const {
    const json calls = json::parse(read_bytes(source_path("tests/data/ops/cases.json")));
    ASSERT_EQ(calls.size(), 30U);
    for (const json& call : calls) {
      const auto expect = [&](const char* name, const at::Tensor& actual) {
        EXPECT_LT(relative_error(actual, *stored(call, name, at::kDouble)), tolerance) << name << " of " << call.dump();
      };
      const at::Tensor x = stored(call, "x", type)->requires_grad_();
      const at::Tensor dy = stored(call, "dy", type)->requires_grad_();
      const std::optional<at::Tensor> b = stored(call, "b", type);
      if (b) b->requires_grad_();
      const at::Tensor y = run(call, x, b);
      const std::vector<at::Tensor> first = gradients({y}, {dy}, {x, b.value_or(x)});
      const std::vector<at::Tensor> second = gradients({first[0]}, {*stored(call, "v", type)}, {dy, x});
      expect("y", y);
      expect("dx", first[0]);
      if (b) expect("db", first[1]);
      expect("d_dy", second[0]);
      expect("d_x", second[1]);
    }
  }

 private:
  checkpoint::Safetensors golden_ =
      checkpoint::parse_safetensors(map_file(source_path("tests/data/ops/golden.safetensors")));
};

TEST_P(Golden, KernelsMatchInFloat64) { expect_all_match(at::kDouble, 1e-6); }
TEST_P(Golden, KernelsMatchInFloat32) { expect_all_match(at::kFloat, 1e-5); }
TEST_P(Golden, DecompositionsMatch) {
  by_decomposition([&] { expect_all_match(at::kDouble, 1e-6); });
}
GAN_ON_EACH_DEVICE(Golden);

}  // namespace
}  // namespace gan::test
