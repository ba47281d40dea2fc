#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/mapped_file.h"
#include "checkpoint/limits.h"

struct zip;
struct zip_source;

namespace gan::checkpoint {

/// Opens the archive in a source of libzip's, which it takes over. Throws a ContentError that says what is wrong.
zip* open_zip(zip_source* source);

/// A zip file in memory, read through libzip. Failures are ContentErrors.
class ZipArchive {
 public:
  /// Inflated members are charged to `budget`, which must outlive this object.
  ZipArchive(Bytes bytes, Budget& budget);

  std::vector<std::string> names() const;
  bool contains(const std::string& name) const;

  enum class Checksum { kIfCompressed, kAlways };

  /// Reads a member. An uncompressed one is a view of the archive, whose bytes are read only to check their checksum.
  /// A compressed one is inflated and checked, once. PyTorch checks no stored member, and some tools rely on that.
  Bytes read(const std::string& name, Checksum checksum = Checksum::kIfCompressed);

 private:
  std::optional<Bytes> find_in_place(uint64_t index, uint64_t size) const;
  Bytes inflate(uint64_t index, uint64_t size) const;

  Bytes bytes_;
  Budget* budget_;
  zip_source* source_ = nullptr;  // belongs to archive_
  std::unique_ptr<zip, void (*)(zip*)> archive_;
  std::map<uint64_t, Bytes> inflated_;
};

}  // namespace gan::checkpoint
