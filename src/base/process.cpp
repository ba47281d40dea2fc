#include "base/process.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <system_error>
#include <utility>

#include "base/error.h"
#include "base/files.h"
#include "base/interrupt.h"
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

/// Starts `words` with those three standard streams, in a process group of its own. The kernel kills it when the
/// calling thread ends, which posix_spawn cannot ask for. Returns 0, or an errno.
int spawn(pid_t& id, char* const* words, const std::array<int, 3>& streams) {
  volatile int failure = 0;       // The child shares this memory until it has become the program.
  const pid_t child = ::vfork();  // NOLINT(bugprone-unsafe-functions): fork would copy libtorch's page tables
  if (child == 0) {
    if (::setpgid(0, 0) == 0 && ::prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && ::dup2(streams[0], STDIN_FILENO) >= 0 &&
        ::dup2(streams[1], STDOUT_FILENO) >= 0 && ::dup2(streams[2], STDERR_FILENO) >= 0) {
      ::execv(words[0], words);
    }
    failure = errno;
    ::_exit(127);
  }
  if (child < 0) return errno;
  ::setpgid(child, child);  // TSan makes vfork a fork, whose child may have no group yet when it is killed.
  if (failure != 0) ::waitpid(child, nullptr, 0);
  id = child;
  return failure;
}

/// A program's first error is often the cause, and its last ones the consequences.
std::string first_and_last_lines(std::string_view text) {
  constexpr ptrdiff_t kLastLines = 3;
  std::vector<std::string_view> lines = split(text, '\n');
  std::erase(lines, "");
  if (std::ssize(lines) > 1 + kLastLines) lines.erase(lines.begin() + 1, lines.end() - kLastLines);
  return join(lines, "\n");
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
  std::vector<char*> words = {const_cast<char*>(program.c_str())};
  for (const std::string& argument : arguments) words.push_back(const_cast<char*>(argument.c_str()));
  words.push_back(nullptr);

  const bool is_input = pipe == Pipe::kToInput;
  const Descriptor nothing(::open("/dev/null", O_RDWR | O_CLOEXEC));
  int ends[2] = {-1, -1};
  errors_ = ::memfd_create("stderr", MFD_CLOEXEC);
  int code = errors_ < 0 || ::pipe2(ends, O_CLOEXEC) != 0 ? errno : 0;
  pipe_ = ends[is_input ? 1 : 0];
  const int theirs = ends[is_input ? 0 : 1];
  const std::array streams{is_input ? theirs : nothing.get(), is_input ? nothing.get() : theirs, errors_};
  if (code == 0) code = spawn(id_, words.data(), streams);
  if (theirs >= 0) ::close(theirs);
  if (code != 0) {
    close_descriptors();
    throw UserError(concat(program.string(), ": cannot start it: ", std::generic_category().message(code),
                           ". Check that it runs by itself."));
  }
  kill_on_interrupt(id_);
  ::fcntl(pipe_, F_SETPIPE_SZ, 1 << 20);  // Fewer wake-ups, where it is allowed.
}

Process::~Process() {
  if (id_ > 0) {
    ::kill(-id_, SIGKILL);
    spare_on_interrupt(id_);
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
  // The number stays the program's own until it is reaped, so an interrupt cannot kill another in its place.
  siginfo_t ended{};
  despite_signals([&] { return ::waitid(P_PID, id, &ended, WEXITED | WNOWAIT); });
  spare_on_interrupt(id);
  Outcome outcome;
  if (int status = 0; despite_signals([&] { return ::waitpid(id, &status, 0); }) < 0) {
    outcome.failure = "ended with an unknown status";
  } else if (WIFSIGNALED(status)) {
    outcome.failure = concat("was killed by signal ", WTERMSIG(status));
  } else if (WEXITSTATUS(status) != 0) {
    outcome.failure = concat("exited with status ", WEXITSTATUS(status));
  }
  const auto errors_at = [&](int64_t offset) {
    std::string words(kKeptErrorBytes, '\0');
    words.resize(std::max<ssize_t>(::pread(errors_, words.data(), words.size(), offset), 0));
    return words;
  };
  const int64_t end = trim_errors();
  outcome.last_words = first_and_last_lines(errors_at(0) + (end > kKeptErrorBytes ? "\n" : "") + errors_at(end));
  return outcome;
}

void Process::close_descriptors() {
  for (int* descriptor : {&pipe_, &errors_}) {
    if (*descriptor >= 0) ::close(std::exchange(*descriptor, -1));
  }
}

int64_t Process::trim_errors() {
  struct stat status{};
  if (::fstat(errors_, &status) == 0 && status.st_size - kKeptErrorBytes > std::max(trimmed_, kKeptErrorBytes)) {
    trimmed_ = status.st_size - kKeptErrorBytes;
    ::fallocate(errors_, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, kKeptErrorBytes, trimmed_ - kKeptErrorBytes);
  }
  return std::max(trimmed_, kKeptErrorBytes);
}

}  // namespace gan
