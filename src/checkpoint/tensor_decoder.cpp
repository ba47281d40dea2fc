#include "checkpoint/tensor_decoder.h"

#include <memory>
#include <string>
#include <utility>

#include "checkpoint/content_error.h"
#include "checkpoint/storage_id.h"

namespace gan::checkpoint {
namespace {

/// The limit on pickle instructions for an embedded torch.save stream of one storage, which needs a few dozen.
constexpr size_t kMaxEmbeddedSteps = 256;

bool is_parameter(const Value& value) {
  return value.made_by("torch", "_rebuild_parameter") || value.made_by("torch", "_rebuild_parameter_with_state");
}

bool is_plain_torch_tensor(const Value& value) {
  return value.made_by("torch", "_rebuild_tensor_v2") || value.made_by("torch", "_rebuild_tensor");
}

bool is_numpy_array(const Value& value) {
  return value.made_by("numpy", "_reconstruct") || value.made_by("numpy", "_frombuffer") ||
         value.made_by("numpy", "scalar");
}

/// Whether `value` is a torch tensor or parameter, even one that cannot be read: sparse, quantised, 8-bit or on the
/// meta device.
bool is_any_torch_tensor(const Value& value) {
  const auto* object = value.as<Object>();
  const Name* maker = object != nullptr && object->type != nullptr ? object->type->as<Name>() : nullptr;
  return maker != nullptr && maker->name.starts_with("_rebuild_") && value.made_by("torch", maker->name);
}

int64_t integer_of(const Value& value) {
  if (!value.is<int64_t>()) throw damaged("a tensor's size, stride or offset is not an integer");
  return *value.as<int64_t>();
}

std::vector<int64_t> axes_of(const Value& value) {
  if (!value.is<Sequence>()) throw damaged("a tensor lacks its shape or strides");
  std::vector<int64_t> axes;
  for (const Value* item : value.items()) axes.push_back(integer_of(*item));
  return axes;
}

Layout numpy_layout(const Value& shape, bool column_major) {
  return column_major ? Layout::column_major(axes_of(shape)) : Layout::row_major(axes_of(shape));
}

/// Gives one byte for each code point of `text`. All code points must be below 256.
std::string utf8_to_latin1(std::string_view text) {
  std::string bytes;
  bytes.reserve(text.size());
  for (size_t i = 0; i < text.size(); ++i) {
    const auto lead = static_cast<uint8_t>(text[i]);
    if (lead < 0x80) {
      bytes += text[i];
    } else if ((lead == 0xC2 || lead == 0xC3) && i + 1 < text.size()) {
      bytes += static_cast<char>(lead << 6 | (text[++i] & 0x3F));
    } else {
      throw damaged("a tensor's bytes are not Latin-1 text");
    }
  }
  return bytes;
}

}  // namespace

bool is_tensor(const Value& value) {
  return value.is<const TensorView*>() || is_any_torch_tensor(value) || is_numpy_array(value);
}

TensorView TensorDecoder::decode(const Value& value) {
  TensorView view = view_of(is_parameter(value) ? value.argument(0) : value);
  budget_->spend(view.size(), sizeof(float));
  return view;
}

TensorView TensorDecoder::view_of(const Value& value) {
  if (const auto* view = value.as<const TensorView*>()) return **view;
  if (is_plain_torch_tensor(value)) return torch_tensor(value);
  if (value.made_by("numpy", "scalar")) return numpy_array(value.argument(1), value.argument(0), {});
  if (value.made_by("numpy", "_frombuffer")) {
    const bool column_major = value.argument(3).text() == "F";
    return numpy_array(value.argument(0), value.argument(1), numpy_layout(value.argument(2), column_major));
  }
  if (value.made_by("numpy", "_reconstruct")) {
    const Value& state = value.state();
    return numpy_array(state.item(4), state.item(2), numpy_layout(state.item(1), state.item(3).number() == 1));
  }
  throw ContentError(
      "a weight is not a plain tensor: it may be sparse, quantised or without data. Save the weights "
      "as float32 or float16.");
}

TensorView TensorDecoder::torch_tensor(const Value& call) {
  Storage storage = storage_of(call.argument(0));
  return {std::move(storage.bytes), storage.type,
          Layout{axes_of(call.argument(2)), axes_of(call.argument(3)), integer_of(call.argument(1))}};
}

TensorView TensorDecoder::numpy_array(const Value& bytes, const Value& dtype, Layout layout) {
  const bool big_endian = dtype.state().item(1).text() == ">";
  return {bytes_of(bytes), numpy_element_type(dtype.argument(0).text()), std::move(layout), big_endian};
}

TensorDecoder::Storage TensorDecoder::storage_of(const Value& value) {
  if (!value.made_by("torch", "_load_from_bytes")) return storage_in(*file_, value);
  if (!embedded_storages_.contains(&value)) {
    ValueArena arena;
    const TorchFile stream = read_torch_legacy(bytes_of(value.argument(0)), arena, kMaxEmbeddedSteps);
    embedded_storages_.emplace(&value, storage_in(stream, *stream.root));
  }
  return embedded_storages_.at(&value);
}

TensorDecoder::Storage TensorDecoder::storage_in(const TorchFile& file, const Value& reference) {
  if (!reference.is<PersistentId>() || !file.storage) throw damaged("a tensor has no storage");
  const StorageId id(*reference.as<PersistentId>()->id);
  Storage storage{file.storage(id.key()), id.type()};
  if (!id.slice_offset().is<Missing>()) {
    const int64_t first = integer_of(id.slice_offset());
    const int64_t width = element_bytes(storage.type);
    if (first < 0 || first > std::ssize(storage.bytes.view) / width) throw damaged("a slice lies outside its storage");
    storage.bytes.view.remove_prefix(first * width);
  }
  return storage;
}

Bytes TensorDecoder::bytes_of(const Value& value) {
  if (const auto* binary = value.as<Binary>()) return {binary->bytes, file_->pickle.owner};
  if (!value.made_by("_codecs", "encode")) return {};
  const std::string_view text = value.argument(0).text();  // how protocol 2 spells bytes
  budget_->spend(text.size());
  const auto bytes = std::make_shared<const std::string>(utf8_to_latin1(text));
  return {*bytes, bytes};
}

}  // namespace gan::checkpoint
