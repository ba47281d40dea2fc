#pragma once

#include <cstddef>
#include <memory>

namespace gan {

/// Uninitialised floats, on huge pages if there are enough of them and the system allows it. Filling fresh memory
/// is otherwise mostly page faults.
std::shared_ptr<float> allocate_floats(size_t count);

}  // namespace gan
