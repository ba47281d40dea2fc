#include "pipelines/project/noise_layout.h"

#include <ATen/ops/avg_pool2d.h>
#include <ATen/ops/cat.h>

#include <algorithm>

namespace gan::project {

NoiseLayout::NoiseLayout(const models::GeneratorInfo& model) {
  for (const auto& [layer, shape] : model.noise_shapes) {
    auto group = std::ranges::find(groups_, shape[0], &Group::height);
    if (group == groups_.end()) group = groups_.insert(group, {shape[0], shape[1], {}});
    group->layers.push_back(layer);
  }
  std::ranges::sort(groups_, std::greater(), &Group::height);
}

int64_t NoiseLayout::size() const {
  int64_t total = 0;
  for (const Group& group : groups_) total += group.size();
  return total;
}

at::Tensor NoiseLayout::joined(const models::NoiseMaps& maps) const {
  std::vector<at::Tensor> parts;
  for (const Group& group : groups_) {
    for (const std::string& layer : group.layers) parts.push_back(maps.at(layer).flatten());
  }
  return at::cat(parts).unsqueeze(0);
}

std::vector<at::Tensor> NoiseLayout::grouped(const at::Tensor& noise) const {
  std::vector<int64_t> sizes(groups_.size());
  std::ranges::transform(groups_, sizes.begin(), &Group::size);
  std::vector<at::Tensor> parts = noise.split_with_sizes(sizes, 1);
  for (size_t i = 0; i < parts.size(); ++i) parts[i] = parts[i].unflatten(1, {-1, groups_[i].height, groups_[i].width});
  return parts;
}

models::NoiseMaps NoiseLayout::maps_of(const at::Tensor& noise) const {
  models::NoiseMaps maps;
  for (auto group = groups_.begin(); const at::Tensor& together : grouped(noise)) {
    for (auto layer = group++->layers.begin(); const at::Tensor& map : together.split(1, 1)) maps[*layer++] = map;
  }
  return maps;
}

at::Tensor NoiseLayout::penalty(const at::Tensor& noise) const {
  constexpr int64_t kCoarsestSide = 8;
  // The maps that have been halved to a size go on together with those that have it by themselves.
  std::map<int64_t, std::vector<at::Tensor>, std::greater<>> by_height;
  for (const at::Tensor& maps : grouped(noise)) by_height[maps.size(2)].push_back(maps);
  std::vector<at::Tensor> means;
  for (auto level = by_height.begin(); level != by_height.end(); level = by_height.erase(level)) {
    const at::Tensor maps = level->second.size() == 1 ? level->second.front() : at::cat(level->second, 1);
    for (const int axis : {2, 3}) means.push_back(maps.mul(maps.roll(1, axis)).mean({2, 3}));
    if (std::min(maps.size(2), maps.size(3)) > kCoarsestSide)
      by_height[level->first / 2].push_back(at::avg_pool2d(maps, 2));
  }
  return at::cat(means, 1).square().sum(1);
}

void NoiseLayout::normalise(const at::Tensor& noise) const {
  for (const at::Tensor& maps : grouped(noise)) {
    maps.sub_(maps.mean({2, 3}, /*keepdim=*/true));
    maps.mul_(maps.square().mean({2, 3}, /*keepdim=*/true).clamp_min_(1e-30).rsqrt_());
  }
}

}  // namespace gan::project
