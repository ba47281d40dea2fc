// The safetensors format: a length, a JSON header, then the elements.
#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "base/files.h"
#include "checkpoint/array.h"
#include "checkpoint/tensor_view.h"

namespace gan::checkpoint {

using Metadata = std::map<std::string, std::string>;

struct Safetensors {
  TensorViews tensors;
  Metadata metadata;
};

/// Reads the header alone. Throws a ContentError unless the tensors fit in the file without overlapping.
Safetensors parse_safetensors(const Bytes& bytes);

/// Every tensor of a file, as float32. Throws a UserError that names the file.
Arrays read_safetensors(const std::filesystem::path& path);

/// Writes float32 tensors, aligned so that they can be used in place. The file appears only when it is whole.
void write_safetensors(const std::filesystem::path& path, const Arrays& arrays, const Metadata& metadata = {});

}  // namespace gan::checkpoint
