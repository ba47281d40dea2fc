// NumPy's files: .npy in versions 1 to 3, and .npz, which is a zip of those. Failures are ContentErrors.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/mapped_file.h"
#include "checkpoint/array.h"
#include "checkpoint/limits.h"
#include "checkpoint/npy_header.h"
#include "checkpoint/zip_archive.h"

namespace gan::checkpoint {

struct NpyStart {
  NpyHeader header;
  size_t offset;  ///< of the elements
};

/// Reads the header from the first bytes of a .npy.
NpyStart parse_npy_start(std::string_view bytes);

/// The elements of a .npy, as they are stored.
TensorView view_npy(const Bytes& bytes);

/// Reads a .npy of floats, integers or bools, in either byte order and in C or Fortran order, as row-major float32.
Array parse_npy(const Bytes& bytes);

/// The pickle in a .npy of Python objects, which is how numpy.save stores a dict. std::nullopt for any other .npy.
std::optional<Bytes> pickle_in_npy(const Bytes& bytes);

/// A .npz archive. An array is read only when asked for, so the others may have any dtype.
class NpzFile {
 public:
  explicit NpzFile(const Bytes& bytes);
  NpzFile(const NpzFile&) = delete;
  NpzFile& operator=(const NpzFile&) = delete;

  /// The arrays' names, as `numpy.savez` was given them and in that order.
  const std::vector<std::string>& names() const { return names_; }

  /// The .npy file of one array.
  Bytes member(const std::string& name);

  /// One array as it is stored. The view may outlive this object, but not the bytes.
  TensorView view(const std::string& name);

  /// Reads one array as float32. The array may outlive this object.
  Array read(const std::string& name);

 private:
  Budget budget_;
  ZipArchive archive_;
  std::vector<std::string> names_;
};

}  // namespace gan::checkpoint
