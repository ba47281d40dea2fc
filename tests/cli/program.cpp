#include "tests/cli/program.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <system_error>
#include <thread>
#include <utility>

#include "base/system.h"

namespace gan::test {
namespace {

std::vector<char*> null_terminated(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  for (std::string& text : strings) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace

RunningProgram::RunningProgram(const std::filesystem::path& folder, std::vector<std::string> arguments,
                               const Surroundings& surroundings) {
  const std::filesystem::path program = std::filesystem::canonical("/proc/self/exe").parent_path() / "../gan-generate";
  arguments.insert(arguments.begin(), program);
  if (!surroundings.shell_prefix.empty()) {
    arguments.insert(arguments.begin(), {"/bin/sh", "-c", surroundings.shell_prefix + R"(; exec "$@")", "sh"});
  }
  std::vector<std::string> variables = surroundings.variables;
  variables.emplace_back("CUDA_VISIBLE_DEVICES=");
  for (const char* name : {"ASAN_OPTIONS", "LSAN_OPTIONS", "OMP_THREAD_LIMIT", "TSAN_OPTIONS", "UBSAN_OPTIONS"}) {
    if (const auto value = environment(name)) variables.push_back(name + ("=" + *value));
  }
  variables.push_back("GAN_GENERATE_CACHE=" +
                      (surroundings.cache.empty() ? scratch_.path() : surroundings.cache).string());
  variables.push_back(surroundings.mirror.empty() ? "GAN_GENERATE_OFFLINE=1"
                                                  : "GAN_GENERATE_MIRROR=" + surroundings.mirror);

  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw std::system_error(errno, std::generic_category(), "pipe");
  input_ = ends[1];
  // A shell's background job ignores SIGINT, and its children would too.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[0], STDIN_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, (scratch_ / "out").c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, (scratch_ / "err").c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
  const int error = posix_spawn(&id_, arguments[0].c_str(), &actions, &attributes, null_terminated(arguments).data(),
                                null_terminated(variables).data());
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
  close(ends[0]);
  if (error != 0) throw std::system_error(error, std::generic_category(), program.string());
}

RunningProgram::~RunningProgram() {
  if (id_ < 0) return;
  kill(id_, SIGKILL);
  close(input_);
  waitpid(id_, nullptr, 0);
}

void RunningProgram::send(std::string_view text) const {
  ASSERT_EQ(write(input_, text.data(), text.size()), std::ssize(text));
}

std::string RunningProgram::await_lines(int64_t count) const {
  for (int tries = 0; tries < 12000; ++tries) {
    if (std::string out = read_bytes(scratch_ / "out"); std::ranges::count(out, '\n') >= count) return out;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  throw std::runtime_error("the program does not answer: " + read_bytes(scratch_ / "err"));
}

void RunningProgram::signal(int number) const { ASSERT_EQ(kill(id_, number), 0); }

void RunningProgram::limit_files_to(uint64_t bytes) const {
  const rlimit limit{bytes, bytes};
  ASSERT_EQ(prlimit(id_, RLIMIT_FSIZE, &limit, nullptr), 0);
}

Outcome RunningProgram::wait() {
  close(input_);
  int status = 0;
  waitpid(std::exchange(id_, -1), &status, 0);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), read_bytes(scratch_ / "out"),
          read_bytes(scratch_ / "err")};
}

Outcome run_program(const std::filesystem::path& folder, std::vector<std::string> arguments,
                    const Surroundings& surroundings) {
  return RunningProgram(folder, std::move(arguments), surroundings).wait();
}

}  // namespace gan::test
