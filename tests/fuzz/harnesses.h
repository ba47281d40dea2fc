// Each harness takes its input as far as a user's file goes, and throws a UserError if that refuses it.
#pragma once

#include "base/mapped_file.h"

namespace gan::fuzz {

void read_numpy(const Bytes& bytes);
/// Reads it as z, as w with noise, and as directions, and refuses it only if it is none of those.
void read_latents(const Bytes& bytes);
void read_checkpoint(const Bytes& bytes);
void read_model_json(const Bytes& bytes);

/// Whether `read` takes `input`. Whatever this throws is a finding: any exception but a UserError, or a message that
/// does not name the file or that passes the file's control characters on to the terminal.
bool accepts(void (*read)(const Bytes&), std::string_view input);

}  // namespace gan::fuzz
