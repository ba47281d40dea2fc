// Writes .npy files for tests.
#pragma once

#include "tests/checkpoint/pickles.h"

namespace gan::test {

inline std::string npy_with_header(const std::string& header, const std::string& elements) {
  return std::string("\x93NUMPY\1\0", 8) + py::raw<uint16_t>({static_cast<uint16_t>(header.size())}) + header +
         elements;
}

/// A row of float32.
inline std::string npy_of(const std::vector<float>& values) {
  return npy_with_header("{'descr': '<f4', 'fortran_order': False, 'shape': (" + std::to_string(values.size()) + ",)}",
                         py::raw(values));
}

/// What numpy.save makes of a dict, which `value` spells as tests/checkpoint/pickles.h does.
inline std::string npy_of_object(const std::string& value) {
  const std::string state =
      py::tuple({py::integer(1), py::tuple({}), py::dtype("O8", "|"), py::integer(0), py::tuple({value})});
  return npy_with_header("{'descr': '|O', 'fortran_order': False, 'shape': ()}",
                         py::dumps(py::with_state(py::call("numpy.core.multiarray", "_reconstruct", {}), state)));
}

}  // namespace gan::test
