#include "base/error.h"
#include "base/text.h"
#include "imaging/resize.h"
#include "media/read_picture.h"
#include "pipelines/restore/face_image.h"
#include "pipelines/restore/gray.h"
#include "pipelines/restore/source.h"

namespace gan::restore {
namespace {

class AlignedFace : public FaceImage {
 public:
  AlignedFace(media::Picture picture, const Settings& settings, at::Device device, at::Tensor holes)
      : settings_(settings), source_(std::move(picture), device), holes_(std::move(holes)) {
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

  at::Tensor take(int /*face*/, const at::Tensor& restored) override {
    const bool gray = settings_.task == Task::kRestore && counts_as_gray(crop_, settings_.gray);
    face_ = gray ? toned_like(crop_, restored) : restored;
    return {};
  }

  RestoredImage finish() override {
    const at::Tensor canvas =
        source_.canvas(kFaceSize, settings_.task == Task::kColorize || settings_.gray == Gray::kOff);
    const at::Tensor colours = colours_of(canvas);
    const at::Tensor face = fitted_to(colours, face_);
    colours.copy_(holes_.defined() ? face.to(at::kInt).where(holes_, colours.to(at::kInt)) : face);
    RestoredImage made;
    source_.give(canvas, settings_.compare, made);
    return made;
  }

 private:
  const Settings& settings_;
  Source source_;
  at::Tensor holes_, crop_, face_;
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
