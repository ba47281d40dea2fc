#include "pipelines/restore/source.h"

#include <ATen/ops/from_blob.h>

#include "base/system.h"
#include "imaging/resize.h"

namespace gan::restore {
namespace {

at::Tensor view_of(media::Picture& picture, const std::function<void(void*)>& release) {
  return at::from_blob(picture.samples.data(), {picture.height, picture.width, picture.channels}, release,
                       at::TensorOptions(picture.depth == 16 ? at::kUInt16 : at::kByte));
}

/// A buffer of zeros. A large one is first touched on all threads, so that `resize` meets no page faults: on one thread
/// those take longer than restoring a large photo's faces.
std::vector<uint8_t> room_for(int64_t bytes) {
  constexpr int64_t kLargeBytes = 16 << 20;
  std::vector<uint8_t> room;
  room.reserve(bytes);
  prefer_huge_pages(room.data(), bytes);
  if (bytes >= kLargeBytes) at::from_blob(room.data(), {bytes}, at::kByte).zero_();
  room.resize(bytes);
  return room;
}

/// Joins pictures of one shape and type, from left to right.
media::Picture side_by_side(const std::vector<at::Tensor>& parts, const media::Metadata& metadata) {
  const at::Tensor& first = parts.front();
  media::Picture picture{.width = static_cast<int>(first.size(1) * std::ssize(parts)),
                         .height = static_cast<int>(first.size(0)),
                         .channels = static_cast<int>(first.size(2)),
                         .depth = static_cast<int>(8 * first.element_size()),
                         .samples = room_for(first.nbytes() * parts.size()),
                         .metadata = metadata};
  const std::vector<at::Tensor> places = view_of(picture, [](void*) {}).split(first.size(1), 1);
  for (size_t i = 0; i < parts.size(); ++i) places[i].copy_(parts[i]);
  return picture;
}

bool has_alpha(const at::Tensor& picture) { return picture.size(2) % 2 == 0; }

}  // namespace

at::Tensor colours_of(const at::Tensor& canvas) { return canvas.narrow(2, 0, canvas.size(2) < 3 ? 1 : 3); }

at::Tensor fitted_to(const at::Tensor& colours, const at::Tensor& rgb) {
  const at::Tensor fitting = colours.size(2) == 1 ? imaging::in_type(rgb, at::kFloat).mean(2, true) : rgb;
  return imaging::in_type(fitting, colours.scalar_type());
}

at::Tensor blended(const at::Tensor& before, const at::Tensor& after, double share) {
  if (share == 1) return after;
  return imaging::rounded(before.to(at::kFloat).lerp(after.to(at::kFloat), share), after.scalar_type());
}

Source::Source(media::Picture picture, at::Device device) : metadata_(std::move(picture.metadata)) {
  const auto owner = std::make_shared<media::Picture>(std::move(picture));
  pixels_ = view_of(*owner, [owner](void*) {}).to(device);
}

at::Tensor Source::rgb() const { return colours_of(pixels_).expand({-1, -1, 3}); }

at::Tensor Source::rgb_bytes() const { return imaging::in_type(colours_of(pixels_), at::kByte).expand({-1, -1, 3}); }

at::Tensor Source::opacity() const {
  if (!has_alpha(pixels_)) return pixels_.new_ones({1, 1, 1}, at::kFloat);
  return imaging::in_type(pixels_.slice(2, -1), at::kFloat).div(255);
}

at::Tensor Source::canvas(imaging::Size size, bool in_colour) const {
  const at::Tensor resized = imaging::resize_linear(pixels_, size);
  if (!in_colour || resized.size(2) >= 3) return resized.is_same(pixels_) ? resized.clone() : resized;
  at::Tensor widened = resized.new_empty({size.height, size.width, resized.size(2) + 2});
  colours_of(widened).copy_(colours_of(resized));
  if (has_alpha(resized)) widened.select(2, 3).copy_(resized.select(2, 1));
  return widened;
}

void Source::give(std::vector<at::Tensor> canvases, bool compare, RestoredImage& made) const {
  const imaging::Size grown = imaging::size_of(canvases.front());
  media::Metadata metadata = metadata_;
  if (metadata.density) {
    metadata.density->x *= static_cast<double>(grown.width) / size().width;
    metadata.density->y *= static_cast<double>(grown.height) / size().height;
  }
  for (const at::Tensor& result : canvases) made.results.push_back(side_by_side({result}, metadata));
  if (!compare) return;
  canvases.insert(canvases.begin(), canvas(grown, canvases.front().size(2) >= 3));
  made.comparison = side_by_side(canvases, metadata);
}

media::Picture Source::face_picture(const at::Tensor& face) const {
  return side_by_side({imaging::in_type(face, at::kByte)}, {metadata_.profile, std::nullopt, metadata_.date});
}

}  // namespace gan::restore
