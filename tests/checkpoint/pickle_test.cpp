#include "checkpoint/pickle.h"

#include "tests/checkpoint/pickles.h"
#include "tests/checkpoint/samples.h"

namespace gan::checkpoint {
namespace {

namespace py = test::py;
using std::string_literals::operator""s;
using test::FailsWith;

class PickleTest : public testing::Test {
 protected:
  const Value& loads(const std::string& instructions) {
    ByteReader input(files_.emplace_back(py::dumps(instructions)));
    return *read_pickle(input, arena_).root;
  }

  auto loading(const std::string& instructions) {
    return [=, this] { loads(instructions); };
  }

 private:
  std::deque<std::string> files_;
  ValueArena arena_;
};

TEST_F(PickleTest, ReadsEverySpellingOfANumber) {
  EXPECT_EQ(loads("K\xFF").number(), 255);
  EXPECT_EQ(loads("M\x01\xFF").number(), 65281);
  EXPECT_EQ(loads("J\xFE\xFF\xFF\xFF").number(), -2);
  EXPECT_EQ(loads("I-5000000000\n").number(), -5e9);
  EXPECT_EQ(loads("\x8A\x00"s).number(), 0);
  EXPECT_EQ(loads("\x8A\x02\x00\xFF"s).number(), -256);
  EXPECT_EQ(loads("\x8B" + py::counted("\xFF\x00"s)).number(), 255);
  EXPECT_EQ(loads("G\x3F\xF8\0\0\0\0\0\0"s).number(), 1.5);
  EXPECT_EQ(loads("\x88").number(), 1);
  EXPECT_EQ(loads("\x89").number(), 0);
  EXPECT_TRUE(loads("\x8A\x09ninebytes").is<HugeInteger>());
}

TEST_F(PickleTest, ReadsEverySpellingOfTextAndBytes) {
  for (const char* opcode : {"\x8C", "C", "U"}) EXPECT_EQ(loads(opcode + "\x02hi"s).text(), "hi");
  for (const char* opcode : {"X", "B", "T"}) EXPECT_EQ(loads(opcode + py::counted("hi")).text(), "hi");
  for (const char* opcode : {"\x8D", "\x8E", "\x96"}) {
    EXPECT_EQ(loads(opcode + py::raw<uint64_t>({2}) + "hi").text(), "hi");
  }
}

TEST_F(PickleTest, ReadsTuplesListsAndSets) {
  for (const char* code : {"K\1K\2\x86", "(K\1K\2t", "]K\1aK\2a", "](K\1K\2e", "\x8F(K\1K\2\x90", "(K\1K\2\x91"}) {
    const Value& sequence = loads(code);
    ASSERT_EQ(sequence.items().size(), 2);
    EXPECT_EQ(sequence.item(0).number(), 1);
    EXPECT_EQ(sequence.item(1).number(), 2);
    EXPECT_TRUE(sequence.item(2).is<Missing>());
  }
}

TEST_F(PickleTest, PopsAndDuplicates) { EXPECT_EQ(loads("K\7K\1"s + "0" + "(NN1" + "2\x86").item(1).number(), 7); }

TEST_F(PickleTest, TheLastEntryWinsAndOtherKeysArePassedOver) {
  const Value& dict = loads("}" + py::text("a") + "K\1s" + py::text("a") + "K\2s" + "K\5Ns");
  EXPECT_EQ(dict.entries().size(), 1);
  EXPECT_EQ(dict.entry("a").number(), 2);
}

TEST_F(PickleTest, ReadsPython2sOrderedDict) {
  const std::string pairs = py::tuple({py::tuple({"U\1k", "K\3"})});
  EXPECT_EQ(loads(py::call("collections", "OrderedDict", {pairs})).entry("k").number(), 3);
}

TEST_F(PickleTest, EveryHolderSeesAListThatIsFilledLater) {
  const Value& pair = loads("]\x94h\0K\7a\x86"s);
  EXPECT_EQ(&pair.item(0), &pair.item(1));
  EXPECT_EQ(pair.item(0).item(0).number(), 7);
}

TEST_F(PickleTest, AListMayHoldItself) {
  const Value& list = loads("]q\1h\1a");
  EXPECT_EQ(&list.item(0), &list);
}

TEST_F(PickleTest, SharingDoesNotMultiplyTheWork) {
  std::string doublings = "N";
  for (int i = 0; i < 100; ++i) doublings += "2\x86";
  EXPECT_EQ(loads(doublings).depth, 100);
}

TEST_F(PickleTest, WritesCallsDownAndMakesNone) {
  const test::TempDir folder;
  const std::string command = "touch " + (folder / "called").string();
  const Value& call = loads(py::with_state(py::call("os", "system", {py::text(command)}), "K\4"));
  EXPECT_TRUE(call.made_by("os", "system"));
  EXPECT_EQ(call.argument(0).text(), command);
  EXPECT_EQ(call.state().number(), 4);
  EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
}

TEST_F(PickleTest, MatchesAPackageByWholeWords) {
  const Value& object = loads(py::text("torch_utils.misc") + py::text("Thing") + "\x93)}\x92");
  EXPECT_TRUE(object.made_by("torch_utils", "Thing"));
  EXPECT_FALSE(object.made_by("torch", "Thing"));
}

TEST_F(PickleTest, SaysWhatIsBroken) {
  const std::map<std::string, std::string> causes = {
      {"\xFF", "unknown instruction at byte 3"},
      {"", "runs out of values"},
      {"N(\x85", "runs out of values"},
      {"Nt", "lacks a mark"},
      {"NNa", "appends to what is not a list"},
      {"NNb", "treats a plain value as an object"},
      {"}(Nu", "a key with no value"},
      {"h\1", "never stored"},
      {"Nr\xFF\xFF\xFF\xFF", "impossible memo index"},
  };
  for (const auto& [code, cause] : causes) EXPECT_THAT(loading(code), FailsWith("damaged", cause, "again"));
}

TEST_F(PickleTest, ChecksALengthAgainstWhatIsLeft) {
  EXPECT_THAT(loading("\x8E" + py::raw<uint64_t>({UINT64_MAX})), FailsWith("cut short", "ends at byte 12"));
  EXPECT_THAT(loading("cos"), FailsWith("cut short"));
}

TEST_F(PickleTest, HoldsItsLimits) {
  EXPECT_EQ(loads("N" + std::string(kMaxNesting, '\x85')).depth, kMaxNesting);
  EXPECT_THAT(loading("N" + std::string(kMaxNesting + 1, '\x85')), FailsWith("limit", "more than 200 deep"));
  EXPECT_THAT(loading(std::string(kMaxPickleSteps, '(')), FailsWith("limit", "instructions"));
  EXPECT_THAT(loading(py::dict({{std::string(2000, 'k'), py::kNone}})), FailsWith("limit", "a key is longer"));
}

TEST_F(PickleTest, AChainThatGrowsFromItsEndIsFreedWithoutRecursion) {
  constexpr int kLength = 100'000;
  std::string code = "]q\0"s;
  for (int i = 0; i < kLength; ++i) code += "]q\1a0h\1";
  int length = 0;
  for (const Value* link = &loads(code + "h\0"s); !link->items().empty(); link = &link->item(0)) ++length;
  EXPECT_EQ(length, kLength);
}

}  // namespace
}  // namespace gan::checkpoint
