// Finding the generator in a file, and refusing what is not StyleGAN2 or StyleGAN3.
#include "weights_convert/network.h"

#include "base/mapped_file.h"
#include "checkpoint/checkpoint.h"
#include "tests/support/captured_log.h"
#include "tests/weights/tiny_stylegan2.h"
#include "tests/weights_convert/checkpoints.h"
#include "tests/weights_convert/rosinality_form.h"
#include "tests/weights_convert/tensorflow_form.h"

namespace gan::convert {
namespace {

namespace py = test::py;
using checkpoint::Arrays;
using test::FailsWith;
using test::opening_pickled;
using test::record;
using test::state_dict;

Arrays tensors_in(const Bytes& bytes) {
  checkpoint::Checkpoint checkpoint(bytes);
  checkpoint::TensorViews views;
  for (const auto& [name, value] : find_network(checkpoint.root()).tensors)
    views.emplace(name, checkpoint.tensor(*value));
  return checkpoint::to_arrays(views);
}

Arrays tensors_in_pickled(const std::string& root) { return tensors_in(test::in_memory(py::dumps(root))); }

Arrays named(const std::vector<std::string>& names) {
  Arrays tensors;
  for (const std::string& name : names) tensors[name] = test::filled({1}, 1);
  return tensors;
}

TEST(FindNetwork, ReadsEveryKindOfViewThatTorchSaves) {
  const Arrays expected = checkpoint::read_safetensors(test::sample("views_expected.safetensors"));
  for (const char* file : {"views_zip.pth", "views_zip64.pth", "views_legacy.pth"}) {
    SCOPED_TRACE(file);
    test::expect_same_tensors(tensors_in(map_file(test::sample(file))), expected);
  }
}

TEST(FindNetwork, LooksInsideWrappersAndPrefersAveragedWeights) {
  const Arrays wanted = named({"a.weight"});
  const std::string other = state_dict(named({"other"}));
  const std::string plain_module =
      py::with_state(py::call("torch.nn", "Module", {}),
                     py::dict({{"_modules", py::dict({{"module", record(wanted)}, {"absent", py::kNone}})}}));
  for (const std::string& root : {
           state_dict(wanted, "module._orig_mod.module."),
           record(wanted),
           plain_module,
           py::dict({{"G", other}, {"D", other}, {"G_ema", record(wanted)}}),
           py::dict({{"G", record(wanted)}, {"G_ema", py::kNone}}),
           py::dict({{"params", other}, {"params_ema", state_dict(wanted)}}),
           py::dict({{"model", py::text("a name")}, {"generator", py::dict({{"state_dict", state_dict(wanted)}})}}),
           py::dict({{"args", py::call("argparse", "Namespace", {})}, {"g_ema", state_dict(wanted)}}),
       }) {
    test::expect_same_tensors(tensors_in_pickled(root), wanted);
  }
}

Arrays under(const std::map<std::string, Arrays>& networks) {
  Arrays all;
  for (const auto& [prefix, tensors] : networks) {
    for (const auto& [name, tensor] : tensors) all[prefix + name] = tensor;
  }
  return all;
}

TEST(FindNetwork, FindsTheGeneratorByItsTensorsWhereverItLies) {
  const Arrays mapping = named({"fc0.weight"}), synthesis = named({"b4.const", "b4.conv1.bias"});
  const Arrays wanted = under({{"mapping.", mapping}, {"synthesis.", synthesis}});
  const Arrays training = named({"synthesis.b4.const"}), critic = named({"b4.conv.weight"});
  const std::string dict = state_dict(wanted);
  const std::vector<std::string> roots = {
      py::dict({{"netG", dict}, {"netD", state_dict(critic)}}),
      py::dict({{"model_state_dict", dict}, {"epoch", py::integer(3)}}),
      py::dict({{"model", state_dict(critic)}, {"runs", py::tuple({py::kNone, py::dict({{"best", dict}})})}}),
      "}" + py::integer(100) + dict + "s",
      py::with_state(py::call("argparse", "Namespace", {}), py::dict({{"net", record(wanted)}})),
      py::dict({{"G", state_dict(training)}, {"G_ema", py::tuple({dict})}}),
      py::dict({{"G", record(wanted) + "q\1"}, {"G_ema", "h\1"}}),
      py::dict({{"netG", state_dict(training)}, {"netGEma", dict}}),
      py::dict({{"state_dict", state_dict(under({{"G.", training}, {"D.", critic}, {"G_ema.", wanted}}))}}),
      state_dict(under({{"ema.online_model.", training}, {"ema.ema_model.module.", wanted}})),
      state_dict(under({{"schema.", training}, {"g_running/", wanted}})),
      state_dict(under({{"mapping.module.", mapping}, {"synthesis._orig_mod.", synthesis}})),
      record(under({{"encoder.", critic}, {"decoder.", wanted}})),
      py::dict({{"mapping", state_dict(mapping)}, {"synthesis", record(synthesis)}}),
  };
  for (size_t index = 0; index < roots.size(); ++index) {
    SCOPED_TRACE(index);
    test::expect_same_tensors(tensors_in_pickled(roots[index]), wanted);
  }
  const weights::StyleGan2Model model = test::tiny_stylegan2();
  const std::string tensorflow = test::tensorflow::generator(test::tensorflow::Variables(model), {});
  EXPECT_EQ(test::open_pickled<weights::StyleGan2Model>(py::dict({{"Gs", tensorflow}})).tensors.size(),
            model.tensors.size());
}

TEST(FindNetwork, TakesTheNearestMeanLatent) {
  const Arrays generator = test::rosinality::stored_form(test::tiny_stylegan2());
  const auto mean_with = [&](const Arrays& beside) {
    const std::string root = py::dict({{"latent_avg", py::numpy_array(test::filled({6, 7}, 1))},
                                       {"state_dict", state_dict(under({{"decoder.", generator}, {"", beside}}))}});
    return *test::open_pickled<weights::StyleGan2Model>(root).tensors.at(weights::kMeanLatent).data;
  };
  EXPECT_EQ(mean_with({{"mapper.latent_avg", test::filled({7}, 2)}}), 1);
  EXPECT_EQ(mean_with({{"latent_avg", test::filled({1, 7}, 2)}}), 2);
}

TEST(FindNetwork, AsksWhichOfSeveralGeneratorsIsMeant) {
  const Arrays small = test::tiny_stylegan2({.channels = {2}}).tensors, large = test::tiny_stylegan2().tensors;
  const test::TempDir folder;
  const auto tensors_of = [&](const py::Dict& root, const Overrides& overrides = {}) {
    test::write_bytes(folder / "two.pkl", py::dumps(py::dict(root)));
    return test::open_stylegan2(folder / "two.pkl", overrides).tensors.size();
  };
  const py::Dict equals = {{"frozen", state_dict(small)}, {"tuned", state_dict(large, "net.")}};
  EXPECT_THAT([&] { tensors_of(equals); }, FailsWith("2 generators: 'frozen', 'tuned.net'", "--set generator=NAME"));
  EXPECT_EQ(tensors_of(equals, {{"generator", "tuned.net"}}), large.size());
  EXPECT_THAT([&] { tensors_of(equals, {{"generator", "x"}}); }, FailsWith("no generator named 'x'", "'frozen'"));

  const py::Dict usual = {{"model", state_dict(small)}, {"ema", state_dict(large)}};
  EXPECT_THAT(test::captured_log([&] { EXPECT_EQ(tensors_of(usual), small.size()); }),
              testing::HasSubstr("averaged weights, as 'ema'"));
  EXPECT_THAT([&] { tensors_of({{"G", state_dict(small)}, {"G_ema", state_dict(named({"w"}))}}); },
              FailsWith("'G_ema' is neither"));

  const py::Values many(1001, state_dict(named({"input.input"})));
  EXPECT_THAT(opening_pickled(py::tuple(many)), FailsWith("more than 1000 generators"));
}

TEST(FindNetwork, NamesThePartsOfAnUnpackedFile) {
  const test::TempDir folder;
  std::filesystem::create_directory(folder / "data");
  std::filesystem::copy(test::sample("unpacked_data.pkl"), folder / "data.pkl");
  for (const std::filesystem::path& path : {folder / "data.pkl", folder.path()}) {
    EXPECT_THAT([&] { open_model(path); }, FailsWith("an unpacked .pt file", "Name the .pt itself", "zip -r"));
  }
}

TEST(FindNetwork, SaysWhatAFileHoldsInstead) {
  const std::string tensor = py::numpy_array(test::filled({1}, 1));
  EXPECT_THAT(opening_pickled(tensor), FailsWith("made.pkl: there is no generator", "a single tensor"));
  EXPECT_THAT(opening_pickled(py::call("os", "system", {py::text("true")})), FailsWith("no named tensors"));
  EXPECT_THAT(opening_pickled(py::dict({{"D", record(named({"w"}))}, {"step", py::integer(1)}})),
              FailsWith("only 'D', 'step'"));
  EXPECT_THAT(opening_pickled(py::dict({{"G_ema", py::call("fork", "Thing", {})}, {"G", record(named({"w"}))}})),
              FailsWith("'G_ema' is neither a network nor a state dict"));
  EXPECT_THAT(opening_pickled(state_dict(named({"w", "module.w"}))), FailsWith("two tensors named 'w'"));
}

TEST(FindNetwork, BoundsCyclesAndSharing) {
  const std::string remember = "q\1";
  const std::string recall = "h\1";
  EXPECT_THAT(opening_pickled("}" + remember + py::text("model") + recall + "s"), FailsWith("nest more than 200"));

  const auto module_with = [&](const py::Dict& children, const std::string& before_state = "") {
    return py::with_state(py::call("m", "M", {}) + before_state, py::dict({{"_modules", py::dict(children)}}));
  };
  const auto holding_itself = [&](const std::string& name) {
    return opening_pickled(module_with({{name, recall}}, remember));
  };
  EXPECT_THAT(holding_itself("a_long_name"), FailsWith("full name is longer than 1024 bytes"));
  EXPECT_THAT(holding_itself("module"), FailsWith("modules nest more than 200 deep")) << "its name never grows";
  const std::string own_component = py::with_state(py::call("dnnlib", "Network", {}) + remember,
                                                   py::dict({{"components", py::dict({{"a", recall}})}}));
  EXPECT_THAT(opening_pickled(own_component), FailsWith("modules nest more than 200 deep"));

  std::string doubling = module_with({});
  for (int i = 0; i < 40; ++i) doubling = module_with({{"a", doubling + remember}, {"b", recall}});
  EXPECT_THAT(opening_pickled(doubling), FailsWith("more than 20000 tensors and modules"));
}

TEST(Family, RefusesOthersByName) {
  const std::map<std::vector<std::string>, std::string> families = {
      {{"g_synthesis.blocks.4x4.const"}, "StyleGAN1"},
      {{"generator.progression.0.conv1.input"}, "StyleGAN1"},
      {{"synthesis.input.freqs", "mapping.embed_proj.weight"}, "StyleGAN-XL"},
      {{"synthesis.b4.const", "mapping.embed_proj.weight"}, "StyleGAN-XL"},
      {{"backbone.synthesis.b4.const"}, "EG3D"},
      {{"G.backbone.synthesis.b4.const"}, "EG3D"},
      {{"stylegan_decoder.constant_input.weight", "stylegan_decoder.style_conv1.bias"}, "GFPGAN"},
  };
  for (const auto& [names, family] : families) {
    EXPECT_THAT(opening_pickled(state_dict(named(names))),
                FailsWith("made.pkl", family, "not supported by this version"));
  }
  EXPECT_THAT(opening_pickled(state_dict(named({"position_emb"}))),
              FailsWith("not a StyleGAN2 or StyleGAN3", "'position_emb'"));
}

}  // namespace
}  // namespace gan::convert
