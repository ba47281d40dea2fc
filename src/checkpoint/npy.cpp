#include "checkpoint/npy.h"

#include <utility>

#include "checkpoint/byte_reader.h"
#include "checkpoint/content_error.h"
#include "checkpoint/npy_header.h"
#include "checkpoint/tensor_view.h"

namespace gan::checkpoint {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr std::string_view kExtension = ".npy";
constexpr std::string_view kSplitIt = "Split it into smaller files.";

std::string_view take_header(ByteReader& input) {
  const int major = input.read<uint8_t>();
  const int minor = input.read<uint8_t>();
  if (major < 1 || major > 3) {
    throw ContentError(
        "its .npy version is ", major, ".", minor,
        ", and only 1 to 3 can be read. Save it again with numpy.lib.format.write_array(version=(1, 0)).");
  }
  return major == 1 ? input.take_counted<uint16_t>() : input.take_counted<uint32_t>();
}

TensorView view_of(const Bytes& bytes) {
  check_file_size(bytes.view.size(), kSplitIt);
  if (!bytes.view.starts_with(kMagic)) throw ContentError("this is not a .npy file. Write it with numpy.save.");
  ByteReader input(bytes.view);
  input.take(kMagic.size());
  NpyHeader header = parse_npy_header(take_header(input));
  const std::string_view elements = input.take(byte_count(header.layout.shape, header.type));
  return {{elements, bytes.owner}, header.type, std::move(header.layout), header.big_endian};
}

Bytes expect_zip(Bytes bytes) {
  check_file_size(bytes.view.size(), kSplitIt);
  if (!bytes.view.starts_with("PK")) throw ContentError("this is not a .npz file. Write it with numpy.savez.");
  return bytes;
}

}  // namespace

Array parse_npy(const Bytes& bytes) { return to_array(view_of(bytes)); }

NpzFile::NpzFile(const Bytes& bytes)
    : budget_(bytes.view.size(), "Save it uncompressed, with numpy.savez."), archive_(expect_zip(bytes), budget_) {
  for (const std::string& member : archive_.names()) {
    if (member.ends_with(kExtension)) names_.push_back(member.substr(0, member.size() - kExtension.size()));
  }
  if (names_.empty()) throw ContentError("this zip archive holds no NumPy array. Write it with numpy.savez.");
}

Array NpzFile::read(const std::string& name) {
  const std::string member = name + std::string(kExtension);
  if (!archive_.contains(member)) {
    throw ContentError("it has no array named ", excerpt(name), ", but others, such as ", excerpt(names_.front()),
                       ". Save the array under that name.");
  }
  const TensorView view = view_of(archive_.read(member, ZipArchive::Checksum::kAlways));
  if (!view.is_plain()) budget_.spend(view.size(), sizeof(float));
  return to_array(view);
}

}  // namespace gan::checkpoint
