#include "tests/support/files.h"

#include <algorithm>
#include <fstream>
#include <sstream>

#include "base/system.h"

namespace gan::test {

std::filesystem::path source_path(const std::string& relative) {
  return std::filesystem::path(environment("GAN_SOURCE_DIR").value_or(GAN_SOURCE_DIR)) / relative;
}

std::filesystem::path shared_path(const std::string& relative) {
  return std::filesystem::path(environment("GAN_SHARED_DIR").value_or(source_path("../shared"))) / relative;
}

std::string read_bytes(const std::filesystem::path& path) {
  std::ifstream in;
  in.exceptions(std::ios::failbit);
  in.open(path, std::ios::binary);
  std::ostringstream bytes;
  bytes << in.rdbuf();
  return std::move(bytes).str();
}

void write_bytes(const std::filesystem::path& path, std::string_view bytes) {
  std::ofstream(path, std::ios::binary) << bytes;
}

std::vector<std::string> names_in(const std::filesystem::path& folder) {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) names.push_back(entry.path().filename());
  std::ranges::sort(names);
  return names;
}

}  // namespace gan::test
