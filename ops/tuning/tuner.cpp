#include "ops/tuning/tuner.h"

#include <algorithm>

#include "ops/tuning/stopwatch.h"

namespace gan::ops::tuning {

std::optional<double> Tuner::measure(c10::Device device, const std::function<void()>& work) {
  constexpr int kRuns = 5;
  if (!Stopwatch::can_time(device)) return std::nullopt;
  work();
  Stopwatch watch(device);
  for (int run = 0; run < kRuns; ++run) {
    work();
    watch.lap();
  }
  return std::ranges::min(watch.milliseconds());
}

Tuner::Tuner(std::shared_ptr<Store> store, Timer timer) : store_(std::move(store)), timer_(std::move(timer)) {}

void Tuner::set_store(std::shared_ptr<Store> store) {
  const std::scoped_lock lock(mutex_);
  store_ = std::move(store);
  chosen_.clear();
}

size_t Tuner::choose(c10::Device device, const std::string& key, const std::vector<Form>& forms, double margin) {
  if (forms.size() < 2) return 0;
  const std::scoped_lock lock(mutex_);
  std::string& chosen = chosen_[device.str() + " " + key];
  if (chosen.empty() && store_) chosen = store_->find(device, key).value_or("");
  if (const auto known = std::ranges::find(forms, chosen, &Form::name); known != forms.end()) {
    return known - forms.begin();
  }

  const std::optional<size_t> best = timer_ ? fastest(device, forms, margin) : std::nullopt;
  if (!best) return 0;
  chosen = forms[*best].name;
  if (store_) store_->keep(device, key, chosen);
  return *best;
}

std::optional<size_t> Tuner::fastest(c10::Device device, const std::vector<Form>& forms, double margin) const {
  std::vector<double> times;
  for (const Form& form : forms) {
    try {
      const std::optional<double> time = timer_(device, form.prepare());
      if (!time) return std::nullopt;
      times.push_back(*time);
    } catch (const c10::OutOfMemoryError&) {
      return std::nullopt;  // Memory may be free another time, so no choice is kept.
    }
  }
  const auto least = std::ranges::min_element(times);
  return times.front() > margin * *least ? least - times.begin() : 0;
}

Tuner& shared_tuner() {
  static Tuner tuner;
  return tuner;
}

}  // namespace gan::ops::tuning
