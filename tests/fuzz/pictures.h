// The fuzz target for pictures.
#pragma once

#include "base/mapped_file.h"
#include "tests/fuzz/seeds.h"

namespace gan::fuzz {

/// Reads a picture with all its metadata, and writes that again with one pixel.
void read_picture(const Bytes& bytes);

/// Small files in the formats whose structure or metadata our own code walks.
Seeds picture_seeds();

}  // namespace gan::fuzz
