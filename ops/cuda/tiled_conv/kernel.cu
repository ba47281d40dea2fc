// Computes  a convolution of channels-last maps on the tensor cores, summed in float32, from sm_80 on. Float32 operands
//           are split into a high and a low bfloat16, and take three products: all but that of the two low parts.
// Tiling    A block stays on its multiprocessor and takes tile after tile. Four warps stream patches of pixels and
//           slots of weights through two rings in shared memory, and eight multiply and store.
// Traffic   One write. x is read once for each slice of the output channels, with a halo of two rows for each band, and
//           the weights once for each tile; the L2 cache serves the repeats. Bound by the tensor cores from about 64
//           channels on.
#include <map>

#include "ops/cuda/tiled_conv/loader.cuh"
#include "ops/cuda/tiled_conv/multiplier.cuh"
#include "ops/cuda/tiled_conv/packing.cuh"

namespace gan::ops::cuda {
namespace tiled_conv {
namespace {

using detail::TiledConvProblem;

template <typename S>
__global__ void __launch_bounds__(kThreads, 1) tiled_conv_kernel([[maybe_unused]] const __grid_constant__ Params p) {
#if __CUDA_ARCH__ >= 800
  if constexpr (S::kWgmma == kHasWgmma) {
    extern __shared__ __align__(128) char tiled_shared[];
    const Shared<S> shared(shared_address(tiled_shared));
    if (threadIdx.x == 0) {
      Shared<S> first = shared;
      first.patches.init(kLoaderThreads, kMultiplierWarps);
      first.weights.init(Loader<S>::kWeightArrivals, kMultiplierWarps);
      Barrier::publish();
    }
    __syncthreads();
    wait_for_earlier_kernels();

    // A block starts with 168 registers for each thread. On sm_90a the loaders hand most of theirs to the multipliers.
    if (const int warp = warp_index(); warp < kMultiplierWarps) {
      if constexpr (S::kWgmma) asm volatile("setmaxnreg.inc.sync.aligned.u32 224;");
      Multiplier<S>(p, shared, warp).run();
    } else {
      if constexpr (S::kWgmma) asm volatile("setmaxnreg.dec.sync.aligned.u32 56;");
      Loader<S>(p, shared).run();
    }
  }
#endif
}

enum class Kind { kPointwise, kPlain, kTransposed, kDense };

struct Variant {
  void (*kernel)(Params);
  Scalar scalar;
  Kind kind;

