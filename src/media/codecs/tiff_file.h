#pragma once

#include <tiffio.h>

#include <string>
#include <string_view>

namespace gan::media {

/// libtiff's handle on a file in memory. It prints nothing. A thread may have one at a time.
class TiffFile {
 public:
  /// Opens a TIFF for reading. `bytes` must outlive this object.
  explicit TiffFile(std::string_view bytes);
  /// Opens a TIFF for writing into `output`. `mode` is as for TIFFOpen.
  TiffFile(std::string& output, const char* mode);
  ~TiffFile();
  TiffFile(const TiffFile&) = delete;
  TiffFile& operator=(const TiffFile&) = delete;

  /// libtiff's handle, or null if the file could not be opened.
  TIFF* get() const { return tiff_; }

  /// Reads a tag of one value, or gives `fallback` if it is absent. T must be the type that libtiff uses for the tag.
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
