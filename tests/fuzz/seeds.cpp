#include "tests/fuzz/seeds.h"

#include <algorithm>
#include <iterator>

#include "checkpoint/safetensors.h"
#include "tests/checkpoint/zips.h"
#include "tests/weights/tiny_model.h"
#include "tests/weights/tiny_stylegan2.h"
#include "tests/weights_convert/checkpoints.h"
#include "tests/weights_convert/rosinality_form.h"
#include "tests/weights_convert/tensorflow_form.h"
#include "weights/model_folder.h"
#include "weights_convert/exported.h"
#include "weights_convert/stylegan2/rosinality_names.h"

namespace gan::fuzz {
namespace {

namespace py = test::py;
using checkpoint::Array;
using checkpoint::Arrays;
using weights::Connections;

weights::StyleGan2Model stylegan2(Connections connections, std::vector<int64_t> channels = {2, 2}) {
  return test::tiny_stylegan2({connections, 2, 1, 1, std::move(channels)});
}

/// With a mean latent, which takes long to compute, and with no noise in one layer.
Arrays rosinality_state_dict() {
  const weights::StyleGan2Model model = stylegan2(Connections::kSkip, {1, 1, 1});
  Arrays tensors = test::rosinality::stored_form(model);
  tensors["latent_avg"] = model.tensors.at(weights::kMeanLatent);
  tensors.erase("noises.noise_1");
  return tensors;
}

/// As an encoder's decoder, and with no filters.
Arrays basicsr_state_dict() {
  const Arrays stored = rosinality_state_dict();
  const auto from = renamings(convert::stylegan2::kRosinality, 2, 3),
             to = renamings(convert::stylegan2::kBasicSr, 2, 3);
  Arrays tensors = {{"latent_avg", stored.at("latent_avg")}, {"encoder.weight", test::filled({1}, 1)}};
  for (size_t index = 0; index < from.size(); ++index) {
    const std::string& name = from[index].theirs;
    if (stored.contains(name) && !name.ends_with(".kernel")) tensors["decoder." + to[index].theirs] = stored.at(name);
  }
  return tensors;
}

weights::StyleGan3Model tall_stylegan3() {
  weights::StyleGan3Model model = test::tiny_model();
  std::vector<weights::StyleGan3Layer>& layers = model.architecture.layers;
  model.architecture.input.size.height = layers[0].in_size.height = 20;
  layers[0].out_size.height = layers[1].in_size.height = layers[1].out_size.height = 32;
  layers[0].padding = centred_padding(layers[0]);
  return model;
}

std::map<std::string, Arrays> state_dicts() {
  return {{"stylegan3", test::tiny_model().tensors},
          {"stylegan2", stylegan2(Connections::kOrig).tensors},
          {"rosinality", rosinality_state_dict()},
          {"basicsr", basicsr_state_dict()}};
}

std::map<std::string, weights::AnyModel> models() {
  return {{"stylegan3", test::tiny_model()},
          {"stylegan3_tall", tall_stylegan3()},
          {"stylegan2", stylegan2(Connections::kResnet)}};
}

std::vector<float> elements_of(const Arrays& tensors) {
  std::vector<float> elements;
  for (const auto& [name, tensor] : tensors) std::ranges::copy(test::values(tensor), std::back_inserter(elements));
  return elements;
}

/// Views of one storage, which holds `elements_of(tensors)`.
std::string torch_state_dict(const Arrays& tensors, const std::string& storage) {
  py::Dict entries;
  int64_t offset = 0;
  for (const auto& [name, tensor] : tensors) {
    entries[name] =
        py::torch_tensor(storage, tensor.shape, checkpoint::Layout::row_major(tensor.shape).strides, offset);
    offset += tensor.size();
  }
  std::string& first = entries.begin()->second;
  first = py::call("torch._utils", "_rebuild_parameter", {first});
  return py::dict(entries);
}

std::string numpy_scalar(const std::string& bytes) {
  return py::call("numpy.core.multiarray", "scalar", {py::dtype("i2"), bytes});
}

std::string old_numpy_array(const Array& array) {
  const std::string state = py::tuple({py::integer(1), py::integers(array.shape), py::dtype("f4"), py::integer(0),
                                       py::bytes(py::raw(test::values(array)))});
  return py::with_state(py::call("numpy.core.multiarray", "_reconstruct", {}), state);
}

std::string stylegan3_snapshot() {
  const std::string protocol2_bytes = py::call("_codecs", "encode", {py::text("\xC2\x80\1"), py::text("latin1")});
  const test::ModuleAttributes attributes = {
      {"mapping", {{"_init_kwargs", py::dict({{"lr_multiplier", py::real(0.01)}})}}},
      {"mapping.fc0", {{"activation", py::text("lrelu")}, {"weight_gain", py::real(1)}, {"bias_gain", py::real(1)}}},
      {"synthesis", {{"output_scale", py::real(0.25)}}},
      {"synthesis.input",
       {{"size", old_numpy_array(test::filled({2}, 12))}, {"sampling_rate", py::real(8)}, {"bandwidth", py::real(2)}}},
      {"synthesis.L0_16_6",
       {{"in_size", py::integers({12, 12})},
        {"out_size", py::integers({16, 16})},
        {"up_factor", py::integer(4)},
        {"down_factor", py::integer(2)},
        {"padding", py::integers({6, 3, 6, 3})},
        {"conv_clamp", numpy_scalar(protocol2_bytes)}}},
      {"synthesis.L1_16_3", {{"is_torgb", py::integer(1)}, {"conv_clamp", py::kNone}}}};
  return py::dict({{"G_ema", test::record(test::tiny_model().tensors, attributes)}, {"D", py::kNone}});
}

std::string tall_snapshot() {
  const py::Dict first = {{"in_size", py::integers({12, 20})}, {"out_size", py::integers({16, 32})}};
  return test::record(test::tiny_model().tensors,
                      {{"synthesis.L0_16_6", first}, {"synthesis.L1_16_3", {{"out_size", py::integers({16, 32})}}}});
}

/// A training and an averaged generator, in a list under a number.
std::string nested_generators() {
  const Arrays tensors = stylegan2(Connections::kSkip, {1}).tensors;
  const std::string both = py::dict({{"netG", test::record(tensors)}, {"ema", test::state_dict(tensors, "module.G.")}});
  return "}" + py::integer(1) + py::tuple({both}) + "s";
}

std::string stylegan2_snapshot() {
  const test::ModuleAttributes attributes = {{"synthesis.b8.conv0",
                                              {{"up", py::integer(2)},
                                               {"padding", py::integer(1)},
                                               {"use_noise", py::integer(1)},
                                               {"activation", py::text("lrelu")},
                                               {"act_gain", py::real(1)},
                                               {"conv_clamp", py::kNone}}},
                                             {"synthesis.b8.torgb", {{"conv_clamp", py::integer(256)}}}};
  return py::dict({{"G_ema", test::record(stylegan2(Connections::kSkip).tensors, attributes)}});
}

std::string tensorflow_snapshot() {
  const py::Dict options = {{"resample_kernel", py::integers({1, 3, 3, 1})},
                            {"conv_clamp", py::integer(256)},
                            {"nonlinearity", py::text("lrelu")},
                            {"mapping_lrmul", py::real(0.01)},
                            {"use_noise", py::integer(1)}};
  const test::tensorflow::Variables variables(stylegan2(Connections::kResnet));
  return py::tuple({py::kNone, py::kNone, test::tensorflow::generator(variables, options)});
}

}  // namespace

Seeds numpy_seeds() {
  Seeds seeds;
  for (const char* name : {"version1.npy", "version2.npy", "version3.npy"}) {
    seeds[name] = test::read_bytes(test::source_path("tests/data/numpy") / name);
  }
  seeds["stored.npz"] = test::zip_of({{"a.npy", seeds["version1.npy"]}, {"b.npy", seeds["version2.npy"]}});
  seeds["deflated.npz"] = test::zip_of({{"w.npy", seeds["version1.npy"]}}, ZIP_CM_DEFLATE);
  return seeds;
}

Seeds safetensors_seeds() {
  const test::TempDir folder;
  Seeds seeds;
  for (const auto& [name, tensors] : state_dicts()) {
    checkpoint::write_safetensors(folder / name, tensors);
    seeds[name] = test::read_bytes(folder / name);
  }
  for (const auto& [name, model] : models()) {
    weights::save_model(model, folder.path());
    seeds[name + "_converted"] = test::read_bytes(folder.path() / weights::kTensorsName);
  }
  return seeds;
}

Seeds torch_seeds() {
  Seeds seeds;
  for (const auto& [name, tensors] : state_dicts()) {
    const std::string root = py::dict({{"g_ema", torch_state_dict(tensors, py::storage("0"))}});
    const test::ZipMembers members = {
        {"a/data.pkl", py::dumps(root)}, {"a/byteorder", "little"}, {"a/data/0", py::raw(elements_of(tensors))}};
    seeds[name + "_zip"] = test::zip_of(members);
    seeds[name + "_deflated"] = test::zip_of(members, ZIP_CM_DEFLATE);
    seeds[name + "_legacy"] = py::torch_legacy(root, {{"0", elements_of(tensors)}});
  }
  const weights::StyleGan3Model model = test::tiny_model();
  seeds["exported_zip"] =
      test::zip_of({{"a/data.pkl", py::dumps(torch_state_dict(model.tensors, py::storage("0")))},
                    {"a/data/0", py::raw(elements_of(model.tensors))},
                    {"a/gan-generate.json", convert::export_record(model, convert::kToStateDict).dump()}});
  return seeds;
}

Seeds pickle_seeds() {
  Arrays without_mean = rosinality_state_dict();
  without_mean.erase("latent_avg");
  Seeds seeds = {{"stylegan3_snapshot", py::dumps(stylegan3_snapshot())},
                 {"stylegan2_snapshot", py::dumps(stylegan2_snapshot())},
                 {"tall_snapshot", py::dumps(tall_snapshot())},
                 {"nested_generators", py::dumps(nested_generators())},
                 {"tensorflow_snapshot", py::dumps(tensorflow_snapshot())},
                 {"rosinality_without_mean", py::dumps(test::state_dict(without_mean))}};
  for (const auto& [name, tensors] : state_dicts()) {
    const std::string stream = py::torch_legacy(py::storage("0"), {{"0", elements_of(tensors)}});
    const std::string remember_storage = py::call("torch.storage", "_load_from_bytes", {py::bytes(stream)}) + "q\1";
    seeds[name] = py::dumps(remember_storage + torch_state_dict(tensors, "h\1"));
  }
  return seeds;
}

Seeds model_json_seeds() {
  Seeds seeds;
  for (const auto& [name, model] : models()) seeds[name] = weights::model_json(model).dump();
  seeds["face_parser"] = weights::model_json(weights::FixedModel{"", weights::FixedNetwork::kParser, {}}).dump();
  return seeds;
}

}  // namespace gan::fuzz