  int width, rows, halo, stride, shared_bytes;
};

template <typename T, typename Form, int kWidth, int kRows, bool kWgmma>
Variant variant() {
  using S = Shape<T, Form, kWidth, kRows, kWgmma>;
  const Kind kind = S::kDense            ? Kind::kDense
                    : Form::kStride == 2 ? Kind::kTransposed
                    : Form::kTaps == 1   ? Kind::kPointwise
                                         : Kind::kPlain;
  return {
      tiled_conv_kernel<S>, S::kSplit ? Scalar::kFloat : Scalar::kHalf, kind, kWidth, kRows, Form::kHalo, Form::kStride,
      S::kSharedBytes};
}

/// Each has as many rows as its registers and shared memory allow, and a dense layer also has fewer for small maps.
/// Plain float16 has only wgmma's form, in widths that divide StyleGAN3's odd counts of channels with little left over.
std::vector<Variant> all_variants() {
  return {variant<__half, Plain<3>, 88, 3, true>(),   variant<__half, Plain<3>, 104, 2, true>(),
          variant<__half, Plain<3>, 112, 2, true>(),  variant<__half, Plain<3>, 128, 2, true>(),
          variant<__half, Dense, 32, 4, true>(),      variant<__half, Dense, 64, 4, true>(),
          variant<__half, Dense, 32, 2, true>(),      variant<__half, Dense, 64, 2, true>(),
          variant<__half, Dense, 32, 2, false>(),     variant<__half, Dense, 64, 2, false>(),
          variant<float, Plain<3>, 32, 4, true>(),    variant<float, Plain<3>, 64, 2, true>(),
          variant<float, Plain<3>, 32, 2, false>(),   variant<float, Transposed, 32, 2, true>(),
          variant<float, Transposed, 32, 1, false>(), variant<float, Plain<1>, 64, 4, true>(),
          variant<float, Plain<1>, 128, 2, true>(),   variant<float, Plain<1>, 64, 2, false>()};
}

/// The variants that can run on the current device. They are asked once, since asking takes longer than a launch, and
/// Real-ESRGAN has 345 of those for each tile.
const std::vector<Variant>& variants() {
  thread_local std::map<int, std::vector<Variant>> by_device;
  int device = 0;
  cudaGetDevice(&device);
  const auto [entry, is_new] = by_device.try_emplace(device);
  if (!is_new) return entry->second;
  for (const Variant& variant : all_variants()) {
    if (has_body(variant.kernel) && cudaFuncSetAttribute(variant.kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                                         variant.shared_bytes) == cudaSuccess) {
      entry->second.push_back(variant);
    }
  }
  return entry->second;
}

Kind kind_of(const TiledConvProblem& problem) {
  if (problem.dense.bias != nullptr) return Kind::kDense;
  return problem.transposed ? Kind::kTransposed : problem.weight.h == 1 ? Kind::kPointwise : Kind::kPlain;
}

int element_bytes(Scalar scalar) { return scalar == Scalar::kFloat ? 4 : 2; }

Params params_for(const TiledConvProblem& problem, const Variant& variant) {
  const auto narrow = [](int64_t value) { return static_cast<int>(value); };
  const int bytes = element_bytes(problem.scalar);
  const auto source = [&](const Map& m) {
    return Source{static_cast<const char*>(m.data), narrow(m.stride_w * bytes), narrow(m.c * bytes)};
  };
  const Map& y = problem.y;
  Params p{.x = source(problem.x),
           .grown = source(problem.dense.grown),
           .packed = nullptr,
           .y = y.data,
           .in_h = narrow(problem.x.h),
           .in_w = narrow(problem.x.w),
           .out_h = narrow(y.h),
           .out_w = narrow(y.w),
           .out_channels = narrow(y.c),
           .y_stride = narrow(y.stride_w),
           .padding = problem.transposed ? 1 : problem.padding,
           .batch = narrow(y.n),
           .bands = narrow(ceil_div(y.h, variant.stride * variant.rows)),
           .columns = narrow(ceil_div(y.w, variant.stride) + variant.halo),
           .chunks = narrow(ceil_div(problem.weight.c * bytes, kChunkBytes)),
           .slices = narrow(ceil_div(y.c, variant.width)),
           .tiles = 0,
           .bias = static_cast<const __half*>(problem.dense.bias),
           .mask = static_cast<const __half*>(problem.dense.mask),
           .slope = problem.dense.slope,
           .gain = problem.dense.gain,
           .residual = problem.dense.residual};
  p.tiles = narrow(ceil_div(y.n * p.bands * p.columns, kTileUnits) * p.slices);
  return p;
}

/// Whether the kernel takes this map. Its pixels are counted in 32 bits, with room for a halo.
bool suits(const Map& m, Scalar scalar) {
  const int64_t pack = 16 / element_bytes(scalar);
  return aligned16(m.data) && m.c % pack == 0 && m.stride_w % pack == 0 && m.c < 1 << 13 && m.stride_w < 1 << 16 &&
         m.n * (m.h + 8) * (m.w + 8) < 1 << 30;
}

/// Picks the variant whose busiest block ends soonest. A tile's loads cost as much as 24 more channels, and a row of
/// its halo a quarter of one that is computed. No sum's order depends on the choice.
const Variant* variant_for(const TiledConvProblem& problem) {
  if (!suits(problem.x, problem.scalar) || !suits(problem.y, problem.scalar)) return nullptr;
  const int blocks = device_attribute(cudaDevAttrMultiProcessorCount);
  const Variant* best = nullptr;
  int64_t least = INT64_MAX;
  for (const Variant& variant : variants()) {
    if (variant.scalar != problem.scalar || variant.kind != kind_of(problem)) continue;
    const int64_t cost =
        ceil_div(params_for(problem, variant).tiles, blocks) * (variant.width + 24) * (4 * variant.rows + variant.halo);
    if (cost < least) {
      least = cost;
      best = &variant;
    }
  }
  return best;
}

int64_t packed_bytes(const TiledConvProblem& problem, const Variant& variant) {
  const Params p = params_for(problem, variant);
  return int64_t{p.slices} * variant.width * p.chunks * problem.weight.h * problem.weight.w * kChunkBytes;
}

cudaError_t launch(const Variant& variant, const Params& p, cudaStream_t stream) {
  const int blocks = std::min(p.tiles, device_attribute(cudaDevAttrMultiProcessorCount));
  return launch_early(variant.kernel, blocks, kThreads, variant.shared_bytes, stream, p);
}

}  // namespace
}  // namespace tiled_conv

int64_t tiled_conv_scratch(const detail::TiledConvProblem& problem) {
  const tiled_conv::Variant* const variant = tiled_conv::variant_for(problem);
  return variant != nullptr ? tiled_conv::packed_bytes(problem, *variant) : 0;
}

cudaError_t tiled_convs(const std::vector<detail::TiledConvProblem>& problems, void* scratch, cudaStream_t stream) {
  const tiled_conv::Variant* variants[kMostTiledConvs] = {};
  tiled_conv::Params params[kMostTiledConvs] = {};
  tiled_conv::Packings packings{};
  int most_packs = 0;
  auto* packed = static_cast<char*>(scratch);
  for (size_t i = 0; i < problems.size(); ++i) {
    variants[i] = tiled_conv::variant_for(problems[i]);
    params[i] = tiled_conv::params_for(problems[i], *variants[i]);
    params[i].packed = packed;
    const int64_t bytes = tiled_conv::packed_bytes(problems[i], *variants[i]);
    packings.layers[i] = {problems[i].weight, packed, variants[i]->width, params[i].chunks,
                          static_cast<int>(bytes / 16)};
    most_packs = std::max(most_packs, packings.layers[i].packs);
    packed += bytes;
  }
  const auto pack =
      problems[0].scalar == Scalar::kFloat ? tiled_conv::packing_kernel<float> : tiled_conv::packing_kernel<__half>;
  cudaError_t status =
      launch_early(pack, dim3(grid_for_threads(most_packs), problems.size()), kBlockThreads, 0, stream, packings);
  for (size_t i = 0; i < problems.size() && status == cudaSuccess; ++i) {
    status = tiled_conv::launch(*variants[i], params[i], stream);
  }
  return status;
}

}  // namespace gan::ops::cuda
