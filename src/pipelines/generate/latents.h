#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "base/files.h"
#include "models/generator_info.h"
#include "pipelines/generate/request.h"

namespace gan::generate {

/// Latents from files or from a jobs line, checked against a model. Failures are UserErrors that name the file.
class Latents {
 public:
  enum class Role { kZ, kW, kDirection };

  Latents(const LatentSource& source, Role role, const models::GeneratorInfo& model);

  int64_t size() const { return parts_.back().end; }
  /// One latent: [z_dim] for z, and otherwise [num_ws,w_dim].
  std::vector<float> operator[](int64_t index) const;
  /// The file that holds a latent; empty for numbers from a line.
  const std::filesystem::path& file_of(int64_t index) const { return part_of(index).file; }

  std::vector<std::filesystem::path> files() const;
  /// The digest of all the latents' numbers.
  std::string digest() const;
  /// The version that the file of a latent had when it was read.
  const FileVersion& file_version(int64_t index) const { return part_of(index).version; }
  int64_t bytes() const;

 private:
  struct Part {
    std::filesystem::path file;
    FileVersion version;
    checkpoint::Array array;
    int64_t start, end;  ///< the numbers of its latents
  };

  void add(const std::filesystem::path& file, const FileVersion& version, checkpoint::Array array,
           const models::GeneratorInfo& model);
  const Part& part_of(int64_t index) const;

  Role role_;
  int64_t rows_, width_;
  std::vector<Part> parts_;
};

/// The files that a name stands for: a file, the latent files in a folder, or files with commas between them.
std::vector<std::filesystem::path> files_named(const std::filesystem::path& name);

}  // namespace gan::generate
