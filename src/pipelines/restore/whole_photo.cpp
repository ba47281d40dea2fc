#include "base/error.h"
#include "base/text.h"
#include "imaging/resize.h"
#include "pipelines/restore/face_image.h"
#include "pipelines/restore/gray.h"
#include "pipelines/restore/numbered_photo.h"
#include "pipelines/restore/paste.h"
#include "pipelines/restore/source.h"
#include "pipelines/restore/warnings.h"

namespace gan::restore {
namespace {

using imaging::Similarity;

imaging::Size canvas_size(imaging::Size photo, const Settings& settings) {
  const imaging::Size size = settings.result_size(photo);
  if (size.area() > media::kMaxPixels && !settings.detect_only) {
    throw UserError(concat("the result would be ", size.width, "x", size.height, ", which is over ",
                           media::kMaxPixels / 1'000'000, " megapixels. Use a smaller --upscale."));
  }
  constexpr int64_t kMostPixelsInAll = 4 * media::kMaxPixels;
  if (std::cmp_greater(size.area() * settings.results(), kMostPixelsInAll) && !settings.detect_only) {
    throw UserError(concat("its ", settings.results(), " results would together be over ", kMostPixelsInAll / 1'000'000,
                           " megapixels. Give -w fewer values, or use a smaller --upscale."));
  }
  return size;
}

class WholePhoto : public FaceImage {
 public:
  WholePhoto(media::Picture picture, const Settings& settings, const Networks& networks, FaceFinder& finder)
      : settings_(settings),
        networks_(networks),
        source_(std::move(picture), networks.target.device),
        canvas_size_(canvas_size(source_.size(), settings)),
        found_(finder.find(source_.rgb_bytes())),
        crops_(found_.chosen.size()) {
    const WorkingPicture& working = found_.working;
    for (const AlignedDetection& face : found_.chosen) made_.faces.push_back(face.found.moved(working.to_photo()));
    made_.turn = working.turn;
    warn_of_faces(found_, settings, made_.warnings);
    if (crops_.empty()) return;
    made_.crops.resize(crops_.size());
    if (!settings.detect_only) {
      made_.restored_faces.assign(settings.results(), made_.crops);
      gray_ = counts_as_gray(working.original, settings.gray);
    }
    if (!gray_) warn_of_sepia(working.original, settings, made_.warnings);
  }

  int faces() const override { return settings_.detect_only ? 0 : static_cast<int>(crops_.size()); }

  at::Tensor crop(int face) override {
    crops_[face] = cut_crop(found_.working.pixels, found_.chosen[face].to_crop);
    if (settings_.keep_faces) made_.crops[face] = source_.face_picture(crops_[face]);
    return crops_[face];
  }

  at::Tensor take(int face, size_t result, const at::Tensor& restored) override {
    at::Tensor pixels = gray_ ? toned_like(crops_[face], restored) : restored;
    if (settings_.keep_faces) {
      made_.restored_faces[result][face] = source_.face_picture(blended(crops_[face], pixels, settings_.blend));
    }
    return pixels;
  }

  void paste(int face, size_t result, const at::Tensor& pixels, const at::Tensor& classes) override {
    crops_[face].reset();
    const Similarity to_canvas = Similarity::resizing(static_cast<double>(kFaceSize.width) / pixels.size(1))
                                     .then(found_.chosen[face].to_crop.inverse())
                                     .then(Similarity::resizing(settings_.upscale / found_.working.enlargement))
                                     .then(Similarity::unturning(canvas_size_, found_.working.turn));
    const Pasted pasted =
        restore::paste(colours_of(canvases()[result]), pixels, classes, to_canvas, settings_.upscale, settings_.blend);
    if (settings_.draw_boxes && result == 0) boxes_.push_back(pasted);
  }

  RestoredImage finish() override {
    if (settings_.detect_only) {
      for (int face = 0; face < std::ssize(crops_); ++face) {
        crop(face);
        crops_[face].reset();
      }
      if (settings_.shows_numbers()) {
        made_.numbered = source_.face_picture(numbered_photo(found_.working.original, made_.faces, made_.turn));
      }
      return std::move(made_);
    }
    for (const at::Tensor& canvas : canvases()) {
      for (const Pasted& box : boxes_) draw_box(colours_of(canvas), box);
    }
    source_.give(canvases(), settings_.compare, made_);
    return std::move(made_);
  }

 private:
  /// One for each fidelity. They are made when first needed, so that photos that wait for a batch hold none.
  const std::vector<at::Tensor>& canvases() {
    if (!canvases_.empty()) return canvases_;
    const at::Tensor canvas = source_.canvas(canvas_size_, settings_.gray == Gray::kOff || settings_.draw_boxes);
    if (settings_.upsample_background) {
      const at::Tensor colours = colours_of(canvas);
      colours.copy_(fitted_to(colours, networks_.upsample({source_.rgb()}, settings_.upscale, settings_.tile).front()));
    }
    canvases_.push_back(canvas);
    while (canvases_.size() < settings_.results()) canvases_.push_back(canvas.clone());
    return canvases_;
  }

  const Settings& settings_;
  const Networks& networks_;
  Source source_;
  imaging::Size canvas_size_;
  FoundFaces found_;
  std::vector<at::Tensor> crops_;  ///< each is held only until its face is pasted
  bool gray_ = false;
  std::vector<Pasted> boxes_;
  std::vector<at::Tensor> canvases_;
  RestoredImage made_;
};

/// A photo that is only enlarged. It gives out no crops.
class UpscaledPhoto : public FaceImage {
 public:
  UpscaledPhoto(media::Picture picture, const Settings& settings, const Networks& networks) {
    const imaging::Size size = canvas_size({picture.width, picture.height}, settings);
    upscale::enlarged_size(networks.upscaler, {picture.width, picture.height});
    const Source source(std::move(picture), networks.target.device);
    source.give({imaging::resize_lanczos(upscale::enlarge(networks.upscaler, source.pixels(), settings.tile), size)},
                settings.compare, made_);
  }

  int faces() const override { return 0; }
  at::Tensor crop(int /*face*/) override { return {}; }
  at::Tensor take(int /*face*/, size_t /*result*/, const at::Tensor& /*restored*/) override { return {}; }
  RestoredImage finish() override { return std::move(made_); }

 private:
  RestoredImage made_;
};

}  // namespace

std::unique_ptr<FaceImage> upscaled_photo(media::Picture picture, const Settings& settings, const Networks& networks) {
  return std::make_unique<UpscaledPhoto>(std::move(picture), settings, networks);
}

std::unique_ptr<FaceImage> whole_photo(media::Picture picture, const Settings& settings, const Networks& networks,
                                       FaceFinder& finder) {
  return std::make_unique<WholePhoto>(std::move(picture), settings, networks, finder);
}

}  // namespace gan::restore
