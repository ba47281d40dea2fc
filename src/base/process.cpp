#include "base/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <system_error>
#include <utility>

#include "base/error.h"
#include "base/system.h"
#include "base/system_calls.h"
#include "base/text.h"

namespace gan {
namespace {

constexpr int64_t kKeptErrorBytes = 4096;

sigset_t only_sigpipe() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGPIPE);
  return signals;
}

/// Returns 0, or an errno.
int spawn(pid_t& id, const std::filesystem::path& program, const std::vector<std::string>& arguments, int pipe_end,
          bool is_input, int errors) {
  std::vector<char*> words = {const_cast<char*>(program.c_str())};
  for (const std::string& argument : arguments) words.push_back(const_cast<char*>(argument.c_str()));
  words.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, pipe_end, is_input ? STDIN_FILENO : STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, errors, STDERR_FILENO);
  posix_spawn_file_actions_addopen(&actions, is_input ? STDOUT_FILENO : STDIN_FILENO, "/dev/null", O_RDWR, 0);
  const int code = posix_spawn(&id, program.c_str(), &actions, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  return code;
}

std::string last_lines(std::string_view text) {
  constexpr size_t kLines = 3;
  std::vector<std::string_view> lines = split(text, '\n');
  std::erase(lines, "");
  return join(std::span(lines).last(std::min(lines.size(), kLines)), "\n");
}

}  // namespace

std::optional<std::filesystem::path> find_program(std::string_view name) {
  const std::string folders = environment("PATH").value_or("/usr/local/bin:/usr/bin:/bin");
  for (const std::string_view folder : split(folders, ':')) {
    std::filesystem::path program = std::filesystem::path(folder) / name;
    std::error_code ignored;
    if (std::filesystem::is_regular_file(program, ignored) && ::access(program.c_str(), X_OK) == 0) return program;
  }
  return std::nullopt;
}

Process::Process(const std::filesystem::path& program, const std::vector<std::string>& arguments, Pipe pipe) {
  const bool is_input = pipe == Pipe::kToInput;
  int ends[2] = {-1, -1};
  errors_ = ::memfd_create("stderr", MFD_CLOEXEC);
  int code = errors_ < 0 || ::pipe2(ends, O_CLOEXEC) != 0 ? errno : 0;
  pipe_ = ends[is_input ? 1 : 0];
  const int theirs = ends[is_input ? 0 : 1];
  if (code == 0) code = spawn(id_, program, arguments, theirs, is_input, errors_);
  if (theirs >= 0) ::close(theirs);
  if (code != 0) {
    close_descriptors();
    throw UserError(concat(program.string(), ": cannot start it: ", std::generic_category().message(code),
                           ". Check that it runs by itself."));
  }
  ::fcntl(pipe_, F_SETPIPE_SZ, 1 << 20);  // Fewer wake-ups, where it is allowed.
}

Process::~Process() {
  if (id_ > 0) {
    ::kill(id_, SIGKILL);
    despite_signals([&] { return ::waitpid(id_, nullptr, 0); });
  }
  close_descriptors();
}

size_t Process::read(std::span<char> buffer) {
  size_t done = 0;
  while (done < buffer.size()) {
    const ssize_t count = despite_signals([&] { return ::read(pipe_, &buffer[done], buffer.size() - done); });
    if (count <= 0) break;
    done += count;
  }
  trim_errors();
  return done;
}

bool Process::write(std::string_view bytes) {
  // The signal is held back on this thread and then taken, since ignoring it would change the whole process.
  const sigset_t sigpipe = only_sigpipe();
  sigset_t before;
  ::pthread_sigmask(SIG_BLOCK, &sigpipe, &before);
  const bool taken = write_all(pipe_, bytes);
  const timespec at_once{};
  if (!taken) despite_signals([&] { return ::sigtimedwait(&sigpipe, nullptr, &at_once); });
  ::pthread_sigmask(SIG_SETMASK, &before, nullptr);
  trim_errors();
  return taken;
}

Process::Outcome Process::wait() {
  if (id_ <= 0) throw std::logic_error("the process was waited for already");
  ::close(std::exchange(pipe_, -1));
  const pid_t id = std::exchange(id_, -1);
  Outcome outcome;
  if (int status = 0; despite_signals([&] { return ::waitpid(id, &status, 0); }) < 0) {
    outcome.failure = "ended with an unknown status";
  } else if (WIFSIGNALED(status)) {
    outcome.failure = concat("was killed by signal ", WTERMSIG(status));
  } else if (WEXITSTATUS(status) != 0) {
    outcome.failure = concat("exited with status ", WEXITSTATUS(status));
  }
  std::string words(kKeptErrorBytes, '\0');
  words.resize(std::max<ssize_t>(::pread(errors_, words.data(), words.size(), trim_errors()), 0));
  outcome.last_words = last_lines(words);
  return outcome;
}

void Process::close_descriptors() {
  for (int* descriptor : {&pipe_, &errors_}) {
    if (*descriptor >= 0) ::close(std::exchange(*descriptor, -1));
  }
}

int64_t Process::trim_errors() {
  struct stat status{};
  if (::fstat(errors_, &status) == 0 && status.st_size - kKeptErrorBytes > trimmed_) {
    trimmed_ = status.st_size - kKeptErrorBytes;
    ::fallocate(errors_, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, trimmed_);
  }
  return trimmed_;
}

}  // namespace gan
