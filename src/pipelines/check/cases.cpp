#include "pipelines/check/cases.h"

#include <ATen/ops/tensor.h>
#include <torch/csrc/autograd/autograd.h>

#include <cmath>

#include "base/text.h"
#include "hub/presets/filter_design.h"
#include "imaging/operators.h"
#include "ops/add_layer_norm.h"
#include "ops/bias_act.h"
#include "ops/conv2d.h"
#include "ops/conv_layer.h"
#include "ops/dense_block.h"
#include "ops/filtered_pixels.h"
#include "ops/fourier_features.h"
#include "ops/modulation.h"
#include "ops/reference.h"
#include "ops/seeded_noise.h"
#include "ops/split_conv.h"
#include "ops/styled_conv.h"
#include "ops/to_pixels.h"
#include "ops/unit_distance.h"
#include "ops/upfirdn2d.h"

namespace gan::check {
namespace {

using Cases = std::vector<Case>;
using Tensors = std::vector<at::Tensor>;
using enum Case::Result;

/// One of StyleGAN3's filters, on the CPU.
at::Tensor low_pass(int64_t taps, bool radial = false) {
  const presets::LowPass design{taps, 1, 1, static_cast<double>(taps) / 2};
  const checkpoint::Array filter = radial ? presets::radial_filter(design) : presets::separable_filter(design);
  return at::tensor(at::ArrayRef(filter.data.get(), filter.size())).view(filter.shape);
}

at::Tensor binomial() { return at::tensor({0.125F, 0.375F, 0.375F, 0.125F}); }

/// Adds one of the three main operators, and its gradients for the map and the bias if it has one.
void add_with_gradients(Cases& cases, const std::string& op, const std::string& call,
                        const std::function<at::Tensor(const at::Tensor& x, const at::Tensor& b)>& run,
                        Case::Result result = kValues) {
  constexpr int64_t kChannels = 24;
  const auto inputs = [](Draw& draw) { return Tensors{draw.map({2, kChannels, 45, 67}), draw.map({kChannels})}; };
  const auto forward = [=](Draw& draw) {
    const Tensors given = inputs(draw);
    return Tensors{run(given[0], given[1])};
  };
  const auto backward = [=](Draw& draw) {
    const Tensors given = inputs(draw);
    const at::Tensor y = run(given[0].requires_grad_(), given[1].requires_grad_());
    Tensors gradients =
        torch::autograd::grad({y}, given, {draw.map(y.sizes()).abs()}, {}, false, /*allow_unused=*/true);
    std::erase_if(gradients, [](const at::Tensor& gradient) { return !gradient.defined(); });
    return gradients;
  };
  cases.push_back({op, call, forward, result, /*in_bfloat16=*/true});
  cases.push_back({op, call + ", backward", backward, kGradient, /*in_bfloat16=*/true});
}

void add_activations_and_resampling(Cases& cases) {
  for (const char* act : {"lrelu", "swish"}) {
    add_with_gradients(cases, "bias_act", act,
                       [act](const auto& x, const auto& b) { return ops::bias_act(x, b, {.act = act, .clamp = 256}); });
  }
  for (const at::Tensor& f : {binomial().outer(binomial()), low_pass(12), low_pass(7)}) {
    for (const auto& [up, down] : {std::pair<int64_t, int64_t>(1, 1), {2, 1}, {1, 2}}) {
      const ops::Upfirdn2dOptions options{{up, up}, {down, down}, {2, 1, 2, 1}};
      add_with_gradients(cases, "upfirdn2d", concat(f.size(0), " taps, up ", up, ", down ", down),
                         [=](const auto& x, const auto&) { return ops::upfirdn2d(x, f, options); });
    }
  }
}

void add_filters(Cases& cases) {
  for (const int64_t up : {2, 3, 4}) {
    for (const bool radial : {false, true}) {
      const int64_t padding = 3 * up + 3;
      const auto options = [=](const at::Tensor& b) {
        return ops::FilteredLReluOptions{.fu = low_pass(6 * up),
                                         .fd = low_pass(12, radial),
                                         .b = b,
                                         .up = up,
                                         .down = 2,
                                         .padding = {padding, padding - 1, padding, padding - 1},
                                         .clamp = 256};
      };
      const std::string call = concat("up ", up, radial ? ", radial" : "");
      const Case::Result result = radial ? kApproximation : kValues;
      add_with_gradients(
          cases, "filtered_lrelu", call,
          [=](const auto& x, const auto& b) { return ops::filtered_lrelu(x, options(b)); }, result);
      for (const bool mixed : {false, true}) {
        const auto modulated = [=](Draw& draw) {
          const at::Tensor x = draw.map({2, 64, 45, 67});
          const auto mix = mixed ? std::optional(draw.map({56, 64, 1, 1}, 0.125)) : std::nullopt;
          const at::Tensor scales = draw.scales({2, 2, 51});
          return Tensors{ops::modulated_filtered_lrelu(x, scales[0], scales[1], 56, options(draw.map({51})), mix)};
        };
        cases.push_back({"modulated_filtered_lrelu", call + (mixed ? ", mixed" : ""), modulated, result});
      }
    }
  }
}

at::Tensor kernel(Draw& draw, int64_t out, int64_t in, int64_t side) {
  return draw.map({out, in, side, side}, 1 / std::sqrt(static_cast<double>(in * side * side)));
}

void add_convolutions(Cases& cases) {
  for (const auto& [channels, side] : {std::pair<int64_t, int64_t>(32, 3), {128, 3}, {40, 3}, {40, 1}}) {
    const auto run = [channels, side](Draw& draw) {
      const at::Tensor x = draw.map({2, channels, 45, 67});
      return Tensors{ops::conv2d(x, kernel(draw, 64, channels, side), side - 1)};
    };
    cases.push_back({"conv2d", concat(side, "x", side, ", ", channels, " channels"), run});
  }
  const std::pair<const char*, ops::ConvGeometry> geometries[] = {
      {"plain", {}}, {"doubled", {.doubled = true}}, {"stride 2", {.stride = 2}}};
  for (const auto& [name, geometry] : geometries) {
    for (const int64_t side : {16, 70}) {
      const auto two_layers = [geometry, side](Draw& draw) {
        const at::Tensor x = draw.map({2, 128, side, side + 2});
        const ops::ConvLayer first(kernel(draw, 128, 128, 3), geometry), second(kernel(draw, 128, 128, 3));
        const ops::Features middle = first({x}, {.bias = draw.map({128}), .slope = 0.2, .measure = true});
        const ops::NormStep norm{draw.map({128}), draw.map({128}), {.silu = true}};
        return Tensors{middle.map, second(middle, {.norm = norm, .base = middle.map}).map};
      };
      cases.push_back({"conv_layer", concat(name, ", side ", side), two_layers});
    }
  }
  for (const int64_t side : {9, 150}) {
    cases.push_back({"conv_layer", concat("PReLU, side ", side), [side](Draw& draw) {
                       const at::Tensor x = draw.map({2, 64, side, side + 3});
                       const ops::ConvLayer layer(kernel(draw, 72, 64, 3));
                       return Tensors{layer({x}, {.bias = draw.map({72}), .slopes = draw.map({72})}).map};
                     }});
  }
}

Tensors dense_block(Draw& draw) {
  const at::Tensor x = draw.map({2, 64, 45, 67});
  const Tensors weights{kernel(draw, 32, 64, 3), kernel(draw, 32, 96, 3), kernel(draw, 64, 128, 3)};
  const Tensors biases{draw.map({32}), draw.map({32}), draw.map({64})};
  return {ops::dense_block(x, weights, biases, 0.2, 0.5, draw.map({2, 1, 45, 67}).gt(-1).to(draw.type()))};
}

void add_split_convolutions(Cases& cases) {
  for (const int64_t side : {1, 3}) {
    for (const int64_t outputs : {32, 120}) {
      cases.push_back({"split_conv2d", concat(side, "x", side, ", to ", outputs, " channels"), [=](Draw& draw) {
                         const at::Tensor x = draw.map({2, 40, 45, 67});
                         return Tensors{ops::split_conv2d(x, kernel(draw, outputs, 40, side), side - 1)};
                       }});
    }
  }
  cases.push_back({"split_conv_transpose2d", "3x3", [](Draw& draw) {
                     const at::Tensor x = draw.map({2, 40, 45, 67});
                     return Tensors{ops::split_conv_transpose2d(x, kernel(draw, 40, 56, 3))};
                   }});
  cases.push_back({"dense_block", "three layers", dense_block});
}

void add_norms(Cases& cases) {
  cases.push_back({"group_norm", "with SiLU", [](Draw& draw) {
                     const Tensors given{draw.map({2, 64, 45, 67}), draw.map({64}), draw.map({64})};
                     return Tensors{ops::group_norm(given[0], given[1], given[2], {.silu = true})};
                   }});
  cases.push_back(
      {"add_layer_norm", "512 columns", [](Draw& draw) {
         const Tensors given{draw.floats({37, 512}), draw.map({37, 512}), draw.scales({512}), draw.floats({512})};
         const auto [sum, normed] = ops::add_layer_norm(given[0], given[1], given[2], given[3], draw.type());
         return Tensors{sum, normed};
       }});
}

/// Both of StyleGAN2's passes, alone or each after its convolution.
Tensors styled_passes(Draw& draw, int64_t channels, bool convolved) {
  // Odd sides are the awkward ones, but a convolution that doubles a map makes even ones.
  const int64_t height = convolved ? 46 : 45;
  const int64_t width = convolved ? 70 : 67;
  const at::Tensor x = draw.map({2, channels, height, width});
  const ops::StyledActivation activation{draw.scales({2, channels}), draw.floats({channels}),
                                         draw.floats({2, 1, height, width})};
  const at::Tensor style = draw.scales({2, channels});
  const ops::StyledRgb rgb{draw.floats({3, channels}), style, draw.scales({2, 3}),
                           draw.floats({3}),           256,   draw.floats({2, 3, height, width})};
  if (!convolved) {
    const ops::Styled styled = ops::styled_act(x, activation, style, rgb);
    return {ops::blur_styled_act(draw.map({2, channels, height + 1, width + 1}), binomial(), activation, style),
            styled.map, styled.image};
  }
  const ops::Styled styled = ops::conv_styled_act(x, kernel(draw, channels, channels, 3), activation, style, rgb);
  const at::Tensor small = draw.map({2, 2 * channels, height / 2, width / 2});
  return {ops::up_conv_styled_act(small, kernel(draw, 2 * channels, channels, 3), binomial(), activation, style),
          styled.map, styled.image};
}

Tensors modulation_of(const at::Tensor& ws, Draw& draw) {
  const ops::ModulationTables tables{{draw.floats({70, 512}), draw.floats({51, 512})},
                                     {draw.floats({70}), draw.floats({51})},
                                     {draw.floats({51, 70}).abs()},
                                     {1, 2}};
  const auto [styles, scales] = ops::modulation(ws, tables);
  return {styles, scales};
}

Tensors fourier_features(Draw& draw) {
  const Tensors given{draw.scales({2, 4}), draw.floats({2, 3, 3}).mul(0.3), draw.floats({51, 2}), draw.floats({51})};
  return {ops::fourier_features(given[0], given[1], given[2], given[3], {36, 16, 2, 56, draw.type()})};
}

Tensors to_pixels(Draw& draw) {
  const Tensors given{draw.map({2, 32, 45, 67}), draw.floats({3, 32}).mul(0.4), draw.scales({2, 3}), draw.floats({3})};
  return {ops::to_pixels(given[0], given[1], given[2], given[3], 256, 0.25).bytes};
}

Tensors filtered_pixels(Draw& draw, bool mixed) {
  const at::Tensor x = draw.map({2, 64, 45, 67});
  const auto mix = mixed ? std::optional(draw.map({56, 64, 1, 1}, 0.125)) : std::nullopt;
  const at::Tensor scales = draw.scales({2, 2, 51});
  const ops::FilteredLReluOptions filter{low_pass(12), low_pass(12), draw.map({51}), 2, 2, {9, 8, 9, 8}};
  const ops::PixelsOptions colours{draw.floats({3, 56}).mul(0.4), draw.scales({2, 3}), draw.floats({3}), 256, 0.25};
  return {ops::filtered_pixels(x, scales[0], scales[1], filter, colours, mix).bytes};
}

void add_generator_steps(Cases& cases) {
  for (const bool mixed : {false, true}) {
    cases.push_back({"filtered_pixels", mixed ? "mixed" : "plain",
                     [mixed](Draw& draw) { return filtered_pixels(draw, mixed); }, kBytes});
  }
  for (const int64_t channels : {32, 512}) {
    cases.push_back({"styled_act", concat("and blur_styled_act, ", channels, " channels"),
                     [channels](Draw& draw) { return styled_passes(draw, channels, false); }});
  }
  for (const int64_t channels : {32, 64}) {
    cases.push_back({"conv_styled_act", concat("and up_conv_styled_act, ", channels, " channels"),
                     [channels](Draw& draw) { return styled_passes(draw, channels, true); }});
  }
  cases.push_back(
      {"modulation", "two layers", [](Draw& draw) { return modulation_of(draw.floats({3, 2, 512}), draw); }});
  cases.push_back({"seeded_noise", "three seeds", [](Draw& draw) {
                     return Tensors{ops::seeded_noise(draw.floats({3}).mul(1e6).to(at::kLong), 2, 45, 67)};
                   }});
  cases.push_back({"fourier_features", "51 channels", fourier_features});
  cases.push_back({"to_pixels", "three colours", to_pixels, kBytes});
}

/// The gradients of `variables` for positive weights on the results.
Tensors gradients_of(Draw& draw, const Tensors& variables, const std::function<Tensors()>& run) {
  for (const at::Tensor& variable : variables) variable.requires_grad_();
  const Tensors results = run();
  Tensors weights;
  for (const at::Tensor& result : results) weights.push_back(draw.map(result.sizes()).abs().to(result.scalar_type()));
  return torch::autograd::grad(results, variables, weights);
}

/// The kernels that only a projector runs.
void add_projector_steps(Cases& cases) {
  const auto add = [&](const char* op, const std::function<Tensors(Draw&)>& run) {
    cases.push_back({op, "a projector's backward pass", run, kGradient});
  };
  add("modulated_filtered_lrelu", [](Draw& draw) {
    const Tensors t{draw.map({2, 64, 45, 67}), draw.scales({2, 51}), draw.scales({2, 51})};
    const ops::FilteredLReluOptions filter{low_pass(12), low_pass(12), draw.map({51}), 2, 2, {9, 8, 9, 8}};
    return gradients_of(draw, t, [&] { return Tensors{ops::modulated_filtered_lrelu(t[0], t[1], t[2], 56, filter)}; });
  });
  add("styled_act", [](Draw& draw) {
    const Tensors t{draw.map({2, 40, 45, 67}), draw.scales({2, 40}), draw.floats({2, 1, 45, 67}), draw.scales({2, 40})};
    const ops::StyledRgb rgb{draw.floats({3, 40}), t[3], draw.scales({2, 3}), draw.floats({3})};
    return gradients_of(draw, t, [&] {
      const auto [map, image] = ops::styled_act(t[0], {t[1], draw.floats({40}), t[2]}, t[3], rgb);
      return Tensors{map, image};
    });
  });
  add("modulation", [](Draw& draw) {
    const at::Tensor ws = draw.floats({3, 2, 512});
    return gradients_of(draw, {ws}, [&] { return modulation_of(ws, draw); });
  });
  add("unit_distance", [](Draw& draw) {
    const Tensors t{draw.map({2, 72, 5, 7}), ops::unit_pixels(draw.map({2, 72, 5, 7})), draw.scales({72})};
    return gradients_of(draw, {t[0]}, [&] { return Tensors{ops::unit_distance(t[0], t[1], t[2]).square()}; });
  });
}

/// A ReferenceScope does not reach these, so each case chooses for itself.
void add_imaging(Cases& cases) {
  namespace kernels = imaging::operators;
  namespace stock = imaging::decompositions;
  const auto route = [](auto* by_kernel, auto* by_stock) {
    return ops::ReferenceScope::active() ? by_stock : by_kernel;
  };
  const auto photo = [](Draw& draw) { return draw.floats({45, 67, 3}).mul(60).add(128).clamp(0, 255).to(at::kByte); };
  const auto warp = [=](Draw& draw) {
    return Tensors{
        route(kernels::warp, stock::warp)(photo(draw), {{0.5, 0.25}, {9, -4}}, {3, 5, {71, 53}}, {135, 133, 132})};
  };
  const auto resize = [=](Draw& draw) {
    return Tensors{route(kernels::resize_bytes, stock::resize_bytes)(photo(draw), {134, 90}, {0.5, 0.5})};
  };
  const auto blur = [=](Draw& draw) {
    return Tensors{route(kernels::blur, stock::blur)(draw.scales({45, 67, 1}), {1, 4, 6, 4, 1})};
  };
  cases.push_back({"warp", "bytes", warp, kBytes});
  cases.push_back({"resize", "bytes", resize, kBytes});
  cases.push_back({"blur", "a mask", blur});
  for (const imaging::Size size : {imaging::Size{150, 45}, {67, 7}}) {
    cases.push_back(
        {"resize_axis", concat("to ", size.width, "x", size.height),
         [=](Draw& draw) { return Tensors{route(kernels::resize_axis, stock::resize_axis)(photo(draw), size)}; },
         kBytes});
  }
  const auto yuv = [=](Draw& draw) {
    return Tensors{route(kernels::to_yuv, stock::to_yuv)(photo(draw), {.size = {68, 45}})};
  };
  cases.push_back({"to_yuv", "4:2:0", yuv, kBytes});
}

}  // namespace

std::vector<Case> all_cases() {
  Cases cases;
  for (const auto add : {add_activations_and_resampling, add_filters, add_convolutions, add_split_convolutions,
                         add_norms, add_generator_steps, add_projector_steps, add_imaging}) {
    add(cases);
  }
  return cases;
}

}  // namespace gan::check
