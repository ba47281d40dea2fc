#include "checkpoint/safetensors.h"

#include "base/mapped_file.h"
#include "checkpoint/limits.h"
#include "tests/checkpoint/pickles.h"
#include "tests/checkpoint/samples.h"

namespace gan::checkpoint {
namespace {

using test::FailsWith;

auto parsing_header(const std::string& header, size_t data_bytes = 8) {
  const std::string file = test::py::raw<uint64_t>({header.size()}) + header + std::string(data_bytes, '\0');
  return [=] { parse_safetensors(test::in_memory(file)); };
}

std::string entry(const std::string& shape, const std::string& offsets, const std::string& type = "F32") {
  return R"({"dtype": ")" + type + R"(", "shape": )" + shape + R"(, "data_offsets": )" + offsets + "}";
}

auto parsing_one(const std::string& entry) { return parsing_header(R"({"a": )" + entry + "}"); }

TEST(Safetensors, ReadsBackACopyOfWhatItWrote) {
  const test::TempDir folder;
  const Arrays arrays = {{"matrix", make_array({2, 2}, {1, 2, 3, 4})},
                         {"scalar", make_array({}, {-0.5})},
                         {"empty", make_array({0, 3}, {})}};
  write_safetensors(folder / "a", arrays, {{"note", R"(["\"[)"}});
  test::expect_same_tensors(read_safetensors(folder / "a"), arrays);

  const Bytes bytes = map_file(folder / "a");
  const Safetensors file = parse_safetensors(bytes);
  EXPECT_EQ(file.metadata, (Metadata{{"note", R"(["\"[)"}}));
  EXPECT_FALSE(test::lies_in(to_arrays(file.tensors).at("matrix"), bytes));
}

TEST(Safetensors, NamesAFileThatIsCutShort) {
  const test::TempDir folder;
  test::write_bytes(folder / "cut", test::read_bytes(test::sample("views_expected.safetensors")).substr(0, 2000));
  EXPECT_THAT([&] { read_safetensors(folder / "cut"); }, FailsWith(folder / "cut", "cut short", "at byte 2000"));
}

TEST(Safetensors, RefusesABadHeader) {
  EXPECT_THAT(parsing_header("{\n\"a\" 1}"), FailsWith("damaged", "malformed at line 2"));
  EXPECT_THAT(parsing_header("[]"), FailsWith("not a JSON object"));
  EXPECT_THAT(parsing_one("1e999"), FailsWith("a number that is too large"));
  EXPECT_THAT(parsing_one(std::string(201, '[')), FailsWith("limit", "more than 200 deep"));
  EXPECT_THAT(parsing_header(std::string(kMaxJsonBytes + 1, ' ')), FailsWith("limit", "8 MiB of JSON"));
}

TEST(Safetensors, RefusesABadEntry) {
  for (const std::string& bad : {std::string("7"), std::string("{}"), entry("[-2]", "[0, 8]"), entry("[2]", "[8]"),
                                 entry("2", "[0, 8]"), entry("[2.5]", "[0, 8]")}) {
    EXPECT_THAT(parsing_one(bad), FailsWith("'a' lacks its dtype, shape or data_offsets")) << bad;
  }
  EXPECT_THAT(parsing_one(entry("[8]", "[0, 8]", "F8_E4M3")), FailsWith("'F8_E4M3'", "float32 or float16"));
  EXPECT_THAT(parsing_one(entry("[1]", "[0, 8]")), FailsWith("more bytes than its shape needs"));
  EXPECT_THAT(parsing_one(entry("[3]", "[0, 8]")), FailsWith("reaches past"));
  EXPECT_THAT(parsing_one(entry("[1]", "[8, 4]")), FailsWith("ends before it begins"));
  EXPECT_THAT(parsing_one(entry("[2]", "[0, 8]") + R"(, "b": )" + entry("[1]", "[4, 8]")), FailsWith("'b' overlaps"));
}

}  // namespace
}  // namespace gan::checkpoint
