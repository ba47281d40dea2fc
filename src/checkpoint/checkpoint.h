#pragma once

#include "base/mapped_file.h"
#include "checkpoint/identify.h"
#include "checkpoint/limits.h"
#include "checkpoint/safetensors.h"
#include "checkpoint/tensor_decoder.h"
#include "checkpoint/torch_file.h"
#include "checkpoint/value.h"

namespace gan::checkpoint {

/// A pickle, torch.save or safetensors file, as one graph of values. A safetensors file is a dict of tensors.
/// Opening reads the structure alone. Failures, then and later, are ContentErrors.
class Checkpoint {
 public:
  /// `tail` applies to a safetensors file.
  explicit Checkpoint(const Bytes& bytes, Tail tail = Tail::kRequired);
  Checkpoint(const Checkpoint&) = delete;
  Checkpoint& operator=(const Checkpoint&) = delete;

  Container container() const { return container_; }
  const Value& root() const { return *file_.root; }
  /// The tensors and metadata of a safetensors file. Empty if the checkpoint has another format.
  const Safetensors& safetensors() const { return safetensors_; }
  /// The record in a file that `convert --to` wrote. Empty for any other.
  std::string_view record() const { return file_.record.view; }

  /// Decodes a value of this checkpoint for which `is_tensor` holds. The view may outlive the checkpoint.
  TensorView tensor(const Value& value) { return decoder_.decode(value); }
  /// The file's memory budget. Tensors that are generated because the file lacks them are charged to it too.
  Budget& budget() { return budget_; }

 private:
  TorchFile read(const Bytes& bytes, Tail tail);

  Container container_;
  Budget budget_;
  ValueArena arena_;
  Safetensors safetensors_;
  TorchFile file_;
  TensorDecoder decoder_;
};

}  // namespace gan::checkpoint
