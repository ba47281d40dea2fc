#include "ops/tuning/stopwatch.h"

#include <c10/core/impl/VirtualGuardImpl.h>

#ifdef GAN_WITH_CUDA
#include <c10/cuda/CUDAGraphsC10Utils.h>
#include <c10/cuda/CUDAGuard.h>
#endif

namespace gan::ops::tuning {

Stopwatch::Stopwatch(c10::Device device) : device_(device) { lap(); }

bool Stopwatch::can_time(c10::Device device) {
#ifdef GAN_WITH_CUDA
  if (device.is_cuda()) {
    const c10::cuda::CUDAGuard guard(device);
    return c10::cuda::currentStreamCaptureStatusMayInitCtx() == c10::cuda::CaptureStatus::None;
  }
#endif
  return device.is_cpu();
}

void Stopwatch::lap() {
  if (device_.is_cpu()) {
    times_.push_back(std::chrono::steady_clock::now());
  } else {
    events_.emplace_back(device_.type(), c10::EventFlag::BACKEND_DEFAULT)
        .record(c10::impl::VirtualGuardImpl(device_.type()).getStream(device_));
  }
}

std::vector<double> Stopwatch::milliseconds() const {
  std::vector<double> laps;
  for (size_t i = 1; i < times_.size(); ++i) {
    laps.push_back(std::chrono::duration<double, std::milli>(times_[i] - times_[i - 1]).count());
  }
  if (!events_.empty()) events_.back().synchronize();
  for (size_t i = 1; i < events_.size(); ++i) laps.push_back(events_[i - 1].elapsedTime(events_[i]));
  return laps;
}

}  // namespace gan::ops::tuning
