#include "base/interrupt.h"

#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstdint>
#include <ctime>

#include "base/error.h"

namespace gan {
namespace {

std::atomic<int> caught = 0;
std::atomic<int64_t> caught_at = 0;
std::array<std::atomic<int>, 16> groups_to_kill{};  ///< 0 marks a free place

int64_t milliseconds_now() {
  timespec now{};
  ::clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000 + now.tv_nsec / 1'000'000;
}

void kill_groups() {
  for (const std::atomic<int>& place : groups_to_kill) {
    if (const int group = place; group != 0) ::kill(-group, SIGKILL);
  }
}

void replace_group(int from, int to) {
  for (std::atomic<int>& place : groups_to_kill) {
    if (int expected = from; place.compare_exchange_strong(expected, to)) return;
  }
}

void end_by(int number) {
  std::signal(number, SIG_DFL);
  std::raise(number);
}

void on_signal(int number) {
  // A wrapper such as `timeout` passes one signal on twice.
  constexpr int64_t kMillisecondsOfOnePress = 200;
  constexpr unsigned kSecondsToFinish = 30;  // a write may be stuck in a pipe that nobody reads
  int64_t first_at = 0;
  if (caught_at.compare_exchange_strong(first_at, milliseconds_now())) {
    caught = number;
    kill_groups();
    std::signal(SIGALRM, [](int) { end_by(caught); });
    ::alarm(kSecondsToFinish);
  } else if ((number == SIGINT || number == SIGTERM) && milliseconds_now() - first_at > kMillisecondsOfOnePress) {
    end_by(number);
  }
}

}  // namespace

void catch_interrupts() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) {
    struct sigaction action{};
    if (::sigaction(number, nullptr, &action) != 0 || action.sa_handler == SIG_IGN) continue;
    action.sa_handler = on_signal;
    action.sa_flags = SA_RESTART;
    ::sigaction(number, &action, nullptr);
  }
}

bool interrupted() { return caught != 0; }

void check_not_interrupted() {
  if (interrupted()) throw UserError("interrupted.");
}

void check_not_interrupted(const std::filesystem::path& unfinished) {
  if (interrupted()) throw UserError(unfinished.string() + ": interrupted before it was whole, so it is not written.");
}

void kill_on_interrupt(int group) {
  replace_group(0, group);
  if (interrupted()) kill_groups();
}

void spare_on_interrupt(int group) { replace_group(group, 0); }

void end_if_interrupted() {
  if (interrupted()) end_by(caught);
}

void survive_file_size_limit() { std::signal(SIGXFSZ, SIG_IGN); }

}  // namespace gan
