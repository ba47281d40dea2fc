// The safetensors format: a length, a JSON header, then the elements.
#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "base/mapped_file.h"
#include "base/partial_file.h"
#include "checkpoint/array.h"
#include "checkpoint/tensor_view.h"

namespace gan::checkpoint {

using Metadata = std::map<std::string, std::string>;

struct Safetensors {
  TensorViews tensors;
  Metadata metadata;
};

/// Whether a file must go on to its last tensor. Where that is optional, the tensors past its end are left out.
enum class Tail { kRequired, kOptional };

/// Reads the header alone. Throws a ContentError unless the tensors fit in the file without overlapping.
Safetensors parse_safetensors(const Bytes& bytes, Tail tail = Tail::kRequired);

/// Every tensor of a file, as float32. Throws a UserError that names the file.
Arrays read_safetensors(const std::filesystem::path& path);

/// Writes float32 tensors into an empty file, which the caller publishes.
void write_safetensors(PartialFile& file, const Arrays& arrays, const Metadata& metadata = {});
/// Writes float32 tensors to a file, which appears only when it is whole.
void write_safetensors(const std::filesystem::path& path, const Arrays& arrays, const Metadata& metadata = {});

/// A CRC-32, in hexadecimal, of `text` and then of each tensor's name, shape and values. It does not depend on how a
/// file lays the tensors out.
std::string checksum_of(std::string_view text, const Arrays& arrays);

}  // namespace gan::checkpoint
