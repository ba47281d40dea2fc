// One picture on its way through the networks. It gives out crops and takes faces back, so that whoever runs the
// networks can put the faces of several pictures in one batch. Failures are UserErrors that name no file.
#pragma once

#include <memory>

#include "imaging/pixels.h"
#include "pipelines/restore/face_finder.h"

namespace gan::restore {

class FaceImage {
 public:
  virtual ~FaceImage() = default;

  /// How many crops it has for the network.
  virtual int faces() const = 0;
  /// A face's crop, as bytes [512,512,3].
  virtual at::Tensor crop(int face) = 0;
  /// Takes the network's bytes for that crop and the fidelity of that `result`. Gives the face as it should look, if it
  /// is to be pasted.
  virtual at::Tensor take(int face, size_t result, const at::Tensor& restored) = 0;
  /// Takes that face again, perhaps enlarged, and the parser's classes. It is called once for each face and result,
  /// in the faces' order.
  virtual void paste(int /*face*/, size_t /*result*/, const at::Tensor& /*pixels*/, const at::Tensor& /*classes*/) {}
  /// Gives the result, once every face is back.
  virtual RestoredImage finish() = 0;
};

/// A photo, whose faces are looked for at once. `settings` and `networks` must outlive it.
std::unique_ptr<FaceImage> whole_photo(media::Picture picture, const Settings& settings, const Networks& networks,
                                       FaceFinder& finder);

/// A photo that is enlarged at once, and whose faces are left to the upscaler.
std::unique_ptr<FaceImage> upscaled_photo(media::Picture picture, const Settings& settings, const Networks& networks);

/// A picture that is one face's crop. `holes` is bool [512,512,1] for inpainting with a mask, and otherwise undefined.
std::unique_ptr<FaceImage> aligned_face(media::Picture picture, const Settings& settings, at::Device device,
                                        const at::Tensor& holes);

/// Reads the light, opaque pixels of the picture in that file, as `aligned_face` takes them.
at::Tensor read_holes(const std::filesystem::path& mask, at::Device device);

}  // namespace gan::restore
