// The generators as networks: mapping, the float image, and its gradients.
#include <ATen/ops/one_hot.h>
#include <c10/core/CPUAllocator.h>
#include <c10/core/CachingDeviceAllocator.h>
#include <c10/core/InferenceMode.h>
#include <torch/csrc/autograd/autograd.h>

#include <mutex>

#include "base/text.h"
#include "hub/network.h"
#include "models/forward_hook.h"
#include "models/make_generator.h"
#include "models/step_costs.h"
#include "models/w_moments.h"
#include "runtime/target.h"
#include "tests/ops/support.h"
#include "tests/support/files.h"
#include "tests/support/tensors.h"

namespace gan::test {
namespace {

/// Both families, and every form of StyleGAN2: its three kinds of connections, with classes, and from other programs.
constexpr std::array kEveryForm{"sg3_t.pkl",  "sg3_r_cond.pkl",   "sg3_gray.pkl",
                                "sg2.pkl",    "sg2_orig.pkl",     "sg2_resnet.pkl",
                                "sg2_tf.pkl", "sg2_ada_cond.pkl", "sg2_rosinality.pt"};

/// While it lives, it counts the bytes of the CPU tensors that are made and not yet freed.
class CountingAllocator : public c10::Allocator {
 public:
  CountingAllocator() { c10::SetCPUAllocator(this); }
  ~CountingAllocator() override { c10::SetCPUAllocator(usual_); }
  CountingAllocator(const CountingAllocator&) = delete;
  CountingAllocator& operator=(const CountingAllocator&) = delete;

  static int64_t live_bytes() {
    const std::scoped_lock lock(mutex);
    int64_t bytes = 0;
    for (const auto& [address, size] : live) bytes += static_cast<int64_t>(size);
    return bytes;
  }

  c10::DataPtr allocate(size_t bytes) override {
    void* const address = c10::GetDefaultCPUAllocator()->raw_allocate(bytes);
    const std::scoped_lock lock(mutex);
    live[address] = bytes;
    return {address, address, &release, c10::kCPU};
  }
  c10::DeleterFnPtr raw_deleter() const override { return &release; }
  void copy_data(void* to, const void* from, size_t count) const override { usual_->copy_data(to, from, count); }

 private:
  static void release(void* address) {
    const std::scoped_lock lock(mutex);
    live.erase(address);
    c10::GetDefaultCPUAllocator()->raw_deallocate(address);
  }

  static inline std::mutex mutex;
  static inline std::map<void*, size_t> live;
  c10::Allocator* usual_ = c10::GetCPUAllocator();
};

class Generators : public OnDevice {
 protected:
  void SetUp() override {
    OnDevice::SetUp();
    runtime::choose_target({.device = runtime::DeviceKind::kCpu, .batch = {}, .threads = {}});  // It turns TF32 off.
  }

  static weights::GeneratorModel open(const std::string& file) {
    return hub::open_network(source_path("tests/data/checkpoints/" + file));
  }

  static std::shared_ptr<models::Generator> build(const weights::GeneratorModel& model,
                                                  at::ScalarType dtype = at::kFloat) {
    return models::make_generator(model, {device(), dtype});
  }

  /// Two pictures' ws, whose rows all differ.
  at::Tensor some_ws(const models::Generator& generator) {
    const models::GeneratorInfo& info = generator.info();
    const at::Tensor label = draw_.normal({2, info.c_dim}, device()).softmax(1);
    return generator.mapping(draw_.normal({2, info.z_dim}, device()), label)
        .add(draw_.normal({2, info.num_ws, info.w_dim}, device()), 0.1);
  }

  at::Tensor golden(const std::string& name) const { return goldens_.at(name).clone(); }

  /// Holds the picture, the loss and the gradients to those of the original code. The loss is scaled as for training
  /// in mixed precision.
  void expect_goldens(const std::string& name, at::ScalarType dtype, double image_tolerance,
                      double gradient_tolerance) {
    SCOPED_TRACE(name);
    constexpr double kLossScale = 1024;
    const auto generator = build(open(name + ".pkl"), dtype);
    const at::Tensor ws = golden(name + ".ws").unsqueeze(0).to(device()).requires_grad_();
    const models::Noise noise{.maps = generator->const_noise()};
    for (const auto& [layer, map] : noise.maps) map.requires_grad_();
    const at::Tensor image = generator->synthesis(ws, {}, noise);
    NumpyRandom random(3);
    const at::Tensor loss = image.sub(numpy_normal(random, {3, 64, 64}).mul(0.5).to(image.options())).square().mean();
    loss.mul(kLossScale).backward();

    EXPECT_LE(relative_distance(tap_of(image), golden(name + ".image")), image_tolerance);
    EXPECT_LE(relative_distance(loss, golden(name + ".loss")), image_tolerance);
    const at::Tensor gradient = ws.grad()[0].div(kLossScale), expected = golden(name + ".gradient");
    EXPECT_LE(relative_distance(gradient, expected), gradient_tolerance);
    RecordProperty(concat(name, "_", dtype), concat(relative_distance(gradient, expected)));
    for (int64_t row = 0; dtype == at::kFloat && row < expected.size(0); ++row) {
      EXPECT_LE(relative_distance(gradient[row], expected[row]), gradient_tolerance) << "row " << row;
    }
    EXPECT_EQ(noise.maps.size(), name == "sg2" ? 9 : 0);
    for (const auto& [layer, map] : noise.maps) {
      EXPECT_LE(relative_distance(map.grad().div(kLossScale), golden(name + ".noise_gradient." + layer)),
                gradient_tolerance)
          << layer;
    }
  }

