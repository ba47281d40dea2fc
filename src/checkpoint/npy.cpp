#include "checkpoint/npy.h"

#include <utility>

#include "checkpoint/byte_reader.h"
#include "checkpoint/content_error.h"

namespace gan::checkpoint {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr std::string_view kExtension = ".npy";
constexpr std::string_view kSplitIt = "Split it into smaller files.";

ByteReader open_npy(std::string_view bytes) {
  if (!bytes.starts_with(kMagic)) throw ContentError("this is not a .npy file. Write it with numpy.save.");
  return ByteReader(bytes);
}

std::string_view take_header(ByteReader& input) {
  input.take(kMagic.size());
  const int major = input.read<uint8_t>();
  const int minor = input.read<uint8_t>();
  if (major < 1 || major > 3) {
    throw ContentError(
        "its .npy version is ", major, ".", minor,
        ", and only 1 to 3 can be read. Save it again with numpy.lib.format.write_array(version=(1, 0)).");
  }
  return major == 1 ? input.take_counted<uint16_t>() : input.take_counted<uint32_t>();
}

Bytes expect_zip(Bytes bytes) {
  check_file_size(bytes.view.size(), kSplitIt);
  if (!bytes.view.starts_with("PK")) throw ContentError("this is not a .npz file. Write it with numpy.savez.");
  return bytes;
}

}  // namespace

NpyStart parse_npy_start(std::string_view bytes) {
  ByteReader input = open_npy(bytes);
  NpyHeader header = parse_npy_header(take_header(input));
  return {std::move(header), input.offset()};
}

TensorView view_npy(const Bytes& bytes) {
  check_file_size(bytes.view.size(), kSplitIt);
  auto [header, offset] = parse_npy_start(bytes.view);
  ByteReader input(bytes.view);
  input.take(offset);
  const std::string_view elements = input.take(byte_count(header.layout.shape, header.type));
  return {{elements, bytes.owner}, header.type, std::move(header.layout), header.big_endian};
}

Array parse_npy(const Bytes& bytes) { return to_array(view_npy(bytes)); }

std::optional<Bytes> pickle_in_npy(const Bytes& bytes) {
  ByteReader input = open_npy(bytes.view);
  if (!describes_objects(take_header(input))) return std::nullopt;
  Bytes pickle = bytes;
  pickle.view.remove_prefix(input.offset());
  return pickle;
}

NpzFile::NpzFile(const Bytes& bytes)
    : budget_(bytes.view.size(), "Save it uncompressed, with numpy.savez."), archive_(expect_zip(bytes), budget_) {
  for (const std::string& member : archive_.names()) {
    if (member.ends_with(kExtension)) names_.push_back(member.substr(0, member.size() - kExtension.size()));
  }
  if (names_.empty()) throw ContentError("this zip archive holds no NumPy array. Write it with numpy.savez.");
}

Bytes NpzFile::member(const std::string& name) {
  const std::string member = name + std::string(kExtension);
  if (!archive_.contains(member)) {
    throw ContentError("it has no array named ", excerpt(name), ", but others, such as ", excerpt(names_.front()),
                       ". Save the array under that name.");
  }
  return archive_.read(member, ZipArchive::Checksum::kAlways);
}

TensorView NpzFile::view(const std::string& name) { return view_npy(member(name)); }

Array NpzFile::read(const std::string& name) {
  const TensorView stored = view(name);
  if (!stored.is_plain()) budget_.spend(stored.size(), sizeof(float));
  return to_array(stored);
}

}  // namespace gan::checkpoint
