#include "tests/fuzz/latent_seeds.h"

#include "tests/checkpoint/npy_files.h"
#include "tests/checkpoint/samples.h"
#include "tests/checkpoint/zips.h"

namespace gan::fuzz {

Seeds latent_seeds() {
  namespace py = test::py;
  const std::string row = test::npy_of({1, 1, 1, 1});
  const std::string array = py::numpy_array(test::filled({1, 1, 2, 2}, 1));
  const std::string matrix = py::torch_tensor(py::storage("0"), {2, 2}, {2, 1});
  const std::string map = py::torch_tensor(py::storage("0"), {1, 1, 2, 2}, {4, 4, 2, 1});
  const std::string steps = py::dict({{"a.jpg", py::tuple({array, array})}, {"b.jpg", py::tuple({array})}});
  const std::string photo = py::dict({{"img", map}, {"latent", matrix}, {"noise", py::tuple({map, map})}});
  const auto torch_zip = [](const std::string& root) {
    return test::zip_of({{"a/data.pkl", py::dumps(root)}, {"a/data/0", py::raw<float>({1, 2, 3, 4})}});
  };
  return {
      {"row.npy", row},
      {"steps.npy", test::npy_of_object(steps)},
      {"steps.npz", test::zip_of({{"latents.npy", test::npy_of_object(steps)}})},
      {"photos.npz", test::zip_of({{"a.png.npy", row}, {"b.png.npy", row}})},
      {"projected.npz", test::zip_of({{"w.npy", row}, {"noise.b4.conv1.npy", row}})},
      {"ganspace.npz", test::zip_of({{"lat_comp.npy", row}, {"lat_stdev.npy", row}, {"act_comp.npy", row}})},
      {"projector.pt", torch_zip(py::dict({{"a.png", photo}, {"b.png", photo}}))},
      {"shared_noise.pt",
       py::torch_legacy(py::dict({{"a", matrix}, {"b", matrix}, {"noises", py::tuple({map})}}), {{"0", {1, 2, 3, 4}}})},
      {"z.pt", torch_zip(py::dict({{"z", py::tuple({matrix})}}))},
      {"factor.pt", torch_zip(py::dict({{"ckpt", py::text("g.pt")}, {"eigvec", matrix}}))},
      {"named.pkl", py::dumps(py::dict({{"lat_comp", array},
                                        {"latent_space", py::text("W")},
                                        {"edit_type", py::text("latent")},
                                        {"edit_start", py::integer(0)},
                                        {"edit_end", py::integer(2)}}))},
  };
}

}  // namespace gan::fuzz
