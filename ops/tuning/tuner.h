// Picks among equivalent forms of a computation by timing them.
#pragma once

#include <c10/core/Device.h>

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

namespace gan::ops::tuning {

/// Keeps a tuner's choices beyond the process. It may forget, and what it returns need not be a form that still exists.
class Store {
 public:
  virtual ~Store() = default;
  virtual std::optional<std::string> find(c10::Device device, const std::string& key) = 0;
  virtual void keep(c10::Device device, const std::string& key, const std::string& form) = 0;
};

struct Form {
  std::string name;
  /// Sets up what is not to be timed, and returns the work that is.
  std::function<std::function<void()>()> prepare;
};

/// Times the forms of a computation once for each key, and remembers the fastest. It is thread-safe.
class Tuner {
 public:
  /// The time of some work on a device, in any unit, or nullopt if it cannot be timed now.
  using Timer = std::function<std::optional<double>(c10::Device, const std::function<void()>&)>;

  /// The default timer: the shortest of a few runs after a warm-up, in milliseconds, on the current stream. Returns
  /// nullopt while a CUDA graph is being captured.
  static std::optional<double> measure(c10::Device device, const std::function<void()>& work);

  /// With no timer, the tuner only recalls earlier choices.
  explicit Tuner(std::shared_ptr<Store> store = nullptr, Timer timer = measure);

  void set_store(std::shared_ptr<Store> store);

  /// The index of the form to use. `key` says all that the times depend on, apart from the device. The first form is
  /// the default, and stays unless it takes more than `margin` times as long as another.
  size_t choose(c10::Device device, const std::string& key, const std::vector<Form>& forms, double margin);

 private:
  std::optional<size_t> fastest(c10::Device device, const std::vector<Form>& forms, double margin) const;

  std::mutex mutex_;
  std::shared_ptr<Store> store_;
  Timer timer_;
  std::map<std::string, std::string> chosen_;
};

/// The tuner that ops::mm, addmm and bmm ask. Until it is given a store, its choices last as long as the process.
Tuner& shared_tuner();

}  // namespace gan::ops::tuning
