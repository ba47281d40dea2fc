// Opening and converting CodeFormer and the networks around it.
#include "pipelines/convert/convert_model.h"
#include "tests/support/recipe.h"
#include "tests/weights_convert/checkpoints.h"
#include "weights/checks.h"
#include "weights/model_folder.h"

namespace gan::convert {
namespace {

namespace py = test::py;
using checkpoint::Arrays;
using test::FailsWith;
using weights::FixedNetwork;

std::filesystem::path recipe(const std::string& name) {
  return test::source_path("tests/data/codeformer/" + name + ".json");
}

class FaceFiles : public testing::Test {
 protected:
  /// As a pickled state dict, the way that training on several GPUs saves it.
  std::filesystem::path saved(const Arrays& tensors) const {
    test::write_bytes(file_, py::dumps(py::dict({{"params_ema", test::state_dict(tensors, "module.")}})));
    return file_;
  }

  auto opening(const Arrays& tensors) const {
    return [this, tensors] { open_any_model(saved(tensors)); };
  }

  test::TempDir folder_;
  std::filesystem::path file_ = folder_ / "net.pth";
  Arrays detector_ = test::expand_recipe(recipe("retinaface_mobile025"));
};

// The recipes have the names and shapes that the original's strict loading demands.
TEST(FaceShapes, AreTheOriginals) {
  using enum FixedNetwork;
  const std::map<std::string, FixedNetwork> networks{{"restoration", kRestoration},
                                                     {"colorization", kColorization},
                                                     {"inpainting", kInpainting},
                                                     {"retinaface_resnet50", kResNetDetector},
                                                     {"retinaface_mobile025", kMobileDetector},
                                                     {"parsenet", kParser},
                                                     {"rrdbnet_x2", kUpsampler}};
  for (const auto& [name, network] : networks) {
    weights::Shapes shapes;
    const auto document = nlohmann::json::parse(test::read_bytes(recipe(name)));
    for (const nlohmann::json& tensor : document["tensors"]) tensor["shape"].get_to(shapes[tensor["name"]]);
    std::erase_if(shapes, [](const auto& entry) { return entry.first.ends_with(".num_batches_tracked"); });
    EXPECT_EQ(weights::tensor_shapes(network), shapes) << name;
    EXPECT_EQ(names_of(network).network, network);
    const weights::FixedModel model{"", network, {}};
    EXPECT_EQ(
        std::get<weights::FixedModel>(weights::parse_model_json(weights::model_json(model).dump(), "")).architecture,
        network);
  }
}

TEST_F(FaceFiles, ConvertAndOpenAgain) {
  convert_model(saved(detector_), {folder_ / "out"});
  const weights::FixedModel model = open_fixed_model(folder_ / "out", FixedNetwork::kMobileDetector);
  EXPECT_EQ(model.source.name, "net.pth");
  EXPECT_EQ(model.source.sha256.size(), 64);
  std::erase_if(detector_, [](const auto& entry) { return entry.first.ends_with(".num_batches_tracked"); });
  test::expect_same_tensors(model.tensors, detector_);
  test::expect_same_tensors(open_fixed_model(saved(detector_), FixedNetwork::kMobileDetector).tensors, detector_);
  EXPECT_EQ(weights::model_json(model)["architecture"].dump(), R"({"variant":"mobile0.25"})");
}

TEST_F(FaceFiles, LoadingIsStrict) {
  const auto with = [&](const std::string& name, const checkpoint::Array& tensor) {
    Arrays tensors = detector_;
    tensors[name] = tensor;
    return opening(tensors);
  };
  EXPECT_THAT(with("fc.weight", test::filled({1}, 0)),
              FailsWith("net.pth: tensor 'fc.weight' is no part of RetinaFace mobile0.25"));
  EXPECT_THAT(with("fpn.merge1.1.bias", test::filled({65}, 0)), FailsWith("has shape [65]", "needs [64]"));
  EXPECT_THAT(with("fpn.merge1.1.bias", test::filled({64}, NAN)), FailsWith("holds NaN"));
  EXPECT_THAT(with("fpn.merge1.1.running_var", test::filled({64}, -1)), FailsWith("negative variance"));
  detector_.erase("ssh3.conv7x7_3.0.weight");
  EXPECT_THAT(opening(detector_),
              FailsWith("'ssh3.conv7x7_3.0.weight' is missing", "detection_mobilenet0.25_Final.pth"));
}

TEST_F(FaceFiles, CodeFormersVariantsAreToldApart) {
  Arrays tensors{{"position_emb", test::filled({256, 512}, 0)},
                 {"quantize.embedding.weight", test::filled({512, 256}, 0)}};
  EXPECT_THAT(opening(tensors), FailsWith("net.pth: this is CodeFormer after training stage 2", "put codeformer.pth"));
  tensors["fuse_convs_dict.32.scale.0.bias"] = test::filled({256}, 0);
  EXPECT_THAT(opening(tensors), FailsWith("codeformer_inpainting.pth"));
  tensors["quantize.embedding.weight"] = test::filled({1024, 256}, 0);
  EXPECT_THAT(opening(tensors), FailsWith("codeformer_colorization.pth"));
  tensors["fuse_convs_dict.256.scale.0.bias"] = test::filled({128}, 0);
  EXPECT_THAT(opening(tensors), FailsWith("architecture of codeformer.pth"));
  tensors.erase("position_emb");
  tensors["generator.blocks.0.weight"] = test::filled({1}, 0);
  EXPECT_THAT(opening(tensors), FailsWith("stage 1", "VQGAN"));
}

TEST_F(FaceFiles, AreNotMistakenForGenerators) {
  EXPECT_THAT([&] { open_model(saved(detector_)); }, FailsWith("net.pth: this is RetinaFace", "gan-generate restore"));
  EXPECT_THAT([] { open_fixed_model(test::sample("sg3_t.pkl"), FixedNetwork::kParser); },
              FailsWith("StyleGAN3-T, and not ParseNet"));
}

}  // namespace
}  // namespace gan::convert
