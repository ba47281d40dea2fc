// Holds libgan_ops to the headers and the schemas in version1/.
#include <ATen/core/dispatch/Dispatcher.h>
#include <torch/csrc/jit/frontend/function_schema_parser.h>

#include "base/text.h"
#include "ops/reference.h"
#include "tests/support/files.h"

namespace gan::test {
namespace {

std::vector<std::string> lines_of(const std::string& name) {
  const std::string text = read_bytes(source_path("tests/compatibility/version1/" + name));
  std::vector<std::string_view> lines = split(text, '\n');
  std::erase(lines, "");
  return {lines.begin(), lines.end()};
}

TEST(Version1Operators, EveryHeaderIsStillThere) {
  for (const std::string& header : lines_of("headers.txt"))
    EXPECT_TRUE(std::filesystem::exists(source_path(header))) << header;
}

TEST(Version1Operators, EverySchemaStillTakesItsCalls) {
  const ops::ReferenceScope keeps_the_library_linked(false);
  for (const std::string& line : lines_of("operators.txt")) {
    const c10::FunctionSchema old = torch::jit::parseSchema(line);
    const c10::OperatorHandle op = c10::Dispatcher::singleton().findSchemaOrThrow(old.name().c_str(), "");
    EXPECT_TRUE(op.schema().isBackwardCompatibleWith(old)) << line;
  }
}

}  // namespace
}  // namespace gan::test
