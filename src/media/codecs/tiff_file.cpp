#include "media/codecs/tiff_file.h"

#include <algorithm>
#include <cstdarg>
#include <cstdio>
#include <mutex>
#include <new>
#include <utility>

namespace gan::media {
namespace {

// Before version 4.5, libtiff has only handlers for the whole process.
thread_local std::string* complaint = nullptr;

void on_error(const char* /*module*/, const char* format, va_list arguments) {
  if (complaint == nullptr || !complaint->empty()) return;
  char message[200];
  std::vsnprintf(message, sizeof message, format, arguments);
  *complaint = message;
}

/// Treats some warnings as errors: the JPEG, PackBits and fax decoders only warn of damage, and make the pixels up.
void on_warning(const char* module, const char* format, va_list arguments) {
  const std::string_view name = module == nullptr ? "" : module;
  if (name == "JPEGLib" || name == "PackBitsDecode" || name.starts_with("Fax") ||
      std::string_view(format).starts_with("Improper JPEG strip")) {
    on_error(module, format, arguments);
  }
}

TiffFile& self(thandle_t handle) { return *static_cast<TiffFile*>(handle); }

}  // namespace

TiffFile::TiffFile(std::string_view bytes) : bytes_(bytes) { open("r"); }

TiffFile::TiffFile(std::string& output, const char* mode) : output_(&output) { open(mode); }

TiffFile::~TiffFile() {
  if (tiff_ != nullptr) TIFFClose(tiff_);
  complaint = nullptr;
}

std::string TiffFile::take_complaint() { return std::exchange(complaint_, ""); }

void TiffFile::open(const char* mode) {
  static std::once_flag once;
  std::call_once(once, [] {
    TIFFSetErrorHandler(on_error);
    TIFFSetWarningHandler(on_warning);
  });
  complaint = &complaint_;

  const auto read = [](thandle_t handle, void* out, tmsize_t size) -> tmsize_t {
    TiffFile& file = self(handle);
    if (file.position_ >= file.bytes_.size()) return 0;
    const size_t count = file.bytes_.copy(static_cast<char*>(out), size, file.position_);
    file.position_ += count;
    return static_cast<tmsize_t>(count);
  };
  const auto write = [](thandle_t handle, void* data, tmsize_t size) -> tmsize_t {
    TiffFile& file = self(handle);
    if (file.output_ == nullptr) return -1;
    try {
      file.output_->resize(std::max(file.output_->size(), file.position_ + size));
    } catch (const std::bad_alloc&) {
      return -1;
    }
    std::copy_n(static_cast<const char*>(data), size, file.output_->data() + file.position_);
    file.bytes_ = *file.output_;
    file.position_ += size;
    return size;
  };
  const auto seek = [](thandle_t handle, toff_t offset, int from) -> toff_t {
    TiffFile& file = self(handle);
    return file.position_ = offset + (from == SEEK_CUR ? file.position_ : from == SEEK_END ? file.bytes_.size() : 0);
  };
  const auto close = [](thandle_t) { return 0; };
  const auto size = [](thandle_t handle) -> toff_t { return self(handle).bytes_.size(); };
  // With the file "mapped", libtiff checks a strip's length against it instead of allocating that much.
  const auto map = [](thandle_t handle, void** base, toff_t* length) {
    *base = const_cast<char*>(self(handle).bytes_.data());
    *length = self(handle).bytes_.size();
    return 1;
  };
  tiff_ = TIFFClientOpen("TIFF", mode, this, read, write, seek, close, size, map, [](thandle_t, void*, toff_t) {});
}

}  // namespace gan::media
