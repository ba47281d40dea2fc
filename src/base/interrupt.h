// Ctrl-C, and the other requests to stop, for work that has files to finish or remove first.
#pragma once

#include <filesystem>

namespace gan {

/// From now on SIGINT, SIGTERM, SIGHUP and SIGPIPE only set `interrupted`, unless they are ignored. The process has 30
/// seconds to finish, and a second SIGINT or SIGTERM ends it at once.
void catch_interrupts();

bool interrupted();

/// Throws a UserError after an interrupt.
void check_not_interrupted();
/// Throws a UserError after an interrupt, which says that the `unfinished` file is not written.
void check_not_interrupted(const std::filesystem::path& unfinished);

/// While a process group is registered, an interrupt kills it, so that no thread goes on waiting for a stalled ffmpeg.
void kill_on_interrupt(int group);
void spare_on_interrupt(int group);

/// Ends the process by the signal that was caught, so that a shell or a scheduler sees why. Returns if there was none.
void end_if_interrupted();

/// Makes a write beyond `ulimit -f` fail, as on a full disk. It would otherwise end the process.
void survive_file_size_limit();

}  // namespace gan
