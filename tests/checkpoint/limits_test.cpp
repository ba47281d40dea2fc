// Small files that ask for much time or memory.
#include "checkpoint/limits.h"

#include <sys/resource.h>

#include <cstdlib>

#include "base/mapped_file.h"
#include "checkpoint/checkpoint.h"
#include "checkpoint/npy.h"
#include "tests/checkpoint/pickles.h"
#include "tests/checkpoint/samples.h"
#include "tests/checkpoint/zips.h"
#include "tests/support/sanitizer.h"

namespace gan::checkpoint {
namespace {

namespace py = test::py;
using test::FailsWith;
using test::zip_of;

/// Decodes the tensors that the root lists.
void open(const std::string& file) {
  Checkpoint checkpoint(test::in_memory(file));
  for (const Value* item : checkpoint.root().items()) checkpoint.tensor(*item);
}

auto opening(const std::string& file) {
  return [=] { open(file); };
}

std::string repeated(const std::string& text, size_t times) { return join(std::vector(times, text), ""); }

std::string deflated(const std::string& root) { return zip_of({{"x/data.pkl", py::dumps(root)}}, ZIP_CM_DEFLATE); }

/// Overwrites a 32-bit field of the last record with that signature.
std::string with_field(std::string zip, std::string_view signature, size_t offset, size_t value) {
  return zip.replace(zip.rfind(signature) + offset, 4, py::raw<uint32_t>({static_cast<uint32_t>(value)}));
}

TEST(Limits, EveryReaderRefusesAFileOver8GiB) {
  const test::TempDir folder;
  test::write_bytes(folder / "sparse", "");
  std::filesystem::resize_file(folder / "sparse", kMaxFileBytes + 1);
  const Bytes bytes = map_file(folder / "sparse");
  EXPECT_THAT([&] { Checkpoint{bytes}; }, FailsWith("larger than 8 GiB"));
  EXPECT_THAT([&] { parse_safetensors(bytes); }, FailsWith("larger than 8 GiB"));
  EXPECT_THAT([&] { parse_npy(bytes); }, FailsWith("larger than 8 GiB"));
  EXPECT_THAT([&] { NpzFile{bytes}; }, FailsWith("larger than 8 GiB"));
}

TEST(Limits, ASharedTensorCountsEachTime) {
  const auto shared = [](size_t times) {
    const std::string mebibyte = py::torch_tensor(py::storage("k"), {1 << 18}, {0});
    return py::torch_legacy(py::tuple({mebibyte, std::string(times - 1, '2')}), {{"k", {1}}});
  };
  EXPECT_NO_THROW(open(shared(64)));
  EXPECT_THAT(opening(shared(65)), FailsWith("limit", "far more memory"));
}

TEST(Limits, ThePicklesOfALegacyFileShareTheirInstructions) {
  const std::string half = std::string(kMaxPickleSteps / 2, '(') + py::kNone;
  std::string file = py::torch_legacy(half, {});
  EXPECT_NO_THROW(open(file));
  file.replace(file.find(py::dict({})), py::dict({}).size(), half);
  EXPECT_THAT(opening(file), FailsWith("limit", "more than 2000000 instructions"));
}

TEST(Limits, NamesAndDecimalsAreShort) {
  const std::string digits(kMaxKeyBytes + 1, '1');
  for (const std::string& root :
       {py::name(digits, "f"), py::name("m", digits), py::text("m") + py::text(digits) + "\x93", "I" + digits + "\n"}) {
    EXPECT_THAT(opening(py::dumps(root)), FailsWith("limit", "longer than 1024 bytes"));
  }
}

TEST(Limits, AZipMemberCountsWithTheLargerOfItsSizes) {
  constexpr size_t kPackedSize = 20;
  constexpr size_t kInflatedSize = 24;
  const std::string file = deflated(std::string(1000, 'N'));
  for (const size_t field : {kPackedSize, kInflatedSize}) {
    EXPECT_THAT(opening(with_field(file, "PK\1\2", field, 1 << 30)), FailsWith("limit", "far more memory"));
  }
}

TEST(Limits, AZipMemberCannotOutgrowTheSizeThatItStates) {
  constexpr size_t kInflatedSize = 24;
  const std::string file = with_field(deflated(std::string(1 << 20, 'N')), "PK\1\2", kInflatedSize, 100);
  EXPECT_THAT(opening(file), FailsWith("damaged", "size or checksum"));
}

TEST(Limits, AZipHasOneSmallDirectory) {
  const std::string file = deflated(py::kNone);
  EXPECT_THAT(opening(file + file.substr(file.rfind("PK\5\6"))), FailsWith("several directories"));

  test::ZipMembers members;
  for (char letter = 'a'; letter <= 'z'; ++letter) members[std::string(50'000, letter)] = "";
  EXPECT_THAT(opening(zip_of(members)), FailsWith("limit", "directory is larger than 1 MiB"));

  constexpr size_t kDirectorySize64 = 40;
  constexpr size_t kEnd64Offset = 8;
  std::string zip64 = test::read_bytes(test::sample("views_zip64.pth"));
  zip64.insert(zip64.rfind("PK\6\6"), 2 * kMaxZipDirectoryBytes, '\0');
  zip64 = with_field(zip64, "PK\6\7", kEnd64Offset, zip64.rfind("PK\6\6"));
  EXPECT_THAT(opening(with_field(zip64, "PK\6\6", kDirectorySize64, kMaxZipDirectoryBytes + 1)),
              FailsWith("limit", "directory is larger than 1 MiB"));
}

long peak_mebibytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss / 1024;
}

/// For a process of its own, which is killed if it takes too long. A sanitizer's memory would be counted as the
/// reader's, so under one the file need only open.
[[noreturn]] void exit_with_whether_it_opens_cheaply(const std::string& file) {
  constexpr rlimit kSeconds = {20, 20};
  setrlimit(RLIMIT_CPU, &kSeconds);
  const long idle = peak_mebibytes();
  open(file);
  std::_Exit(test::kSanitized || peak_mebibytes() - idle < 500 ? 0 : 1);
}

TEST(Limits, TheDearestFilesWithinThemTakeSecondsAndUnder500MiB) {
  const std::string deep_tuples =
      repeated(py::kNone + std::string(kMaxNesting - 1, '\x85'), kMaxPickleSteps / kMaxNesting - 1);
  const std::string bomb = deflated(py::bytes(std::string(60 << 20, '\0')) + deep_tuples + py::kNone);

  py::Values pairs;
  for (int i = 0; i < 1000; ++i) pairs.push_back(py::tuple({py::text(concat(std::string(1000, 'k'), i)), py::kNone}));
  const std::string one_more = py::call("collections", "OrderedDict", {"h\1"});
  const std::string shared_entries = py::dumps(py::tuple(pairs) + "q\1" + repeated(one_more, 1900));

  const std::string header = R"({"__metadata__": {"a": [)" + repeated("{},", kMaxJsonBytes / 3 - 100) + "{}]}}";
  const std::string empty_objects = py::raw<uint64_t>({header.size()}) + header;

  for (const std::string& file : {bomb, shared_entries, empty_objects}) {
    EXPECT_EXIT(exit_with_whether_it_opens_cheaply(file), testing::ExitedWithCode(0), "") << file.size();
  }
}

}  // namespace
}  // namespace gan::checkpoint
