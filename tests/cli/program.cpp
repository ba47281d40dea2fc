#include "tests/cli/program.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <system_error>

#include "tests/support/files.h"

namespace gan::test {
namespace {

std::vector<char*> null_terminated(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  for (std::string& text : strings) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace

Outcome run_program(const std::filesystem::path& folder, std::vector<std::string> arguments,
                    const Surroundings& surroundings) {
  const TempDir scratch;
  const std::filesystem::path program = std::filesystem::canonical("/proc/self/exe").parent_path() / "../gan-generate";
  arguments.insert(arguments.begin(), program);
  std::vector<std::string> variables = surroundings.variables;
  variables.emplace_back("CUDA_VISIBLE_DEVICES=");
  variables.push_back("GAN_GENERATE_CACHE=" +
                      (surroundings.cache.empty() ? scratch.path() : surroundings.cache).string());
  variables.push_back(surroundings.mirror.empty() ? "GAN_GENERATE_OFFLINE=1"
                                                  : "GAN_GENERATE_MIRROR=" + surroundings.mirror);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, (scratch / "out").c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, (scratch / "err").c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
  pid_t child = 0;
  const int error = posix_spawn(&child, program.c_str(), &actions, nullptr, null_terminated(arguments).data(),
                                null_terminated(variables).data());
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category(), program.string());

  int status = 0;
  waitpid(child, &status, 0);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), read_bytes(scratch / "out"),
          read_bytes(scratch / "err")};
}

}  // namespace gan::test
