#pragma once

#include <algorithm>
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
  /// A bank is any number of directions, of which --component takes one.
  enum class Role { kZ, kW, kDirection, kBank };

  Latents(const LatentSource& source, Role role, const models::GeneratorInfo& model);

  int64_t size() const { return parts_.back().end; }
  /// One latent: [z_dim] for z, and otherwise [num_ws,w_dim].
  std::vector<float> operator[](int64_t index) const;
  /// The file that holds a latent; empty for numbers from a line.
  const std::filesystem::path& file_of(int64_t index) const { return part_of(index).file; }

  std::vector<std::filesystem::path> files() const;
  /// The noise maps that a projector fitted with a w, and their digest; null and empty if there are none.
  std::shared_ptr<const checkpoint::Arrays> noise_of(int64_t index) const;
  const std::string& noise_digest(int64_t index) const { return part_of(index).noise_digest; }
  bool has_noise() const {
    return std::ranges::any_of(parts_, [](const Part& part) { return !part.noise_digest.empty(); });
  }

  /// The rows of w that a direction's file says it is for.
  const std::optional<Seeds>& own_rows() const { return own_rows_; }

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
    size_t entry = 0;    ///< which of the file's, if that has one for each photo
    std::string noise_digest{};
  };

  void add(const std::filesystem::path& file, const FileVersion& version, checkpoint::Array array,
           const models::GeneratorInfo& model);
  void add_directions(const std::filesystem::path& file, const FileVersion& version,
                      const models::GeneratorInfo& model);
  void add_file(const std::filesystem::path& file, const FileVersion& version, const models::GeneratorInfo& model);
  /// Gives the last part its noise. Returns false if the maps are not the model's.
  bool add_noise(checkpoint::Arrays maps, const models::GeneratorInfo& model);
  const Part& part_of(int64_t index) const;

  Role role_;
  int64_t rows_, width_;
  std::vector<Part> parts_;
  std::optional<Seeds> own_rows_;
  /// Noise is large, so only the first part's is kept, and the others' is read again when it is wanted.
  std::shared_ptr<const checkpoint::Arrays> first_noise_;
  std::vector<std::string> noise_layers_;  ///< in the order in which the model runs them
};

/// The files that a name stands for: a file, the latent files in a folder, or files with commas between them.
std::vector<std::filesystem::path> files_named(const std::filesystem::path& name);

}  // namespace gan::generate
