#include "base/temporary_folder.h"

#include <sys/stat.h>

#include <cerrno>
#include <system_error>

#include "base/error.h"
#include "base/partial_file.h"
#include "base/system.h"
#include "base/text.h"

namespace gan {

TemporaryFolder::TemporaryFolder() {
  const std::string parent = environment("TMPDIR").value_or("/tmp");
  remove_abandoned_files(parent);
  for (;;) {
    path_ = std::filesystem::path(parent) / partial_name();
    if (::mkdir(path_.c_str(), S_IRWXU) == 0) return;
    if (errno == EEXIST) continue;
    throw UserError(concat(parent, ": cannot make a temporary folder there: ", std::generic_category().message(errno),
                           ". Set TMPDIR to a folder that you can write to."));
  }
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace gan
