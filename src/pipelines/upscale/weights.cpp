#include "pipelines/upscale/weights.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "hub/fixed_weights.h"
#include "weights_convert/convert.h"

namespace gan::upscale {
namespace {

constexpr const char* kDenoising = "realesr-general-x4v3";
constexpr const char* kWeaklyDenoising = "realesr-general-wdn-x4v3";
constexpr double kUsualDenoise = 0.5;

weights::FixedModel open_upscaler(const std::filesystem::path& path) {
  weights::AnyModel any = convert::open_any_model(path);
  auto* const model = std::get_if<weights::FixedModel>(&any);
  if (model && is_upscaler(model->architecture)) return std::move(*model);
  throw UserError(concat(path.string(), ": this is ", std::visit([](auto& found) { return family_name(found); }, any),
                         ", and not Real-ESRGAN. Use an upscaler's file, such as ", kUsualUpscaler, ".pth."));
}

}  // namespace

Weights::Weights(const Choice& choice, const std::filesystem::path& folder)
    : name_(hub::upscaler_name(choice.name)), files_{hub::find_upscaler(choice.name, folder)} {
  if (name_ != kDenoising) {
    if (choice.denoise) log::info(concat("--denoise has no effect: it is for ", kDenoising, "."));
    return;
  }
  denoise_ = choice.denoise.value_or(kUsualDenoise);
  if (denoise_ == 1) return;
  const bool is_path = files_.front() == choice.name;
  files_.push_back(
      hub::find_upscaler(kWeaklyDenoising, is_path ? absolute(files_.front() / "..").lexically_normal() : folder));
}

jobs::Provenance Weights::provenance() const {
  std::vector<std::string> digests(files_.size());
  std::ranges::transform(files_, digests.begin(), jobs::digest_of_weights);
  // The upscaler that restoring takes when none is named has had this key from the first release on.
  if (name_.empty()) return {{"upsampler", digests.front()}};
  jobs::Provenance record = {{"upscaler", name_}, {"upscaler_digest", join(digests, "+")}};
  if (denoise_ && denoise_ != kUsualDenoise) record["denoise"] = *denoise_;
  return record;
}

weights::FixedModel Weights::open() const {
  weights::FixedModel model = open_upscaler(files_.front());
  if (files_.size() == 1) return model;
  const checkpoint::Arrays weak = open_upscaler(files_.back()).tensors;
  const auto alike = [](const auto& a, const auto& b) {
    return a.first == b.first && a.second.shape == b.second.shape;
  };
  if (!std::ranges::equal(model.tensors, weak, alike)) {
    throw UserError(concat(files_.back().string(), ": its tensors are not those of ", files_.front().string(),
                           ", so the two cannot be blended. Use the official files, or pass --denoise 1."));
  }
  for (auto& [name, tensor] : model.tensors) {
    std::vector<float> blend(tensor.size());
    std::ranges::transform(weak.at(name).values(), tensor.values(), blend.begin(),
                           [&](double from, double to) { return std::lerp(from, to, *denoise_); });
    tensor = checkpoint::make_array(tensor.shape, std::move(blend));
  }
  return model;
}

}  // namespace gan::upscale
