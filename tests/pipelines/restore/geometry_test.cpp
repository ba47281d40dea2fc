// Resizing, alignment, toning and pasting, against OpenCV's results in the original.
#include <ATen/ops/arange.h>
#include <ATen/ops/tensor.h>
#include <nlohmann/json.hpp>

#include "imaging/masks.h"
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

TEST_P(Geometry, ErodesByTheDefinition) {
  const at::Tensor x =
      at::arange(13 * 9, at::TensorOptions(device())).mul(37).remainder(101).view({13, 9, 1}).to(at::kFloat);
  for (const int64_t size : {1, 2, 3, 6, 7, 30}) {
    const at::Tensor eroded = imaging::erode(x, size);
    const auto window = [&](const at::Tensor& of, int axis, int64_t at) {
      return of.slice(axis, std::max<int64_t>(at - size / 2, 0), at + size - size / 2);
    };
    for (int64_t i = 0; i < x.numel(); ++i) {
      ASSERT_EQ(eroded[i / 9][i % 9].item<float>(), window(window(x, 0, i / 9), 1, i % 9).min().item<float>()) << size;
    }
  }
  EXPECT_TRUE(imaging::erode(x, 0).equal(imaging::erode(x, 3)));
}

TEST_P(Geometry, AFlatPictureStaysFlatAtAnySizeAndDepth) {
  for (const at::ScalarType type : {at::kByte, at::kUInt16, at::kFloat}) {
    for (const imaging::Size from : {imaging::Size{1, 1}, {2, 131}, {300, 7}}) {
      const at::Tensor flat = picture("face").new_full({from.height, from.width, 2}, 200).to(type);
      const auto expect_flat = [](const at::Tensor& x) {
        EXPECT_TRUE(within(x, x.new_full(x.sizes(), 200, at::kFloat), 1e-3));
      };
      for (const imaging::Size to : {imaging::Size{1, 1}, {129, 3}, {5, 260}}) {
        expect_flat(imaging::resize_linear(flat, to));
        expect_flat(imaging::resize_area(flat, to));
        expect_flat(imaging::resize_lanczos(flat, to));
        expect_flat(imaging::warp(flat, {{0.8, 0.7}, {3, -2}}, {-4, 1, to}, {200, 200}));
        expect_flat(imaging::warp(flat, {1, {5000, 0}}, {0, 0, to}, {200, 200}));
      }
      expect_flat(imaging::blur(flat, 21));
    }
  }
}
GAN_ON_EACH_DEVICE(Geometry);

using PictureKernels = test::OnGpu;

TEST_F(PictureKernels, GiveWhatTheCpuDoes) {
  test::Draw draw(5);
  const auto any_size = [&] { return imaging::Size{draw.between(1, 150), draw.between(1, 150)}; };
  const auto any_point = [&] { return Point(draw.between(-999, 999), draw.between(-999, 999)) / 700.0; };
  for (int trial = 0; trial < 60; ++trial) {
    SCOPED_TRACE(trial);
    const imaging::Size from = any_size(), to = any_size();
    const at::Tensor shades =
        draw.normal({draw.between(1, 4), from.height, from.width}).sigmoid().mul(255).permute({1, 2, 0});
    const auto agree = [&](at::ScalarType type, double tolerance, const auto& operation) {
      const at::Tensor picture = imaging::in_type(shades, type);
      return within(operation(picture.to(device())), operation(picture), tolerance);
    };
    const Similarity move{any_point(), 30.0 * any_point()};
    const imaging::Region region{draw.between(-40, 10), draw.between(-40, 10), to};
    const std::vector<float> border(trial % 2 == 0 ? shades.size(2) : 0, 77);
    const auto warped = [&](const at::Tensor& x) { return imaging::warp(x, move, region, border); };
    EXPECT_TRUE(agree(at::kByte, 0, warped));
    EXPECT_TRUE(agree(at::kUInt16, 1, warped));
    EXPECT_TRUE(agree(at::kFloat, 1e-3, warped));
    EXPECT_TRUE(agree(at::kByte, 0, [&](const at::Tensor& x) { return imaging::resize_linear(x, to); }));
    EXPECT_TRUE(agree(at::kFloat, 1e-3, [&](const at::Tensor& x) { return imaging::blur(x, 1 + 2 * trial); }));
  }
}

}  // namespace
}  // namespace gan::restore
