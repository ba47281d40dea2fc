#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "pipelines/generate/outline.h"
#include "pipelines/generate/request.h"

namespace gan::pipelines {

/// Latents from files or from a jobs line, checked against a model. Failures are UserErrors that name the file.
class Latents {
 public:
  enum class Role { kZ, kW, kDirection };

  Latents(const LatentSource& source, Role role, const Outline& model);

  int64_t size() const { return parts_.back().end; }
  /// [z_dim] for z, and otherwise [num_ws,w_dim].
  std::vector<float> operator[](int64_t index) const;
  /// The file that holds it; empty for numbers from a line.
  const std::filesystem::path& file_of(int64_t index) const { return part_of(index).file; }

  std::vector<std::filesystem::path> files() const;
  /// Of all the numbers.
  std::string digest() const;
  /// Whether the files are too large to be read again for every line, and have not changed since they were read.
  bool worth_keeping() const;

 private:
  struct Part {
    std::filesystem::path file;
    std::filesystem::file_time_type written;
    checkpoint::Array array;
    int64_t start, end;  ///< the numbers of its latents
  };

  void add(const std::filesystem::path& file, checkpoint::Array array, const Outline& model);
  const Part& part_of(int64_t index) const;

  Role role_;
  int64_t rows_, width_;
  std::vector<Part> parts_;
};

}  // namespace gan::pipelines
