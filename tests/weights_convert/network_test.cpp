// Finding the generator in a file, and refusing what is not StyleGAN2 or StyleGAN3.
#include "weights_convert/network.h"

#include "base/mapped_file.h"
#include "checkpoint/checkpoint.h"
#include "tests/weights_convert/checkpoints.h"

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
