#pragma once

#include "base/error.h"
#include "base/text.h"

namespace gan::hub {

/// A download failed or gave the wrong file. The message has a cause and its cure, but not the model's name. Any other
/// UserError in a download is about this machine's disk.
class DownloadError : public UserError {
 public:
  template <typename... Parts>
  explicit DownloadError(const Parts&... parts) : UserError(concat(parts...)) {}
};

}  // namespace gan::hub
