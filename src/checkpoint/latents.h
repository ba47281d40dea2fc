// Latents, noise and directions, as projectors, encoders and editors save them in .npy, .npz, .pt, .pkl and
// .safetensors files. Failures are ContentErrors.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "base/mapped_file.h"
#include "checkpoint/array.h"

namespace gan::checkpoint {

class Checkpoint;
class NpzFile;
struct Value;

/// The names to look for in a file of several arrays, with the best first.
using LatentKeys = std::span<const std::string_view>;
extern const LatentKeys kZKeys, kWKeys;

/// Our projector saves the noise that it fitted beside its w, under this and each layer's name.
inline constexpr std::string_view kNoisePrefix = "noise.";

/// A file of latents. It has one entry, or one for each photo in the order of their names. The bytes must outlive it.
class LatentFile {
 public:
  LatentFile(const Bytes& bytes, LatentKeys keys);
  ~LatentFile();

  size_t size() const { return entries_.size(); }
  /// An entry's latent, or several in one array.
  Array latents(size_t entry);
  /// The noise maps that were fitted with an entry, by their layers' names; none if there are none. A list of maps
  /// takes the names of `layers` in turn, and numbers once those run out.
  Arrays noise(size_t entry, const std::vector<std::string>& layers);

 private:
  struct Entry {
    std::string member{};  ///< in an .npz of numbers
    const Value* tensor = nullptr;
    const Value* noise = nullptr;
  };

  void open_pickle(const Bytes& bytes, LatentKeys keys);

  Bytes bytes_;
  std::unique_ptr<NpzFile> npz_;
  std::unique_ptr<Checkpoint> checkpoint_;
  std::vector<Entry> entries_;
};

struct DirectionFile {
  Array directions;  ///< if there are several, the first axis counts them
  /// The rows of w that the file says it is for: the first, and the end.
  std::optional<std::pair<int64_t, int64_t>> rows{};
};

/// Reads one direction, or a bank of them as GANSpace, encoder4editing and rosinality's factorisation write it.
DirectionFile parse_directions(const Bytes& bytes);

}  // namespace gan::checkpoint
