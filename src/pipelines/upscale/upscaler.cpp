#include "pipelines/upscale/upscaler.h"

#include "base/error.h"
#include "base/text.h"
#include "media/picture.h"
#include "models/upscalers/rrdbnet.h"
#include "models/upscalers/srvggnet.h"

namespace gan::upscale {
namespace {

runtime::PictureNetwork build(const weights::FixedModel& model, const weights::UpscalerPlan& plan,
                              const at::TensorOptions& maps) {
  const models::Site root{weights::Weights(model), maps};
  const auto colours = [maps](const at::Tensor& tiles) {
    return tiles.slice(3, 0, 3).div(255).to(maps).permute({0, 3, 1, 2});
  };
  const auto as_pictures = [](const at::Tensor& result) {
    return result.permute({0, 2, 3, 1}).to(at::kFloat).mul_(255);
  };
  if (model.architecture == weights::FixedNetwork::kSrvggNet) {
    return [=, module = std::make_shared<models::SrvggNet>(root, plan)](const at::Tensor& tiles) {
      return as_pictures(module->forward(colours(tiles)));
    };
  }
  return [=, module = std::make_shared<models::RrdbNet>(root, plan)](const at::Tensor& tiles) {
    const auto mask =
        tiles.size(3) > 3 ? std::optional(tiles.slice(3, 3).permute({0, 3, 1, 2}).to(maps)) : std::nullopt;
    return as_pictures(module->forward(colours(tiles), mask));
  };
}

at::Tensor enlarge_gray(const Upscaler& upscaler, const at::Tensor& gray, int64_t tile) {
  const at::Tensor rgb = enlarge_rgb(upscaler, {gray.expand({-1, -1, 3})}, tile).front();
  const auto channel = [&](int64_t index) { return rgb.narrow(2, index, 1).to(at::kFloat); };
  return imaging::rounded(channel(0).mul_(0.299).add_(channel(1), 0.587).add_(channel(2), 0.114), gray.scalar_type());
}

/// An opaque picture must stay opaque, which the network would not quite leave it.
at::Tensor enlarge_alpha(const Upscaler& upscaler, const at::Tensor& alpha, int64_t tile) {
  const at::Tensor values = alpha.to(at::kFloat);
  return values.min().equal(values.max()) ? alpha[0][0] : enlarge_gray(upscaler, alpha, tile);
}

}  // namespace

Upscaler load_upscaler(const weights::FixedModel& model, const runtime::Target& target,
                       const runtime::Options& options) {
  const weights::UpscalerPlan plan = weights::upscaler_plan(model.architecture, model.tensors);
  const auto in = [model, plan, device = target.device](at::ScalarType type) {
    return build(model, plan, at::TensorOptions(device).dtype(type));
  };
  Upscaler upscaler{runtime::with_float32_fallback(in, target.dtype, options, model.origin), plan.scale};
  const bool is_compact = model.architecture == weights::FixedNetwork::kSrvggNet;
  upscaler.fold = is_compact ? 1 : plan.fold();
  if (is_compact) upscaler.margin = plan.depth + 2;  // It sees no further, so its tiles are exact.
  return upscaler;
}

at::Tensor enlarge(const Upscaler& upscaler, const at::Tensor& picture, int64_t tile) {
  const int64_t colours = picture.size(2) < 3 ? 1 : 3;
  const at::Tensor opaque = picture.narrow(2, 0, colours);
  at::Tensor enlarged =
      colours == 1 ? enlarge_gray(upscaler, opaque, tile) : enlarge_rgb(upscaler, {opaque}, tile).front();
  if (picture.size(2) == colours) return enlarged;
  at::Tensor result = picture.new_empty({enlarged.size(0), enlarged.size(1), picture.size(2)});
  result.narrow(2, 0, colours).copy_(enlarged);
  result.narrow(2, colours, 1).copy_(enlarge_alpha(upscaler, picture.narrow(2, colours, 1), tile));
  return result;
}

imaging::Size enlarged_size(const Upscaler& upscaler, imaging::Size size) {
  const imaging::Size enlarged{size.width * upscaler.scale, size.height * upscaler.scale};
  if (enlarged.area() <= media::kMaxPixels) return enlarged;
  throw UserError(concat("the upscaler would make ", enlarged.width, "x", enlarged.height, ", which is over ",
                         media::kMaxPixels / 1'000'000, " megapixels. Start from a smaller picture",
                         upscaler.scale > 2 ? ", or pass --upscaler RealESRGAN_x2plus." : "."));
}

}  // namespace gan::upscale
