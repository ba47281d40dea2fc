#include "base/temporary_folder.h"

#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "base/error.h"
#include "base/system.h"
#include "base/text.h"

namespace gan {

TemporaryFolder::TemporaryFolder() {
  const std::string parent = environment("TMPDIR").value_or("/tmp");
  std::string name = parent + "/gan-generate-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) {
    throw UserError(concat(parent, ": cannot make a temporary folder there: ", std::generic_category().message(errno),
                           ". Set TMPDIR to a folder that you can write to."));
  }
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace gan