  Draw draw_{5};
  std::map<std::string, at::Tensor> goldens_ = read_tensors(source_path("tests/data/projection/gradients.safetensors"));
};

TEST_P(Generators, GradientsMatchTheOriginals) {
  for (const char* name : {"sg3_t", "sg3_r_cond", "sg2"}) expect_goldens(name, at::kFloat, 1e-4, 2e-3);
}

// Rounding to float16 moves some activations across their kink, and each of those changes its gradient fivefold.
TEST_P(Generators, GradientsInFloat16FollowThem) {
  if (on_cpu()) GTEST_SKIP() << "the CPU runs in float32";
  for (const char* name : {"sg3_t", "sg3_r_cond", "sg2"}) expect_goldens(name, at::kHalf, 5e-3, 5e-2);
}

TEST_P(Generators, MappingGivesTheOriginalsMeanLatentAndTruncatesTheFirstRows) {
  for (const std::string name : {"sg3_t", "sg3_r_cond", "sg2"}) {
    const auto generator = build(open(name + ".pkl"));
    const models::GeneratorInfo& info = generator->info();
    NumpyRandom random(123);
    const at::Tensor z = numpy_normal(random, {10000, info.z_dim}).to(device(), at::kFloat);
    const at::Tensor label =
        info.c_dim == 0 ? at::Tensor() : at::one_hot(z.new_full({10000}, 3, at::kLong), info.c_dim).to(at::kFloat);
    const at::Tensor ws = generator->mapping(z, label);
    EXPECT_LE(relative_distance(ws.select(1, 0).mean(0), golden(name + ".w_mean")), 1e-4) << name;
    const models::Moments moments = models::w_moments(*generator, device(), 3, 10000, 123);
    EXPECT_LE(relative_distance(moments.mean(), golden(name + ".w_mean")), 1e-4) << name;
    EXPECT_LE(relative_distance(moments.covariance(0).trace().sqrt(), golden(name + ".w_spread")), 1e-4) << name;

    const at::Tensor truncated = generator->mapping(z, label, 0, 2);
    EXPECT_TRUE(truncated[0].narrow(0, 0, 2).equal(truncated[1].narrow(0, 0, 2)));
    EXPECT_TRUE(truncated.slice(1, 2).equal(ws.slice(1, 2)));
  }
}

TEST_P(Generators, TheFloatImageQuantisesToTheRenderedBytes) {
  for (const char* file : kEveryForm) {
    const auto generator = build(open(file));
    const at::Tensor ws = some_ws(*generator);
    const models::Noise noise{models::NoiseMode::kRandom, at::arange(2, ws.options().dtype(at::kLong))};
    const at::Tensor transform = draw_.normal({2, 3, 3}, device()).mul(0.1).add(ws.new_ones({3}).diag());
    const at::Tensor bytes = generator->pixels(ws, transform, noise).bytes.permute({0, 3, 1, 2});
    for (const bool with_gradients : {false, true}) {
      const at::Tensor image = generator->synthesis(ws.detach().requires_grad_(with_gradients), transform, noise);
      EXPECT_LE(image.mul(127.5).add(128).clamp(0, 255).floor().sub(bytes).abs().max().item<double>(), 1) << file;
    }
  }
}

// The differences come from the kernels that render, which autograd does not run.
TEST_P(Generators, GradientsOfEveryFormAgreeWithFiniteDifferences) {
  for (const char* file : kEveryForm) {
    SCOPED_TRACE(file);
    const auto generator = build(open(file));
    const at::Tensor ws = some_ws(*generator).requires_grad_();
    models::Noise noise{.maps = generator->const_noise()};
    for (auto& [layer, map] : noise.maps) map = map.repeat({2, 1, 1, 1}).requires_grad_();
    const at::Tensor image = generator->synthesis(ws, {}, noise);
    const at::Tensor weights = draw_.normal(image.sizes(), device(), at::kDouble);
    image.mul(weights).sum().backward();

    // A step along the gradient must change the loss by the gradient's length.
    const at::NoGradGuard rendering;
    const auto expect_slope = [&](const at::Tensor& input, double step) {
      const auto length = input.grad().norm().item<double>();
      const auto loss_after = [&](double move) {
        input.add_(input.grad(), move / length);
        return generator->synthesis(ws, {}, noise).mul(weights).sum().item<double>();
      };
      const double above = loss_after(step), below = loss_after(-2 * step);
      input.add_(input.grad(), step / length);
      EXPECT_NEAR((above - below) / (2 * step * length), 1, 0.02);
    };
    expect_slope(ws, 1e-3);
    for (const auto& [layer, map] : noise.maps) expect_slope(map, 1e-2);
  }
}

TEST_P(Generators, KeepNoUpsampledMapForTheBackwardPass) {
  const CountingAllocator counting;
  const auto live_bytes = [] {
    return on_cpu() ? CountingAllocator::live_bytes()
                    : at::getDeviceAllocator(c10::kCUDA)->getDeviceStats(0).allocated_bytes[0].current;
  };
  for (const char* file : {"sg3_t.pkl", "sg3_r_cond.pkl", "sg2.pkl"}) {
    const auto generator = build(open(file));
    const at::Tensor ws = some_ws(*generator).requires_grad_();
    double layer_bytes = 0;
    {
      const models::ForwardHook hook([&](auto, std::string_view step, const at::Tensor& output) {
        // One step of each convolution layer.
        if (step == "filter" || step == "both" || step == "blur" || step == "conv1") layer_bytes += output.nbytes();
      });
      generator->synthesis(ws.detach());
    }
    const auto kept_share = [&] {
      const int64_t before = live_bytes();
      const at::Tensor image = generator->synthesis(ws);
      return static_cast<double>(live_bytes() - before) / layer_bytes;
    };
    // A layer keeps one map, of at most about its output's size. One upsampled map would add four times as much.
    const double share = kept_share();
    RecordProperty(file, concat(share));
    EXPECT_LE(share, 1.5) << file;
    if (generator->info().has_transform) {
      EXPECT_GT(by_decomposition(kept_share), 2 * share) << file;
    }
  }
}

TEST_P(Generators, AnUnevenStyleSpoilsTheBytesInFloat16ButNotTheFloatImage) {
  if (on_cpu()) GTEST_SKIP() << "the CPU runs in float32";
  auto model = std::get<weights::StyleGan3Model>(hub::open_network(""));
  const weights::StyleGan3Layer& layer = model.architecture.layers.at(6);
  const auto scale_first_channel = [&](const std::string& name, int64_t run, double factor) {
    checkpoint::Array& array = model.tensors.at("synthesis." + layer.name + name);
    std::vector<float> values(array.values().begin(), array.values().end());
    for (int64_t i = 0; i < array.size(); ++i) values[i] *= i / run % layer.in_channels == 0 ? factor : 1;
    array = checkpoint::make_array(array.shape, values);
  };
  scale_first_channel(".affine.weight", model.architecture.mapping.w_dim, 3e4);
  scale_first_channel(".affine.bias", 1, 3e4);
  scale_first_channel(".weight", layer.kernel * layer.kernel, 1 / 3e4);
  const auto exact = build(model), fast = build(model, at::kHalf);
  const at::Tensor ws = some_ws(*exact).requires_grad_();
  EXPECT_TRUE(fast->pixels(ws.detach()).spoiled.any().item<bool>());
  const at::Tensor image = fast->synthesis(ws);
  EXPECT_LE(relative_distance(image, exact->synthesis(ws)), 0.02);
  EXPECT_TRUE(torch::autograd::grad({image.mean()}, {ws})[0].isfinite().all().item<bool>());
}

TEST_P(Generators, OneBuiltInInferenceModeStillGivesGradients) {
  const auto generator = [] {
    const c10::InferenceMode rendering;
    return build(open("sg2.pkl"));
  }();
  const at::Tensor ws = some_ws(*generator).requires_grad_();
  generator->synthesis(ws).sum().backward();
  EXPECT_GT(ws.grad().abs().sum().item<double>(), 0);
}

TEST_P(Generators, RefuseWhatDoesNotSuitTheModel) {
  const auto generator = build(open("sg2_ada_cond.pkl"));
  const at::Tensor ws = some_ws(*generator);
  EXPECT_THAT([&] { generator->mapping(ws.new_zeros({1, generator->info().z_dim})); },
              Refuses("needs a one-hot label"));
  EXPECT_THAT([&] { generator->synthesis(ws.slice(1, 1)); }, Refuses("ws must be"));
  EXPECT_THAT([&] { generator->synthesis(ws, {}, {models::NoiseMode::kRandom}); }, Refuses("a seed for each"));
  EXPECT_THAT([&] { generator->synthesis(ws, {}, {.maps = {{"b4.conv0", ws}}}); }, Refuses("no layer b4.conv0"));
}

TEST_P(Generators, RunTheStepsThatTheirCostsList) {
  for (const char* file : kEveryForm) {
    std::vector<std::string> listed, run;
    for (const models::StepCost& step : models::generator_steps(open(file), 4))
      listed.push_back(step.layer + " " + step.step);
    const auto generator = build(open(file));
    const models::ForwardHook hook(
        [&](auto layer, auto step, const auto&) { run.push_back(concat(layer, " ", step)); });
    generator->pixels(some_ws(*generator));
    EXPECT_EQ(run, listed) << file;
  }
}
GAN_ON_EACH_DEVICE(Generators);

}  // namespace
}  // namespace gan::test
