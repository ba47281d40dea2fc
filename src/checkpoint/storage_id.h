#pragma once

#include <string_view>

#include "checkpoint/content_error.h"
#include "checkpoint/element_type.h"
#include "checkpoint/limits.h"
#include "checkpoint/value.h"

namespace gan::checkpoint {

/// The persistent ID by which torch.save refers to a storage: ("storage", class, key, device, count[, view]).
class StorageId {
 public:
  static bool describes_storage(const Value& id) { return id.item(0).text() == "storage"; }

  explicit StorageId(const Value& id) : id_(&id) {
    if (!describes_storage(id) || !id.item(1).is<Name>() || key().size() > kMaxKeyBytes) {
      throw damaged("a tensor does not name its storage");
    }
  }

  ElementType type() const { return torch_element_type(id_->item(1).as<Name>()->name); }
  std::string_view key() const { return id_->item(2).text(); }
  /// The index of the storage's first element in the storage that it is a slice of, as was possible before PyTorch 0.4.
  /// Missing if it is not a slice.
  const Value& slice_offset() const { return id_->item(5).item(1); }

 private:
  const Value* id_;
};

}  // namespace gan::checkpoint
