// Where fuzzing starts: files of a few kilobytes, each of which opens.
#pragma once

#include <map>
#include <string>

namespace gan::fuzz {

/// Files by name.
using Seeds = std::map<std::string, std::string>;

Seeds numpy_seeds();
Seeds safetensors_seeds();
Seeds torch_seeds();
Seeds pickle_seeds();
Seeds model_json_seeds();

}  // namespace gan::fuzz
