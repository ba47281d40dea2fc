#include "base/error.h"
#include "base/text.h"
#include "imaging/resize.h"
#include "pipelines/restore/alignment.h"
#include "pipelines/restore/detection.h"
#include "pipelines/restore/face_image.h"
#include "pipelines/restore/gray.h"
#include "pipelines/restore/paste.h"
#include "pipelines/restore/source.h"

namespace gan::restore {
namespace {

using imaging::Similarity;

imaging::Size canvas_size(imaging::Size photo, const Settings& settings) {
  const imaging::Size size = settings.result_size(photo);
  if (size.area() > media::kMaxPixels && !settings.detect_only) {
    throw UserError(concat("the result would be ", size.width, "x", size.height, ", which is over ",
                           media::kMaxPixels / 1'000'000, " megapixels. Use a smaller --upscale."));
  }
  return size;
}

class WholePhoto : public FaceImage {
 public:
  WholePhoto(media::Picture picture, const Settings& settings, const Networks& networks)
      : settings_(settings),
        networks_(networks),
        source_(std::move(picture), networks.target.device),
        canvas_size_(canvas_size(source_.size(), settings)),
        working_(source_.rgb_bytes()) {
    if (!working_.can_hold_a_face) return;
    for (const Detection& found : find_faces(networks, working_.pixels, settings)) {
      const std::optional<Similarity> to_crop = alignment(found.landmarks);
      if (!to_crop) continue;  // Its landmarks lie in one spot, so it is no face.
      faces_.push_back({*to_crop});
      made_.faces.push_back(found.moved({1 / working_.enlargement, 0}));
    }
    made_.crops.resize(faces_.size());
    if (settings.detect_only) return;
    made_.restored_faces.resize(faces_.size());
    gray_ = !faces_.empty() && counts_as_gray(working_.original, settings.gray);
  }

  int faces() const override { return settings_.detect_only ? 0 : static_cast<int>(faces_.size()); }

  at::Tensor crop(int face) override {
    faces_[face].crop = cut_crop(working_.pixels, faces_[face].to_crop);
    if (settings_.keep_faces) made_.crops[face] = source_.face_picture(faces_[face].crop);
    return faces_[face].crop;
  }

  at::Tensor take(int face, const at::Tensor& restored) override {
    at::Tensor pixels = gray_ ? toned_like(faces_[face].crop, restored) : restored;
    if (settings_.keep_faces) made_.restored_faces[face] = source_.face_picture(pixels);
    return pixels;
  }

  void paste(int face, const at::Tensor& pixels, const at::Tensor& classes) override {
    const Face done = std::exchange(faces_[face], {});
    const Similarity to_canvas = Similarity::resizing(static_cast<double>(kFaceSize.width) / pixels.size(1))
                                     .then(done.to_crop.inverse())
                                     .then(Similarity::resizing(settings_.upscale / working_.enlargement));
    pasted_.push_back(restore::paste(colours_of(canvas()), pixels, classes, to_canvas, settings_.upscale));
  }

  RestoredImage finish() override {
    if (settings_.detect_only) {
      for (int face = 0; face < std::ssize(faces_); ++face) {
        crop(face);
        faces_[face] = {};
      }
      return std::move(made_);
    }
    if (settings_.draw_boxes) {
      for (const Pasted& pasted : pasted_) draw_box(colours_of(canvas()), pasted);
    }
    source_.give(canvas(), settings_.compare, made_);
    return std::move(made_);
  }

 private:
  struct Face {
    Similarity to_crop;
    at::Tensor crop{};
  };

  /// Made when it is first needed, so that photos that wait for a batch hold none.
  const at::Tensor& canvas() {
    if (canvas_.defined()) return canvas_;
    canvas_ = source_.canvas(canvas_size_, settings_.gray == Gray::kOff || settings_.draw_boxes);
    if (settings_.upsample_background) {
      const at::Tensor colours = colours_of(canvas_);
      colours.copy_(fitted_to(colours, networks_.upsample({source_.rgb()}, settings_.upscale, settings_.tile).front()));
    }
    return canvas_;
  }

  const Settings& settings_;
  const Networks& networks_;
  Source source_;
  imaging::Size canvas_size_;
  WorkingPicture working_;
  bool gray_ = false;
  std::vector<Face> faces_;
  std::vector<Pasted> pasted_;
  at::Tensor canvas_;
  RestoredImage made_;
};

/// A photo that is only enlarged. It gives out no crops.
class UpscaledPhoto : public FaceImage {
 public:
  UpscaledPhoto(media::Picture picture, const Settings& settings, const Networks& networks) {
    const imaging::Size size = canvas_size({picture.width, picture.height}, settings);
    upscale::enlarged_size(networks.upscaler, {picture.width, picture.height});
    const Source source(std::move(picture), networks.target.device);
    source.give(imaging::resize_lanczos(upscale::enlarge(networks.upscaler, source.pixels(), settings.tile), size),
                settings.compare, made_);
  }

  int faces() const override { return 0; }
  at::Tensor crop(int /*face*/) override { return {}; }
  at::Tensor take(int /*face*/, const at::Tensor& /*restored*/) override { return {}; }
  RestoredImage finish() override { return std::move(made_); }

 private:
  RestoredImage made_;
};

}  // namespace

std::unique_ptr<FaceImage> upscaled_photo(media::Picture picture, const Settings& settings, const Networks& networks) {
  return std::make_unique<UpscaledPhoto>(std::move(picture), settings, networks);
}

std::unique_ptr<FaceImage> whole_photo(media::Picture picture, const Settings& settings, const Networks& networks) {
  return std::make_unique<WholePhoto>(std::move(picture), settings, networks);
}

}  // namespace gan::restore
