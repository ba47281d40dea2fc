#include "pipelines/check/check.h"

#include <ATen/CPUGeneratorImpl.h>
#include <ATen/ops/randn.h>
#include <c10/core/DeviceGuard.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "ops/reference.h"
#include "pipelines/check/cases.h"
#include "runtime/target.h"

namespace gan::check {
namespace {

double tolerance_of(Case::Result result, at::ScalarType type) {
  const double rounding = type == at::kFloat ? 1e-4 : type == at::kHalf ? 5e-3 : 3e-2;
  switch (result) {
    case Case::Result::kApproximation:
      return type == at::kHalf ? 2e-2 : rounding;
    case Case::Result::kGradient:
      return type == at::kFloat ? 5e-3 : 4e-2;
    case Case::Result::kBytes:
      return 1.5 / 255;
    default:
      return rounding;
  }
}

double difference_of(const at::Tensor& actual, const at::Tensor& expected, Case::Result result) {
  TORCH_CHECK(actual.sizes() == expected.sizes(), "the result has shape ", actual.sizes(), ", not ", expected.sizes());
  const auto size = [&](const at::Tensor& values) {
    return (result == Case::Result::kGradient ? values.norm() : values.abs().max()).item<double>();
  };
  const at::Tensor wanted = expected.to(at::kFloat);
  return size(actual.to(at::kFloat).sub(wanted)) / size(wanted);
}

}  // namespace

Draw::Draw(at::TensorOptions maps, at::ScalarType precision, at::MemoryFormat layout)
    : maps_(maps), precision_(precision), layout_(layout), generator_(at::detail::createCPUGenerator(0)) {}

at::Tensor Draw::floats(at::IntArrayRef shape) { return at::randn(shape, generator_).to(maps_.device()); }

at::Tensor Draw::map(at::IntArrayRef shape, double deviation) {
  const at::Tensor values = floats(shape).mul(deviation).to(precision_).to(maps_);
  return shape.size() == 4 ? values.contiguous(layout_) : values;
}

Comparison compare(const Case& one, at::Device device, at::ScalarType type, at::MemoryFormat layout) {
  Comparison comparison{one.op, one.call, std::string(c10::getDtypeNames(type).first),
                        layout == at::MemoryFormat::ChannelsLast ? "channels-last" : "contiguous"};
  comparison.tolerance = tolerance_of(one.result, type);
  const auto results = [&](bool reference) {
    const ops::ReferenceScope scope(reference);
    Draw draw(at::TensorOptions(device).dtype(reference ? at::kFloat : type), type, layout);
    return one.run(draw);
  };
  try {
    const std::vector<at::Tensor> actual = results(false), expected = results(true);
    for (size_t i = 0; i < expected.size() && !std::isnan(comparison.difference); ++i) {
      comparison.difference = std::max(difference_of(actual.at(i), expected[i], one.result), comparison.difference);
    }
  } catch (const c10::Error& error) {
    comparison.error = split(error.what_without_backtrace(), '\n').front();
  }
  return comparison;
}

Report check_kernels(const runtime::Options& options) {
  const runtime::Target target = runtime::choose_target(options);
  const c10::DeviceGuard guard(target.device);
  const std::vector types =
      target.device.is_cpu() ? std::vector{at::kFloat} : std::vector{at::kHalf, at::kBFloat16, at::kFloat};
  Report report{concat(target.device), target.device_name, {}};
  for (const Case& one : all_cases()) {
    for (const at::ScalarType type : types) {
      if (type == at::kBFloat16 && !one.in_bfloat16) continue;
      for (const at::MemoryFormat layout : {at::MemoryFormat::ChannelsLast, at::MemoryFormat::Contiguous}) {
        report.comparisons.push_back(compare(one, target.device, type, layout));
      }
    }
  }
  return report;
}

}  // namespace gan::check
