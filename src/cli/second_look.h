#pragma once

#include <map>
#include <string>
#include <vector>

#include "jobs/output.h"

namespace gan::cli {

/// Logs the warnings of each input, and in the end says which inputs need a second look.
class SecondLook {
 public:
  /// `warnings` is that array of an output's details.
  void add(const std::string& input, const jobs::Output::Json& warnings);

  /// Logs the inputs under each kind of warning, with the flags to try. Without warnings it says nothing.
  void summarise() const;

 private:
  struct Kind {
    std::vector<std::string> inputs;
    std::string cure;
  };

  std::map<std::string, Kind> kinds_;
  int64_t inputs_ = 0;
};

}  // namespace gan::cli
