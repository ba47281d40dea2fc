#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/files.h"
#include "checkpoint/limits.h"

struct zip;
struct zip_source;

namespace gan::checkpoint {

/// A zip file in memory, read through libzip. Failures are ContentErrors.
class ZipArchive {
 public:
  /// Inflated members are charged to `budget`, which must outlive this object.
  ZipArchive(Bytes bytes, Budget& budget);

  std::vector<std::string> names() const;
  bool contains(const std::string& name) const;

  /// Reads a member. An uncompressed one is a view of the archive: its bytes are not read, nor is their checksum
  /// checked.
  /// A compressed one is inflated and checked, once.
  Bytes read(const std::string& name);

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
