#pragma once

#include <tiffio.h>

#include <string>
#include <string_view>

namespace gan::media {

/// libtiff's handle on a file in memory. It prints nothing. A thread may have one at a time.
class TiffFile {
 public:
  /// For reading. `bytes` must outlive it.
  explicit TiffFile(std::string_view bytes);
  /// For writing, with a mode of TIFFOpen's.
  TiffFile(std::string& output, const char* mode);
  ~TiffFile();
  TiffFile(const TiffFile&) = delete;
  TiffFile& operator=(const TiffFile&) = delete;

  /// Null if it could not be opened.
  TIFF* get() const { return tiff_; }

  /// A tag of one value, whose type T must be the one that libtiff uses for it.
  template <typename T>
  T field(uint32_t tag, T fallback = {}) const {
    TIFFGetField(tiff_, tag, &fallback);
    return fallback;
  }

  /// libtiff's first error, or warning of damaged pixels, since the last call. Empty if there was none.
  std::string take_complaint();

 private:
  void open(const char* mode);

  std::string_view bytes_;
  std::string* output_ = nullptr;
  uint64_t position_ = 0;
  std::string complaint_;
  TIFF* tiff_ = nullptr;
};

}  // namespace gan::media
