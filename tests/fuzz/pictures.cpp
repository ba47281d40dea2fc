#include "tests/fuzz/pictures.h"

#include "media/encode_picture.h"
#include "media/read_picture.h"
#include "tests/support/files.h"

namespace gan::fuzz {

void read_picture(const Bytes& bytes) {
  using enum media::Format;
  media::Picture picture = media::decode_picture(bytes.view, "input", media::MetadataKept::kAll);
  picture.width = picture.height = 1;
  picture.samples.resize(picture.channels * picture.depth / 8);
  for (const media::Format format : {kPng, kJpeg, kTiff}) media::encode_picture("input", picture, format);
}

Seeds picture_seeds() {
  Seeds seeds;
  for (const char* name : {"animated.gif", "icc_lab.tif", "inks.jpg", "inks.tif", "interlaced.gif", "lab16.tif",
                           "p3.avif", "pq.avif", "scan.avif", "scan.jpg", "scan.png", "scan.tif", "scan.webp",
                           "tagged.heic", "tall_progressive.jpg", "tall_restarts.jpg"}) {
    seeds[name] = test::read_bytes(test::source_path(std::string("tests/data/pictures/") + name));
  }
  return seeds;
}

}  // namespace gan::fuzz
