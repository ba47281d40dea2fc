// The command lines and jobs lines that make what the page shows.
#pragma once

#include "explore/http.h"
#include "explore/job.h"

namespace gan::explore {

/// The jobs line of a picture, from its `record` and the `request` that has the paths of its files. Throws a UserError
/// if the request has numbers in a file's place, which a command cannot hold.
Json line_of(const jobs::Provenance& record, const generate::Request& request);

/// The text, for a POSIX shell, that runs this program on the job's model and device with the keys of `line` as flags.
/// `command` is such as "video", or empty for rendering.
std::string command_of(const Job& job, std::string_view command, const Json& line);

}  // namespace gan::explore
