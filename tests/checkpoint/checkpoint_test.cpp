#include "checkpoint/checkpoint.h"

#include "base/mapped_file.h"
#include "tests/checkpoint/pickles.h"
#include "tests/checkpoint/samples.h"
#include "tests/checkpoint/zips.h"

namespace gan::checkpoint {
namespace {

namespace py = test::py;
using std::string_literals::operator""s;
using test::FailsWith;
using test::in_memory;
using test::zip_of;
using testing::ElementsAre;

Array array_of(Checkpoint& checkpoint, const Value& value) { return to_array(checkpoint.tensor(value)); }

/// The elements of a file whose root is a tensor.
std::vector<float> read(const std::string& file) {
  Checkpoint checkpoint(in_memory(file));
  return test::values(array_of(checkpoint, checkpoint.root()));
}

auto reading(const std::string& file) {
  return [=] { read(file); };
}

std::string two_of(const std::string& storage) { return py::torch_tensor(storage, {2}, {1}); }

TEST(Identify, GoesByContent) {
  const std::map<std::string, std::string> containers = {{"views_zip.pth", "torch zip"},
                                                         {"views_legacy.pth", "torch legacy"},
                                                         {"views_expected.safetensors", "safetensors"},
                                                         {"sg3_t.pkl", "pickle"}};
  for (const auto& [file, name] : containers) {
    EXPECT_EQ(container_name(identify(map_file(test::sample(file)).view)), name);
  }
  EXPECT_EQ(identify(py::raw<uint64_t>({0x0280}) + "{"), Container::kSafetensors) << "it starts as a pickle does";
  const std::string framed = "\x80\x04\x95" + py::raw<uint64_t>({13}) + py::torch_legacy(py::kNone, {}).substr(2);
  EXPECT_EQ(identify(framed), Container::kTorchLegacy);
}

TEST(Identify, SaysWhatAFileIsInstead) {
  EXPECT_THAT(reading(""), FailsWith("empty", "Download"));
  EXPECT_THAT(reading("<!DOCTYPE html>"), FailsWith("web page", "download the file itself"));
  EXPECT_THAT(reading("\xEF\xBB\xBF\r\n <html>"), FailsWith("web page"));
  EXPECT_THAT(reading("version https://git-lfs.github.com/spec/v1\n"), FailsWith("LFS pointer", "git lfs pull"));
  EXPECT_THAT(reading(R"({"error": 404})"), FailsWith("JSON text"));
  EXPECT_THAT(reading("\x1F\x8B\x08"), FailsWith("compressed archive", "Unpack"));
  EXPECT_THAT(reading(test::read_bytes(test::sample("sg3_t_seed1.png"))), FailsWith("a picture"));
  EXPECT_THAT(reading("\x08\x07\x12\x07pytorch"), FailsWith("exported to ONNX", "that it was exported from"));
  EXPECT_THAT(reading("\x08\x0A\x3A\xE5\x01"), FailsWith("ONNX")) << "it names no producer";
  EXPECT_THAT(reading(py::raw<uint32_t>({28}) + "TFL3"), FailsWith("TensorFlow Lite"));
  EXPECT_THAT(reading(std::string(257, 'a') + "ustar"), FailsWith("tar archive"));
  EXPECT_THAT(reading("\x93NUMPY\x01"), FailsWith("NumPy array", "--projected-w"));
  EXPECT_THAT(reading(std::string(100, '\0')), FailsWith("not a checkpoint"));
}

TEST(TorchZip, KeepsNoPointerIntoTheFile) {
  const Bytes bytes = map_file(test::sample("sg3_state.pt"));
  Checkpoint checkpoint(bytes);
  EXPECT_FALSE(test::lies_in(array_of(checkpoint, checkpoint.root().entry("mapping.fc0.weight")), bytes));
}

TEST(TorchZip, PassesOverAnEndSignatureInAMember) {
  const std::string elements = py::raw<float>({1, 2}) + "PK\5\6" + std::string(100, '?');
  EXPECT_THAT(read(zip_of({{"x/data.pkl", py::dumps(two_of(py::storage("0")))}, {"x/data/0", elements}})),
              ElementsAre(1, 2));
}

TEST(TorchZip, InflatesAndChecksARepackedFile) {
  const std::string elements = py::raw<float>({1, 2}) + std::string(1000, '\0');
  std::string file =
      zip_of({{"x/data.pkl", py::dumps(two_of(py::storage("0")))}, {"x/data/0", elements}}, ZIP_CM_DEFLATE);
  ASSERT_LT(file.size(), elements.size());
  EXPECT_THAT(read(file), ElementsAre(1, 2));

  constexpr size_t kChecksum = 16;
  file[file.rfind("PK\1\2") + kChecksum] ^= 1;
  EXPECT_THAT(reading(file), FailsWith("damaged", "size or checksum"));
}

TEST(TorchZip, SaysWhatIsWrong) {
  const std::string pickle = py::dumps(two_of(py::storage("0")));
  const std::string file = zip_of({{"x/data.pkl", pickle}});
  EXPECT_THAT(reading(file), FailsWith("damaged", "lacks 'x/data/0'"));
  EXPECT_THAT(reading(file.substr(0, 100)), FailsWith("cut short", "no directory"));
  EXPECT_THAT(reading(zip_of({{"model.pkl", pickle}})), FailsWith("not one that torch.save wrote", "Unpack"));
  EXPECT_THAT(reading(zip_of({{"x/data.pkl", pickle}, {"x/constants.pkl", ""}})), FailsWith("TorchScript"));
  EXPECT_THAT(reading(zip_of({{"x/data.pkl", pickle}, {"x/byteorder", "big"}})), FailsWith("not little-endian"));

  const auto with_byte = [&](size_t offset, char byte) { return std::string(file).replace(offset, 1, 1, byte); };
  constexpr size_t kFlags = 8;
  constexpr size_t kMethod = 10;
  constexpr size_t kDirectoryOffsetHigh = 19;
  EXPECT_THAT(reading(with_byte(file.rfind("PK\1\2") + kMethod, 77)), FailsWith("method 77", "only deflate"));
  EXPECT_THAT(reading(with_byte(file.rfind("PK\1\2") + kFlags, /*encrypted*/ 1)), FailsWith("cannot be opened"));
  EXPECT_THAT(reading(with_byte(file.rfind("PK\5\6") + kDirectoryOffsetHigh, 1)),
              FailsWith("directory cannot be read"));
}

TEST(TorchLegacy, ReadsASliceOfAStorage) {
  const auto sliced = [](int64_t first) {
    const std::string slice = py::tuple({py::text("v"), py::integer(first), py::integer(2)});
    return py::torch_legacy(two_of(py::storage("k", "FloatStorage", slice)), {{"k", {1, 2, 3}}});
  };
  EXPECT_THAT(read(sliced(1)), ElementsAre(2, 3));
  EXPECT_THAT(reading(sliced(4)), FailsWith("a slice lies outside"));
}

TEST(TorchLegacy, SaysWhatIsWrong) {
  const std::string tensor = two_of(py::storage("k"));
  const std::string file = py::torch_legacy(tensor, {{"k", {1, 2}}});
  EXPECT_THAT(reading(file.substr(0, file.size() - 1)), FailsWith("cut short"));
  EXPECT_THAT(reading(std::string(file).replace(file.size() - 9, 1, "x")), FailsWith("impossible size"));
  EXPECT_THAT(reading(std::string(file).replace(19, 1, "x")), FailsWith("magic number or version"));
  EXPECT_THAT(reading(py::torch_legacy(tensor, {})), FailsWith("storage 'k' is missing"));
  EXPECT_THAT(reading(py::torch_legacy(tensor, {{"j", {}}})), FailsWith("no tensor uses its storage 'j'"));
  EXPECT_THAT(reading(py::torch_legacy(two_of("NQ"), {})), FailsWith("does not name its storage"));
  EXPECT_THAT(reading(py::torch_legacy(two_of(py::storage("k", "QInt8Storage")), {})), FailsWith("'QInt8Storage'"));
}

std::string embedded(const std::string& stream) {
  return py::call("torch.storage", "_load_from_bytes", {py::bytes(stream)});
}

TEST(PlainPickle, EmbeddedStreamsMayReuseAKeyAndAreReadOnlyWhenAsked) {
  const auto holding = [](float value) {
    return two_of(embedded(py::torch_legacy(py::storage("k"), {{"k", {value, value}}})));
  };
  Checkpoint checkpoint(in_memory(py::dumps(py::tuple({holding(1), holding(2), two_of(embedded("rubbish"))}))));
  EXPECT_THAT(test::values(array_of(checkpoint, checkpoint.root().item(0))), ElementsAre(1, 1));
  EXPECT_THAT(test::values(array_of(checkpoint, checkpoint.root().item(1))), ElementsAre(2, 2));
  EXPECT_THAT([&] { checkpoint.tensor(checkpoint.root().item(2)); }, FailsWith("damaged"));
}

TEST(PlainPickle, ReadsNumpysArraysAndScalars) {
  const std::string elements = py::bytes(py::raw<int32_t>({1, 2, 3, 4}));
  const std::string shape = py::integers({2, 2});
  const auto reconstructed = [&](bool column_major) {
    const std::string state =
        py::tuple({py::integer(1), shape, py::dtype("i4"), py::integer(column_major ? 1 : 0), elements});
    return py::dumps(py::with_state(py::call("numpy.core.multiarray", "_reconstruct", {}), state));
  };
  EXPECT_THAT(read(reconstructed(false)), ElementsAre(1, 2, 3, 4));
  EXPECT_THAT(read(reconstructed(true)), ElementsAre(1, 3, 2, 4));
  EXPECT_THAT(read(py::dumps(
                  py::call("numpy._core.numeric", "_frombuffer", {elements, py::dtype("i4"), shape, py::text("F")}))),
              ElementsAre(1, 3, 2, 4));
  EXPECT_THAT(read(py::dumps(py::call("numpy.core.multiarray", "scalar", {py::dtype("i2", ">"), py::bytes("\1\2")}))),
              ElementsAre(258));
}

TEST(PlainPickle, ReadsProtocol2sBytes) {
  const auto scalar = [](const std::string& utf8) {
    const std::string bytes = py::call("_codecs", "encode", {py::text(utf8), py::text("latin1")});
    return py::dumps(py::call("numpy.core.multiarray", "scalar", {py::dtype("f4"), bytes}));
  };
  EXPECT_THAT(read(scalar("\0\0\xC2\x80\xC3\x80"s)), ElementsAre(-4));
  EXPECT_THAT(reading(scalar("\xE2\x82\xAC")), FailsWith("not Latin-1"));
}

TEST(PlainPickle, SaysWhyATensorCannotBeRead) {
  const std::string storage = embedded(py::torch_legacy(py::storage("k"), {{"k", {1}}}));
  const auto rebuilding = [](const std::string& function, const py::Values& arguments) {
    return reading(py::dumps(py::call("torch._utils", function, arguments)));
  };
  EXPECT_THAT(rebuilding("_rebuild_qtensor", {}), FailsWith("not a plain tensor", "float32"));
  EXPECT_THAT(rebuilding("_rebuild_tensor", {py::storage("k")}), FailsWith("part of an unpacked .pt"));
  EXPECT_THAT(rebuilding("_rebuild_tensor", {py::kNone}), FailsWith("has no storage"));
  EXPECT_THAT(rebuilding("_rebuild_tensor", {storage}), FailsWith("lacks its shape"));
  EXPECT_THAT(rebuilding("_rebuild_tensor", {storage, py::kNone, ")", ")"}), FailsWith("not an integer"));
  EXPECT_THAT(reading(py::dumps(py::torch_tensor(storage, {1 << 20, 1 << 20}, {0, 0}))), FailsWith("far more memory"));
}

}  // namespace
}  // namespace gan::checkpoint
