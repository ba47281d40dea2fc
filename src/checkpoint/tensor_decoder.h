// Decodes tensors from the pickled calls that would rebuild them in torch or NumPy, without making the calls.
#pragma once

#include <map>

#include "base/mapped_file.h"
#include "checkpoint/limits.h"
#include "checkpoint/tensor_view.h"
#include "checkpoint/torch_file.h"
#include "checkpoint/value.h"

namespace gan::checkpoint {

/// Whether `value` is a torch tensor or parameter, a NumPy array or scalar, or an entry of a safetensors file.
bool is_tensor(const Value& value);

class TensorDecoder {
 public:
  /// `file` and `budget` must outlive this object.
  TensorDecoder(const TorchFile& file, Budget& budget) : file_(&file), budget_(&budget) {}

  /// Finds the tensor's storage and charges its elements to the budget, without reading them. Throws a ContentError.
  TensorView decode(const Value& value);

 private:
  struct Storage {
    Bytes bytes;
    ElementType type;
  };

  TensorView view_of(const Value& value);
  TensorView torch_tensor(const Value& call);
  TensorView numpy_array(const Value& bytes, const Value& dtype, Layout layout);
  Storage storage_of(const Value& value);
  static Storage storage_in(const TorchFile& file, const Value& reference);
  Bytes bytes_of(const Value& value);

  const TorchFile* file_;
  Budget* budget_;
  std::map<const Value*, Storage> embedded_storages_;
};

}  // namespace gan::checkpoint
