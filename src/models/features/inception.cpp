#include "models/features/inception.h"

#include <ATen/ops/avg_pool2d.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/conv2d.h>
#include <ATen/ops/max_pool2d.h>

#include <ranges>

#include "base/text.h"
#include "ops/bias_act.h"
#include "ops/conv2d.h"
#include "ops/split_conv.h"

namespace gan::models {
namespace {

using weights::inception::Pool;
constexpr auto kLayout = at::MemoryFormat::ChannelsLast;

at::Tensor pooled(const at::Tensor& x, Pool pool) {
  if (pool == Pool::kHalvingMax) return at::max_pool2d(x, 3, 2);
  if (pool == Pool::kMax) return at::max_pool2d(x, 3, 1, 1);
  if (pool == Pool::kAverage) return at::avg_pool2d(x, 3, 1, 1, /*ceil_mode=*/false, /*count_include_pad=*/false);
  return x;
}

}  // namespace

Inception::Inception(const Site& root) : Part(root), classifier_(keep(root / "fc", "weight")) {
  constexpr double kEpsilon = 1e-3;
  const auto add = [&](const weights::inception::Unit& unit) {
    const Site conv = root / unit.name / "conv", norm = root / unit.name / "bn";
    const at::Tensor weight = folded_weight(conv, norm, kEpsilon).contiguous(kLayout);
    units_[unit.name] = {register_buffer(concat("weight", units_.size()), weight),
                         register_buffer(concat("bias", units_.size()), folded_bias(conv, norm, kEpsilon))};
  };
  for (const weights::inception::Block& block : weights::inception::blocks()) {
    for (const weights::inception::Branch& branch : block.branches) {
      std::ranges::for_each(branch.units, add);
      std::ranges::for_each(branch.forks, add);
    }
  }
}

at::Tensor Inception::run(const weights::inception::Unit& unit, const at::Tensor& x, Pool pool) const {
  const auto& [weight, bias] = units_.at(unit.name);
  const std::array padding{unit.padded ? unit.height / 2 : 0, unit.padded ? unit.width / 2 : 0};
  const bool is_plain = unit.stride == 1 && unit.height == unit.width;
  const auto convolved = [&](const at::Tensor& map) {
    if (is_plain && unit.height == 1) return ops::conv2d(map, weight, 0);
    if (is_plain && unit.height == 3) return ops::split_conv2d(map, weight, padding[0]);
    return at::conv2d(map, weight, {}, unit.stride, padding);
  };
  // An average comes only before a 1x1 convolution, so it can follow that, where there are far fewer channels.
  const at::Tensor sums = pool == Pool::kAverage ? pooled(convolved(x), pool) : convolved(pooled(x, pool));
  return ops::bias_act(sums, bias, {.act = "relu", .gain = 1});
}

at::Tensor Inception::features(const at::Tensor& pictures) const {
  at::Tensor x = pictures.contiguous(kLayout);
  for (const weights::inception::Block& block : weights::inception::blocks()) {
    std::vector<at::Tensor> parts;
    for (const weights::inception::Branch& branch : block.branches) {
      at::Tensor y = branch.units.empty() ? pooled(x, branch.pool) : run(branch.units.front(), x, branch.pool);
      for (const weights::inception::Unit& unit : std::views::drop(branch.units, 1)) y = run(unit, y);
      for (const weights::inception::Unit& fork : branch.forks) parts.push_back(run(fork, y));
      if (branch.forks.empty()) parts.push_back(y);
    }
    x = observed(block.name, "", parts.size() == 1 ? parts.front() : at::cat(parts, 1));
  }
  return x.mean({2, 3});
}

}  // namespace gan::models
