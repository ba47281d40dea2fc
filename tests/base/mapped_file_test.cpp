#include "base/mapped_file.h"

#include "tests/support/files.h"

namespace gan {
namespace {

TEST(MappedFile, OneThatIsCutShortOrSavedOverWhileItIsReadIsAnError) {
  const test::TempDir folder;
  const std::filesystem::path file = folder / "model.pkl";
  const auto last_byte_after = [&](const std::function<void()>& change) {
    test::write_bytes(file, std::string(1 << 20, 'a'));
    std::filesystem::last_write_time(file, {});
    return read_mapped(file, [&](const Bytes& bytes) {
      change();
      return bytes.view.back();
    });
  };
  EXPECT_EQ(last_byte_after([] {}), 'a');
  EXPECT_THAT([&] { last_byte_after([&] { std::filesystem::resize_file(file, 10); }); },
              test::FailsWith("model.pkl: it changed while it was being read"));
  EXPECT_THAT([&] { last_byte_after([&] { test::write_bytes(file, std::string(1 << 20, 'b')); }); },
              test::FailsWith("model.pkl: it changed while it was being read"));
}

}  // namespace
}  // namespace gan
