#include "base/error.h"
#include "base/text.h"
#include "imaging/resize.h"
#include "media/read_picture.h"
#include "pipelines/restore/face_image.h"
#include "pipelines/restore/gray.h"
#include "pipelines/restore/source.h"
#include "pipelines/restore/warnings.h"

namespace gan::restore {
namespace {

class AlignedFace : public FaceImage {
 public:
  AlignedFace(media::Picture picture, const Settings& settings, at::Device device, at::Tensor holes)
      : settings_(settings), source_(std::move(picture), device), holes_(std::move(holes)), faces_(settings.results()) {
    const imaging::Size size = source_.size();
    if (settings.task != Task::kRestore && size != kFaceSize) {
      throw UserError(concat("it is ", size.width, "x", size.height, ", but must be an aligned face of 512x512. ",
                             "`gan-generate restore --detect-only` cuts those from photos."));
    }
    crop_ = imaging::resize_linear(source_.rgb_bytes(), kFaceSize);
    if (settings.task != Task::kInpaint) return;
    if (!holes_.defined()) holes_ = crop_.eq(255).all(2, true);
    if (!holes_.any().item<bool>()) {
      throw UserError("no pixel is pure white, so there is nothing to fill. Paint the holes white, or give a --mask.");
    }
    crop_ = crop_.masked_fill(holes_, 255);
  }

  int faces() const override { return 1; }

  at::Tensor crop(int /*face*/) override { return crop_; }

  at::Tensor take(int /*face*/, size_t result, const at::Tensor& restored) override {
    const bool gray = settings_.task == Task::kRestore && counts_as_gray(crop_, settings_.gray);
    faces_[result] = gray ? toned_like(crop_, restored) : restored;
    return {};
  }

  RestoredImage finish() override {
    std::vector<at::Tensor> canvases;
    canvases.reserve(faces_.size());
    for (const at::Tensor& face : faces_) canvases.push_back(canvas_with(face));
    RestoredImage made;
    source_.give(std::move(canvases), settings_.compare, made);
    if (settings_.task == Task::kRestore) warn_of_sepia(crop_, settings_, made.warnings);
    return made;
  }

 private:
  at::Tensor canvas_with(const at::Tensor& restored) const {
    at::Tensor canvas = source_.canvas(kFaceSize, settings_.task == Task::kColorize || settings_.gray == Gray::kOff);
    const at::Tensor colours = colours_of(canvas);
    const at::Tensor face = blended(colours, fitted_to(colours, restored), settings_.blend);
    colours.copy_(holes_.defined() ? face.to(at::kInt).where(holes_, colours.to(at::kInt)) : face);
    return canvas;
  }

  const Settings& settings_;
  Source source_;
  at::Tensor holes_, crop_;
  std::vector<at::Tensor> faces_;  ///< for each fidelity
};

}  // namespace

std::unique_ptr<FaceImage> aligned_face(media::Picture picture, const Settings& settings, at::Device device,
                                        const at::Tensor& holes) {
  return std::make_unique<AlignedFace>(std::move(picture), settings, device, holes);
}

at::Tensor read_holes(const std::filesystem::path& mask, at::Device device) {
  const Source source(media::read_picture(mask), device);
  if (source.size() != kFaceSize) {
    throw UserError(concat(mask.string(), ": it is ", source.size().width, "x", source.size().height,
                           ", but a mask must be 512x512, and white where the holes are."));
  }
  at::Tensor holes = source.rgb_bytes().to(at::kFloat).mean(2, true).mul_(source.opacity()).ge(128);
  if (const bool all = holes.all().item<bool>(); all || !holes.any().item<bool>()) {
    throw UserError(concat(mask.string(), ": ", all ? "all" : "none",
                           " of it is light. Paint the holes white, on black or on a transparent layer."));
  }
  return holes;
}

}  // namespace gan::restore
