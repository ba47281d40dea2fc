#include "checkpoint/latents.h"

#include "tests/checkpoint/npy_files.h"
#include "tests/checkpoint/samples.h"
#include "tests/checkpoint/zips.h"

namespace gan::checkpoint {
namespace {

namespace py = test::py;
using test::FailsWith;
using testing::ElementsAre;

std::string latent_of(float level, int64_t width = 3) { return py::numpy_array(test::filled({2, width}, level)); }

/// The first number of each entry.
std::vector<float> levels_in(const std::string& bytes, LatentKeys keys = kWKeys) {
  LatentFile file(test::in_memory(bytes), keys);
  std::vector<float> levels(file.size());
  for (size_t entry = 0; entry < file.size(); ++entry) levels[entry] = file.latents(entry).values()[0];
  return levels;
}

TEST(LatentFile, ADictOfPhotosGivesTheLastStepOfEachInAnyContainer) {
  const std::string steps = py::tuple({latent_of(9), latent_of(8), latent_of(1)});
  for (const std::string& dict :
       {py::dict({{"a.JPG", steps}, {"b.png", latent_of(2, 4)}}),
        py::dict({{"ann", steps}, {"bob", py::tuple({latent_of(2)})}, {"steps", py::integer(3)}}),
        py::dict(
            {{"a", py::dict({{"img", latent_of(7, 5)}, {"latent", steps}})}, {"b", py::dict({{"w", latent_of(2)}})}}),
        py::dict({{"latents", py::dict({{"0", steps}, {"1", latent_of(2)}})}, {"other", latent_of(7)}})}) {
    EXPECT_THAT(levels_in(py::dumps(dict)), ElementsAre(1, 2));
    EXPECT_THAT(levels_in(test::npy_of_object(dict)), ElementsAre(1, 2));
    EXPECT_THAT(levels_in(test::zip_of({{"arr_0.npy", test::npy_of_object(dict)}})), ElementsAre(1, 2));
  }
  EXPECT_THAT(levels_in(py::dumps(py::dict({{"me", steps}}))), ElementsAre(1));
  EXPECT_THAT(levels_in(test::zip_of({{"a.jpg.npy", test::npy_of({1})}, {"b.jpg.npy", test::npy_of({2})}})),
              ElementsAre(1, 2));
}

TEST(LatentFile, WhatMayNotBePhotosIsRefused) {
  const std::string list = py::tuple({latent_of(1), latent_of(2)});
  EXPECT_THAT([&] { levels_in(test::npy_of_object(list)); }, FailsWith("holds a list"));
  EXPECT_THAT([&] { levels_in(py::dumps(py::dict({{"w", list}}))); }, FailsWith("holds a list"));
  EXPECT_THAT([] { levels_in(py::dumps(py::dict({{"bias", latent_of(1)}, {"weight", latent_of(1, 4)}}))); },
              FailsWith("'bias', 'weight'", "nothing named w"));
  EXPECT_THAT([] { levels_in(py::dumps(py::dict({{"w", latent_of(1)}, {"w_avg", latent_of(2)}})), kZKeys); },
              FailsWith("nothing named z"));
  EXPECT_THAT([] { levels_in(test::npy_of_object(py::call("os", "system", {py::text("true")}))); },
              FailsWith("holds no array"));
}

TEST(LatentFile, NoiseMayBeSharedByThePhotos) {
  const std::string maps = py::tuple({py::numpy_array(test::filled({1, 1, 4, 4}, 5)), latent_of(6)});
  LatentFile file(test::in_memory(py::dumps(py::dict({{"a.png", latent_of(1)}, {"noises", maps}}))), kWKeys);
  ASSERT_EQ(file.size(), 1);
  test::expect_same_tensors(file.noise(0, {"first"}),
                            {{"first", test::filled({4, 4}, 5)}, {"1", test::filled({2, 3}, 6)}});
}

TEST(LatentFile, ABankMayBeADictInANpy) {
  const std::string bank = test::npy_of_object(py::dict({{"ckpt", py::text("g.pt")}, {"eigvec", latent_of(1)}}));
  EXPECT_THAT(parse_directions(test::in_memory(bank)).directions.shape, ElementsAre(3, 2));
}

}  // namespace
}  // namespace gan::checkpoint
