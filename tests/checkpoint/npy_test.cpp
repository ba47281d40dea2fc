#include "checkpoint/npy.h"

#include <cmath>
#include <numeric>

#include "base/mapped_file.h"
#include "tests/checkpoint/pickles.h"
#include "tests/checkpoint/samples.h"
#include "tests/checkpoint/zips.h"

namespace gan::checkpoint {
namespace {

using test::FailsWith;
using test::in_memory;
using testing::ElementsAre;
using testing::IsEmpty;

Bytes numpy_sample(const std::string& name) { return map_file(test::source_path("tests/data/numpy/" + name)); }

void expect_counting(const Array& array) {
  std::vector<float> counting(24);
  std::iota(counting.begin(), counting.end(), 0);
  EXPECT_THAT(array.shape, ElementsAre(2, 3, 4));
  EXPECT_EQ(test::values(array), counting);
}

std::string npy(const std::string& header, const std::string& elements = "") {
  return std::string("\x93NUMPY\2\0", 8) + test::py::counted(header) + elements;
}

std::string header(const std::string& type, const std::string& shape) {
  return "{'descr': '" + type + "', 'fortran_order': False, 'shape': " + shape + ", }\n";
}

auto parsing(const std::string& file) {
  return [=] { parse_npy(in_memory(file)); };
}

TEST(Npy, ReadsACopyOfEachVersion) {
  for (const char* name : {"version1.npy", "version2.npy", "version3.npy"}) {
    const Bytes bytes = numpy_sample(name);
    expect_counting(parse_npy(bytes));
    EXPECT_FALSE(test::lies_in(parse_npy(bytes), bytes)) << name;
  }
}

TEST(Npy, ReadsTheHeadersOfOtherWriters) {
  const Array array = parse_npy(in_memory(npy(R"({"shape":(1L,2L),"fortran_order":True,"descr":"u1"})", "\1\xFF")));
  EXPECT_THAT(array.shape, ElementsAre(1, 2));
  EXPECT_THAT(test::values(array), ElementsAre(1, 255));
}

TEST(Npy, KeepsUnsignedIntegersPositive) {
  for (const int bytes : {2, 4, 8}) {
    const std::string top_bit = '\x80' + std::string(bytes - 1, '\0');
    const Array array = parse_npy(in_memory(npy(header(concat(">u", bytes), "()"), top_bit)));
    EXPECT_THAT(test::values(array), ElementsAre(std::ldexp(1, 8 * bytes - 1)));
  }
}

TEST(Npy, SaysWhatIsWrong) {
  EXPECT_THAT(parsing("0.5 0.25"), FailsWith("not a .npy file", "numpy.save"));
  EXPECT_THAT(parsing("\x93NUMPY\4\1"), FailsWith("version is 4.1", "Save it again"));
  EXPECT_THAT(parsing(npy("{'shape': ()}")), FailsWith("damaged", "lacks descr"));
  EXPECT_THAT(parsing(npy("{'size': 1}")), FailsWith("damaged", "unknown key 'size'"));
  EXPECT_THAT(parsing(npy(header("<c8", "()"))), FailsWith("element type '<c8'", "float32"));
  EXPECT_THAT(parsing(npy(header("<f4", "(-1,)"))), FailsWith("damaged", "negative"));
  EXPECT_THAT(parsing(npy(header("<f4", "(" + join(std::vector(17, 1), ",") + ")"))), FailsWith("more than 16 axes"));
  for (const std::string& bad : {header("<f4", "(1 2)"), header("<f4", "(99999999999999999999,)"), header("<f4", "1"),
                                 std::string("{'descr"), std::string("{'fortran_order': 0}"), std::string()}) {
    EXPECT_THAT(parsing(npy(bad)), FailsWith("damaged", "header is malformed")) << bad;
  }
}

TEST(Npy, SaysThatItIsCutShortBeforeItAllocates) {
  const std::string file(numpy_sample("version1.npy").view);
  for (size_t size = 6; size < file.size(); ++size) EXPECT_THAT(parsing(file.substr(0, size)), FailsWith("cut short"));
  EXPECT_THAT(parsing(npy(header("<f2", "(1000000, 1000000)"))), FailsWith("cut short"));
}

TEST(Npz, ReadsEveryTypeInEitherOrderAndLayout) {
  NpzFile file(numpy_sample("types.npz"));
  ASSERT_EQ(file.names().size(), 22);
  for (const std::string& name : file.names()) {
    SCOPED_TRACE(name);
    expect_counting(file.read(name));
  }
}

TEST(Npz, ReadsNumbersAndRefusesWhatLiesBesideThem) {
  NpzFile file(numpy_sample("mixed.npz"));
  EXPECT_THAT(file.names(), ElementsAre("w", "scalar", "empty", "flags", "objects", "records", "text"));
  expect_counting(file.read("w"));
  EXPECT_THAT(file.read("scalar").shape, IsEmpty());
  EXPECT_THAT(file.read("empty").shape, ElementsAre(0, 3));
  EXPECT_THAT(test::values(file.read("flags")), ElementsAre(0, 1));
  EXPECT_THAT([&] { file.read("objects"); }, FailsWith("pickled Python objects", "numpy.asarray"));
  EXPECT_THAT([&] { file.read("records"); }, FailsWith("records with named fields"));
  EXPECT_THAT([&] { file.read("text"); }, FailsWith("element type '<U1'"));
  EXPECT_THAT([&] { file.read("z"); }, FailsWith("no array named 'z'", "'w'"));
}

TEST(Npz, AnArrayOutlivesItsFile) {
  const Array array = NpzFile(numpy_sample("types.npz")).read("little_f4");
  expect_counting(array);
}

TEST(Npz, SaysWhatIsWrong) {
  const auto opening = [](const Bytes& bytes) { return [=] { NpzFile{bytes}; }; };
  EXPECT_THAT(opening(numpy_sample("version1.npy")), FailsWith("not a .npz file", "numpy.savez"));
  EXPECT_THAT(opening(map_file(test::sample("views_zip.pth"))), FailsWith("holds no NumPy array"));
  EXPECT_THAT(opening(in_memory(numpy_sample("mixed.npz").view.substr(0, 500))), FailsWith("cut short"));
}

TEST(Npz, CountsWhatWideningTakes) {
  constexpr size_t kElements = 16 << 20;
  const std::string member = npy(header("|u1", concat("(", kElements, ",)")), std::string(kElements, '\0'));
  NpzFile file(in_memory(test::zip_of({{"w.npy", member}}, ZIP_CM_DEFLATE)));
  EXPECT_THAT([&] { file.read("w"); }, FailsWith("far more memory", "Save it uncompressed"));
}

TEST(Npy, ReadsPublishedLatents) {
  GAN_SKIP_WITHOUT_SHARED();
  const auto latents = [](const std::string& name) { return map_file(test::shared_path("real/latents/" + name)); };
  const auto expect = [](const Array& array, const std::vector<int64_t>& shape, float last) {
    ASSERT_EQ(array.shape, shape);
    EXPECT_FLOAT_EQ(test::values(array).back(), last);
  };
  expect(parse_npy(latents("interfacegan_ffhq_age_w_boundary.npy")), {1, 512}, -0.018592566F);
  expect(parse_npy(latents("sg3_ffhq_age_boundary.npy")), {1, 512}, -0.0036242425F);
  expect(NpzFile(latents("pti_projected_w.npz")).read("w"), {1, 18, 512}, -0.2403427F);
}

}  // namespace
}  // namespace gan::checkpoint
