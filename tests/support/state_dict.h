// Needs the library gan_weights_convert.
#pragma once

#include "checkpoint/safetensors.h"
#include "tests/support/files.h"
#include "weights_convert/convert.h"

namespace gan::test {

/// Opens `tensors`, such as those of a recipe, as a user's bare state dict of this kind of generator.
template <typename Generator>
Generator open_state_dict(const checkpoint::Arrays& tensors, const convert::Overrides& overrides = {}) {
  const TempDir folder;
  checkpoint::write_safetensors(folder / "bare", tensors);
  return std::get<Generator>(convert::open_model(folder / "bare", overrides));
}

}  // namespace gan::test
