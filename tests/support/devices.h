#pragma once

#include <c10/core/Device.h>
#include <c10/core/impl/VirtualGuardImpl.h>
#include <gtest/gtest.h>

namespace gan::test {

inline bool has_gpu() {
  return c10::impl::hasDeviceGuardImpl(c10::kCUDA) && c10::impl::VirtualGuardImpl(c10::kCUDA).deviceCount() > 0;
}

/// Its tests run once on the CPU and once on the GPU. Instantiate it with GAN_ON_EACH_DEVICE.
class OnDevice : public testing::TestWithParam<c10::DeviceType> {
 protected:
  void SetUp() override {
    if (!on_cpu() && !has_gpu()) GTEST_SKIP() << "no GPU";
  }
  static bool on_cpu() { return GetParam() == c10::kCPU; }
  static c10::Device device() { return on_cpu() ? c10::Device(c10::kCPU) : c10::Device(c10::kCUDA, 0); }
};

class OnGpu : public testing::Test {
 protected:
  void SetUp() override {
    if (!has_gpu()) GTEST_SKIP() << "no GPU";
  }
  static c10::Device device() { return {c10::kCUDA, 0}; }
};

}  // namespace gan::test

#define GAN_ON_EACH_DEVICE(Suite)                                           \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::Values(c10::kCPU, c10::kCUDA), \
                           [](const auto& instance) { return c10::DeviceTypeName(instance.param, true); })
