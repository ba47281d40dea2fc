#pragma once

#include <string_view>

#include "checkpoint/element_type.h"
#include "checkpoint/tensor_view.h"

namespace gan::checkpoint {

struct NpyHeader {
  ElementType type;
  bool big_endian;
  Layout layout;
};

/// Whether the header describes an array of Python objects, whose elements are then a pickle.
bool describes_objects(std::string_view text);

/// Reads a Python literal such as `{'descr': '<f4', 'fortran_order': False, 'shape': (1, 512), }`. Throws a
/// ContentError if it is malformed or describes anything but plain numbers.
NpyHeader parse_npy_header(std::string_view text);

}  // namespace gan::checkpoint
