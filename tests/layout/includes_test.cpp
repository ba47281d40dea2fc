// Holds the product's includes to one direction.
#include <algorithm>
#include <fstream>
#include <map>
#include <set>

#include "tests/support/files.h"

namespace gan {
namespace {

namespace fs = std::filesystem;

/// What each folder stands on. It may include those, and whatever they stand on.
const std::map<std::string, std::vector<std::string>> kStandsOn = {
    {"src/cli", {"src/explore"}},
    {"src/python", {"src/pipelines"}},
    {"src/explore", {"src/pipelines"}},
    {"src/pipelines", {"src/jobs"}},
    {"src/jobs", {"src/runtime", "src/imaging", "src/media", "src/models", "src/hub"}},
    {"src/hub", {"weights_convert"}},
    {"src/runtime", {"ops", "src/base"}},
    {"src/models", {"ops", "src/weights"}},
    {"src/imaging", {"ops"}},
    {"src/media", {"src/base"}},
    {"weights_convert", {"src/weights"}},
    {"src/weights", {"src/checkpoint"}},
    {"src/checkpoint", {"src/base"}},
    {"src/base", {}},
    {"ops", {}},
};

bool may_include(const std::string& folder, const std::string& other) {
  return folder == other ||
         std::ranges::any_of(kStandsOn.at(folder), [&](const std::string& below) { return may_include(below, other); });
}

/// "src/models" for "src/models/stylegan3/layer.h", and "ops" for "ops/cuda/bias_act.cu".
std::string folder_of(const std::string& file) {
  return file.substr(0, file.find('/', file.starts_with("src/") ? 4 : 0));
}

struct Includes {
  std::vector<std::string> ours;    ///< in quotes; as paths from the checkout's root
  std::vector<std::string> others;  ///< in angle brackets
};

Includes read_includes(const fs::path& file) {
  Includes includes;
  std::ifstream in(file);
  for (std::string line; std::getline(in, line);) {
    const size_t open = line.find_first_of("\"<");
    if (!line.starts_with("#include") || open == std::string::npos) continue;
    const std::string name = line.substr(open + 1, line.find_first_of("\">", open + 1) - open - 1);
    if (line[open] == '<') {
      includes.others.push_back(name);
    } else {
      includes.ours.push_back(fs::path(fs::exists(test::source_path(name)) ? name : "src/" + name).lexically_normal());
    }
  }
  return includes;
}

class Layout : public testing::Test {
 protected:
  Layout() {
    const std::set<fs::path> extensions = {".h", ".cpp", ".cu", ".cuh"};
    for (const char* top : {"ops", "src", "weights_convert"}) {
      for (const auto& entry : fs::recursive_directory_iterator(test::source_path(top))) {
        const fs::path& file = entry.path();
        if (!extensions.contains(file.extension())) continue;
        files_[fs::relative(file, test::source_path(""))] = read_includes(file);
      }
    }
  }

  /// Directly, or through our own headers.
  bool includes_torch(const std::string& file) const {
    const auto is_torch = [](const std::string& name) {
      return name.starts_with("ATen/") || name.starts_with("c10/") || name.starts_with("torch/");
    };
    const Includes& includes = files_.at(file);
    return std::ranges::any_of(includes.others, is_torch) ||
           std::ranges::any_of(includes.ours, [&](const std::string& header) { return includes_torch(header); });
  }

  std::map<std::string, Includes> files_;
};

TEST_F(Layout, IncludesPointDown) {
  ASSERT_TRUE(files_.contains("src/cli/main.cpp"));
  for (const auto& [file, includes] : files_) {
    ASSERT_TRUE(kStandsOn.contains(folder_of(file))) << "give " << folder_of(file) << " its place in this test";
    for (const std::string& header : includes.ours) {
      EXPECT_TRUE(files_.contains(header)) << file << " includes " << header << ", which is not a file of the product";
      EXPECT_TRUE(may_include(folder_of(file), folder_of(header))) << file << " must not include " << header;
    }
  }
}

TEST_F(Layout, OnlyTheOperatorsIncludeTheirPrivateHeaders) {
  for (const auto& [file, includes] : files_) {
    for (const std::string& header : includes.ours) {
      const fs::path folder = fs::path(header).parent_path();
      EXPECT_TRUE(folder_of(file) == "ops" || folder_of(header) != "ops" || folder == "ops" || folder == "ops/tuning")
          << file << " must not include " << header;
    }
  }
}

TEST_F(Layout, KernelsAndTheCommandLineIncludeNoTorchHeader) {
  ASSERT_TRUE(includes_torch("src/weights/weights.cpp"));
  for (const auto& [file, includes] : files_) {
    const bool must_do_without = file.ends_with(".cu") || file.ends_with(".cuh") || folder_of(file) == "src/cli";
    EXPECT_FALSE(must_do_without && includes_torch(file)) << file << " includes a torch header";
  }
}

}  // namespace
}  // namespace gan
