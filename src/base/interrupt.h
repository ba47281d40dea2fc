// Ctrl-C, and the other requests to stop, for work that has files to finish or remove first.
#pragma once

namespace gan {

/// From now on SIGINT, SIGTERM, SIGHUP and SIGPIPE only set `interrupted`, unless they are ignored. The process has 30
/// seconds to finish, and a second SIGINT or SIGTERM ends it at once.
void catch_interrupts();

bool interrupted();

/// Throws a UserError if so.
void check_not_interrupted();

/// Ends the process by the signal that was caught, so that a shell or a scheduler sees why. Returns if there was none.
void end_if_interrupted();

/// Makes a write beyond `ulimit -f` fail, as on a full disk. It would otherwise end the process.
void survive_file_size_limit();

}  // namespace gan
