#pragma once

#include "base/error.h"
#include "base/text.h"

namespace gan::hub {

/// The file did not come, or is not what was wanted: a cause and its cure, without the model's name. Any other
/// UserError in a download is about this machine's disk.
class DownloadError : public UserError {
 public:
  template <typename... Parts>
  explicit DownloadError(const Parts&... parts) : UserError(concat(parts...)) {}
};

}  // namespace gan::hub
