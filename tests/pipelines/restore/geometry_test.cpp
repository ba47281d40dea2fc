// Resizing, alignment, toning and pasting, against OpenCV's results in the original.
#include <ATen/ops/tensor.h>
#include <nlohmann/json.hpp>

#include "imaging/resize.h"
#include "imaging/warp.h"
#include "pipelines/restore/alignment.h"
#include "pipelines/restore/gray.h"
#include "pipelines/restore/paste.h"
#include "tests/ops/support.h"
#include "tests/pipelines/restore/goldens.h"

namespace gan::restore {
namespace {

using imaging::Point;
using imaging::Similarity;
using test::every_seventh;
using test::within;

nlohmann::json fits() {
  return nlohmann::json::parse(test::read_bytes(test::golden_path("geometry_fits.json")))["fits"];
}

Similarity fit_of(const nlohmann::json& golden) {
  imaging::FivePoints points;
  for (size_t i = 0; i < points.size(); ++i)
    points[i] = {golden["landmarks"][i][0].get<double>(), golden["landmarks"][i][1].get<double>()};
  return alignment(points).value();
}

TEST(Alignment, FitsAsTheOriginalDoes) {
  ASSERT_EQ(fits().size(), 16);
  for (const nlohmann::json& golden : fits()) {
    const Similarity fit = fit_of(golden);
    const std::vector<std::vector<double>> matrix = golden["matrix"];
    EXPECT_LT(std::abs(fit.factor - Point(matrix[0][0], matrix[1][0])), 1e-6);
    EXPECT_LT(std::abs(fit.shift - Point(matrix[0][2], matrix[1][2])), 1e-6);
  }
}

TEST(Alignment, LandmarksInOneSpotHaveNoFit) {
  EXPECT_FALSE(alignment({}));
  EXPECT_FALSE(alignment({Point(NAN, 0), Point(NAN, 0), Point(NAN, 0), Point(NAN, 0), Point(1, 1)}));
}

class Geometry : public test::OnDevice {
 protected:
  static at::Tensor picture(const std::string& name) { return test::golden_picture(name, device()); }
  static at::Tensor repeated(const at::Tensor& x) { return x.repeat_interleave(2, 0).repeat_interleave(2, 1); }

  /// Pastes as the original places faces: it shifts them by half the factor, unless they were upsampled.
  static std::vector<Pasted> paste_both(const at::Tensor& canvas, const std::array<at::Tensor, 2>& faces, int upscale) {
    const double growth = faces[0].size(0) / 512.0;
    const double offset = upscale > 1 && growth == 1 ? upscale / 2.0 : 0;
    std::vector<Pasted> pasted;
    for (size_t i = 0; i < faces.size(); ++i) {
      const Similarity to_canvas =
          Similarity{1 / growth, 0}.then(fit_of(fits()[i]).inverse()).then({upscale, {offset, offset}});
      pasted.push_back(paste(canvas, faces[i], picture("labels").select(2, 0), to_canvas, upscale));
    }
    return pasted;
  }

  /// The original truncates where we round, which is half a level on the faces.
  static testing::AssertionResult as_pasted(const at::Tensor& actual, const at::Tensor& expected) {
    return within(actual, expected, 2, 0.5);
  }

  std::map<std::string, at::Tensor> goldens_ = test::read_goldens("geometry");
};

TEST_P(Geometry, ResizesAndCropsExactly) {
  const at::Tensor working = WorkingPicture(picture("photo")).pixels;
  EXPECT_TRUE(within(working, picture("geometry_working"), 0));
  EXPECT_TRUE(within(every_seventh(imaging::resize_linear(working, {855, 640})), goldens_["resize_linear_855x640"], 0));
  EXPECT_TRUE(within(imaging::resize_area(picture("photo"), {147, 110}), goldens_["resize_area_147x110"], 1, 0.01));
  EXPECT_TRUE(within(every_seventh(cut_crop(working, fit_of(fits()[0]))), goldens_["crop0"], 0));
  EXPECT_TRUE(within(cut_crop(working, fit_of(fits()[1])), picture("geometry_crop1"), 0));
}

TEST_P(Geometry, Pastes) {
  const at::Tensor face = picture("face");
  const at::Tensor canvas = picture("geometry_working");
  const at::Tensor doubled = imaging::resize_linear(canvas, {1368, 1024});
  paste_both(canvas, {face, face}, 1);
  EXPECT_TRUE(as_pasted(canvas, picture("geometry_paste_x1")));
  const std::vector<Pasted> pasted = paste_both(doubled, {face, face}, 2);
  EXPECT_TRUE(as_pasted(doubled, picture("geometry_paste_x2")));
  for (const Pasted& place : pasted) draw_box(doubled, place);
  EXPECT_TRUE(as_pasted(every_seventh(doubled), goldens_["paste_x2_box"]));
}

TEST_P(Geometry, PastesUpsampledFaces) {
  const at::Tensor face = repeated(picture("face"));
  const at::Tensor canvas = imaging::resize_lanczos(repeated(picture("photo")), {1368, 1024});
  paste_both(canvas, {face, face}, 2);
  EXPECT_TRUE(as_pasted(every_seventh(canvas), goldens_["paste_x2_upsampled"]));
}

TEST_P(Geometry, TonesFacesLikeATintedPhoto) {
  const at::Tensor tint = at::tensor({75, 60, 50}).to(device(), at::kByte);
  const at::Tensor photo = picture("photo").narrow(2, 1, 1).floor_divide(2).add(tint);
  EXPECT_TRUE(counts_as_gray(photo, Gray::kAuto));
  EXPECT_FALSE(counts_as_gray(picture("photo"), Gray::kAuto));
  const at::Tensor canvas = WorkingPicture(photo).pixels;
  const auto toned = [&](size_t i) { return toned_like(cut_crop(canvas, fit_of(fits()[i])), picture("face")); };
  const std::array faces{toned(0), toned(1)};
  EXPECT_TRUE(within(every_seventh(faces[0]), goldens_["gray_face0"].clamp(0, 255), 1e-3));
  paste_both(canvas, faces, 1);
  EXPECT_TRUE(as_pasted(every_seventh(canvas), goldens_["gray_paste_x1"]));
}

// The canvas has 10^12 pixels, all in the memory of one, so only a cost by the face's area can get through it.
TEST_P(Geometry, AFaceCostsItsOwnAreaAndNotTheCanvas) {
  const at::Tensor canvas = picture("face").new_zeros({1, 1, 3}).expand({1'000'000, 1'000'000, 3});
  const Similarity to_canvas{{0.3, 0.1}, {600'000, 700'000}};
  EXPECT_TRUE(cut_crop(canvas, to_canvas.inverse()).eq(0).all().item<bool>());
  const imaging::Region region = imaging::footprint(kFaceSize, to_canvas, imaging::size_of(canvas));
  EXPECT_LT(region.size.area(), 220 * 220);
  const at::Tensor banded = picture("face").new_zeros({2'000'000, 3}).as_strided(canvas.sizes(), {3, 3, 1});
  EXPECT_NEAR(paste(banded, picture("face"), picture("labels").select(2, 0), to_canvas, 1).area, 512 * 512 / 10.0,
              1000);
}
GAN_ON_EACH_DEVICE(Geometry);

}  // namespace
}  // namespace gan::restore
