#include "base/process.h"

#include <csignal>

#include "tests/support/files.h"

namespace gan {
namespace {

using Pipe = Process::Pipe;

std::string read_all(Process& process) {
  std::string output(1 << 16, '\0');
  output.resize(process.read(output));
  return output;
}

TEST(Process, ArgumentsArriveAsTheyAre) {
  Process process(find_program("printf").value(), {"<%s>", "a b", "$HOME *", "", "照片"}, Pipe::kFromOutput);
  EXPECT_EQ(read_all(process), "<a b><$HOME *><><照片>");
  EXPECT_EQ(process.wait().failure, "");
}

TEST(Process, TakesMoreInputThanAPipeHolds) {
  Process process("/bin/sh", {"-c", "wc -c >&2"}, Pipe::kToInput);
  EXPECT_TRUE(process.write(std::string(3'000'000, 'x')));
  EXPECT_EQ(process.wait().last_words, "3000000");
}

TEST(Process, AFloodOfErrorsBlocksNothingAndItsFirstAndLastLinesAreKept) {
  Process process("/bin/sh", {"-c", "seq 300000 >&2; echo done; exit 3"}, Pipe::kFromOutput);
  EXPECT_EQ(read_all(process), "done\n");
  const Process::Outcome outcome = process.wait();
  EXPECT_EQ(outcome.failure, "exited with status 3");
  EXPECT_EQ(outcome.last_words, "1\n299998\n299999\n300000");
}

TEST(Process, WritingToOneThatDiedFailsWithoutASignal) {
  Process process("/bin/sh", {"-c", "kill -9 $$"}, Pipe::kToInput);
  EXPECT_FALSE(process.write(std::string(3'000'000, 'x')));
  EXPECT_EQ(process.wait().failure, "was killed by signal 9");
}

TEST(Process, OneDoesNotHoldAnothersPipeOpen) {
  Process first("/bin/sh", {"-c", "cat"}, Pipe::kToInput);
  Process second("/bin/sh", {"-c", "cat"}, Pipe::kToInput);
  EXPECT_EQ(first.wait().failure, "");
  EXPECT_EQ(second.wait().failure, "");
}

TEST(Process, DestructionLeavesNoProcess) {
  int id = 0;
  {
    Process process("/bin/sh", {"-c", "echo $$; exec sleep 1000 >&-"}, Pipe::kFromOutput);
    id = std::stoi(read_all(process));
    EXPECT_EQ(kill(id, 0), 0);
  }
  EXPECT_EQ(kill(id, 0), -1);
}

TEST(Process, AMissingProgramIsNamed) {
  const test::TempDir folder;
  EXPECT_EQ(find_program("no-such-program-anywhere"), std::nullopt);
  EXPECT_THAT([&] { Process(folder / "absent", {}, Pipe::kToInput); }, test::FailsWith("absent: cannot start it"));
}

}  // namespace
}  // namespace gan
