// The parts of a projection: its optimiser, NVIDIA's schedules and penalty, and the cutting of a target.
#include <ATen/ops/stack.h>

#include "base/text.h"
#include "hub/network.h"
#include "imaging/resize.h"
#include "models/make_generator.h"
#include "pipelines/project/lbfgs.h"
#include "pipelines/project/search.h"
#include "pipelines/project/target.h"
#include "tests/support/devices.h"
#include "tests/support/files.h"
#include "tests/support/tensors.h"

namespace gan::test {
namespace {

using project::Lbfgs;

TEST(Lbfgs, FindsTheBottomOfRosenbrocksValleyAndBacksOutOfWhatIsNotFinite) {
  Lbfgs search(2, /*longest_step=*/8);
  double least = INFINITY;
  int refused = 0;
  for (int step = 0; step < 80; ++step) {
    const double x = search.point()[0] - 1.2, y = search.point()[1] + 1;
    const double loss = y > 1.5 ? NAN : std::pow(1 - x, 2) + 100 * std::pow(y - x * x, 2);
    refused += std::isnan(loss) ? 1 : 0;
    least = std::min(least, loss);
    search.learn(loss, {2 * (x - 1) - 400 * x * (y - x * x), 200 * (y - x * x)});
  }
  EXPECT_GT(refused, 0);
  EXPECT_LT(least, 1e-10);
}

TEST(Schedule, IsNvidias) {
  for (const auto& [step, rate, jitter] : {std::tuple(0, 0.0, 0.05),
                                           {25, 0.05, 0.046722},
                                           {50, 0.1, 0.043556},
                                           {375, 0.1, 0.0125},
                                           {750, 0.1, 0.0},
                                           {875, 0.05, 0.0},
                                           {999, 3.9478e-6, 0.0}}) {
    const project::Schedule schedule(step, 1000);
    EXPECT_NEAR(schedule.rate, rate, 1e-9) << step;
    EXPECT_NEAR(schedule.jitter, jitter, 1e-6) << step;
  }
}

TEST(Target, FfhqsSquareFollowsTheEyesAndTheMouth) {
  const project::Square square =
      project::ffhq_square({{{204.3, 100.8}, {246.6, 102.7}, {224.8, 129.4}, {203.3, 139.1}, {245.7, 140.5}}});
  EXPECT_LT(std::abs(square.centre - imaging::Point(225.355, 105.555)), 1e-3);
  EXPECT_LT(std::abs(square.half - imaging::Point(84.632, 3.002)), 1e-3);
}

class ProjectionParts : public OnDevice {};

TEST_P(ProjectionParts, TheNoisePenaltyIsNvidias) {
  const auto goldens = read_tensors(source_path("tests/data/projection/gradients.safetensors"));
  const auto generator =
      models::make_generator(hub::open_network(source_path("tests/data/checkpoints/sg2.pkl")), {device()});
  const project::NoiseLayout layout(generator->info());
  const at::Tensor noise = layout.joined(generator->const_noise()).requires_grad_();
  const at::Tensor penalty = layout.penalty(noise);
  penalty.backward();
  EXPECT_LE(relative_distance(penalty, goldens.at("sg2.penalty")), 1e-4);
  EXPECT_LE(
      relative_distance(layout.maps_of(noise.grad()).at("b64.conv1"), goldens.at("sg2.penalty_gradient.b64.conv1")),
      1e-4);

  const at::Tensor changed = noise.detach().mul(3).add(1);
  layout.normalise(changed);
  for (const auto& [layer, map] : layout.maps_of(changed)) {
    EXPECT_NEAR(map.mean().item<double>(), 0, 1e-5) << layer;
    EXPECT_NEAR(map.square().mean().item<double>(), 1, 1e-5) << layer;
  }
}

TEST_P(ProjectionParts, ATargetIsCutAndResizedAsByPillow) {
  const std::filesystem::path data = source_path("tests/data");
  for (const auto& [name, shape] : {std::pair("small", weights::PictureShape{48, 48, 3}), {"gray", {24, 48, 1}}}) {
    const at::Tensor target = project::read_target(data / "metrics/p500x375.png", shape, device(), nullptr);
    EXPECT_LE(largest_difference(target, read_pixels(data / concat("projection/pillow_", name, ".png"))), 1) << name;
  }
  const at::Tensor larger = imaging::resize_antialiased(read_pixels(data / "metrics/p32.png").to(device()), {45, 50});
  EXPECT_LE(largest_difference(larger, read_pixels(data / "projection/pillow_large.png")), 1);
}

TEST_P(ProjectionParts, ASquareShowsThePointsThatItCovers) {
  // Red and green tell each pixel's place.
  const at::Tensor ramp = at::arange(1000, at::kFloat).div(4).expand({1000, 1000});
  const at::Tensor photo = at::stack({ramp, ramp.t(), ramp.mul(0)}, 2).round().to(device(), at::kByte);
  for (const project::Square square : {project::Square{{400, 500}, {30, 10}}, {{520, 480}, {200, -90}}}) {
    const at::Tensor crop = project::crop_square(photo, square, 32).cpu();
    for (const auto& [column, row] : {std::pair(3, 4), {28, 9}, {15, 27}}) {
      const imaging::Point place =
          square.centre + square.half * imaging::Point((2 * column + 1) / 32.0 - 1, (2 * row + 1) / 32.0 - 1);
      EXPECT_NEAR(crop[row][column][0].item<double>(), place.real() / 4, 1);
      EXPECT_NEAR(crop[row][column][1].item<double>(), place.imag() / 4, 1);
    }
  }
  // Past the photo's left edge lies its reflection, and no black.
  const at::Tensor overhanging = project::crop_square(photo.flip(1), {{20, 500}, {100, 0}}, 32).select(2, 0).cpu();
  EXPECT_NEAR(overhanging[16][28].item<double>(), (999 - 98.1) / 4, 1);
  EXPECT_GT(overhanging.min().item<double>(), 220);
}
GAN_ON_EACH_DEVICE(ProjectionParts);

}  // namespace
}  // namespace gan::test
