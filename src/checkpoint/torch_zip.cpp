#include <memory>
#include <string>
#include <utility>

#include "checkpoint/pickle.h"
#include "checkpoint/torch_file.h"
#include "checkpoint/zip_archive.h"

namespace gan::checkpoint {
namespace {

/// The folder that holds every member, with its slash. Its name is arbitrary.
std::string top_folder(const ZipArchive& archive) {
  for (const std::string& name : archive.names()) {
    const size_t folder_length = name.find('/') + 1;
    if (folder_length > 0 && name.substr(folder_length) == "data.pkl") return name.substr(0, folder_length);
  }
  if (archive.contains("data.pkl")) {
    throw ContentError("this is an unpacked .pt file that was packed again without its folder. ", kNameThePackedFile);
  }
  throw ContentError(
      "this is a zip archive, but not one that torch.save wrote. Unpack it, and name the checkpoint "
      "inside.");
}

}  // namespace

TorchFile read_torch_zip(const Bytes& bytes, ValueArena& arena, Budget& budget) {
  const auto archive = std::make_shared<ZipArchive>(bytes, budget);
  const std::string folder = top_folder(*archive);
  if (archive->contains(folder + "constants.pkl")) {
    throw ContentError(
        "this is a TorchScript program, not a checkpoint. Use the file that it was exported from, or "
        "save its state_dict().");
  }
  if (archive->contains(folder + "byteorder") && archive->read(folder + "byteorder").view != "little") {
    throw ContentError("the file is not little-endian. Load it with PyTorch on this machine and save it again.");
  }
  const Bytes pickle = archive->read(folder + "data.pkl");
  ByteReader input(pickle.view);
  const Value* root = read_pickle(input, arena).root;
  auto storage = [archive, folder](std::string_view key) { return archive->read(concat(folder, "data/", key)); };
  const std::string record = concat(folder, kRecordMember);
  return {root, std::move(storage), pickle,
          archive->contains(record) ? archive->read(record, ZipArchive::Checksum::kAlways) : Bytes()};
}

}  // namespace gan::checkpoint
