#include "weights/fixed/feature_plans.h"

#include "base/text.h"

namespace gan::weights::inception {
namespace {

/// A unit before it has its place.
struct Kernel {
  int64_t out, height = 1, width = 1, stride = 1;
  bool padded = true;
};

constexpr Kernel square(int64_t out, int64_t side) { return {out, side, side}; }
constexpr Kernel unpadded(int64_t out) { return {out, 3, 3, 1, false}; }
constexpr Kernel halving(int64_t out) { return {out, 3, 3, 2, false}; }
constexpr Kernel across(int64_t out) { return {out, 1, 7}; }
constexpr Kernel down(int64_t out) { return {out, 7, 1}; }

/// Names the units as the checkpoint does, and carries the number of channels from each to the next.
class Builder {
 public:
  Builder& block(std::string name) {
    if (!blocks_.empty()) in_ = joined_;
    joined_ = 0;
    blocks_.push_back({std::move(name), {}});
    return *this;
  }

  Builder& branch(const std::string& name, const std::vector<Kernel>& row, Pool pool = Pool::kNone,
                  const std::vector<Kernel>& forks = {}) {
    const std::string prefix = blocks_.back().name + (name.empty() ? "" : "." + name);
    const auto place = [](std::string unit, int64_t in, const Kernel& k) {
      return Unit{std::move(unit), in, k.out, k.height, k.width, k.stride, k.padded};
    };
    Branch& added = blocks_.back().branches.emplace_back(Branch{pool, {}, {}});
    int64_t channels = in_;
    for (const Kernel& kernel : row) {
      const bool alone = row.size() == 1 && forks.empty();
      added.units.push_back(place(alone ? prefix : concat(prefix, "_", added.units.size() + 1), channels, kernel));
      channels = kernel.out;
    }
    for (char letter = 'a'; const Kernel& kernel : forks) {
      added.forks.push_back(place(concat(prefix, "_", row.size() + 1, letter++), channels, kernel));
      joined_ += kernel.out;
    }
    if (forks.empty()) joined_ += channels;
    return *this;
  }

  Builder& halving_pool() { return branch("", {}, Pool::kHalvingMax); }
  const std::vector<Block>& blocks() const { return blocks_; }

 private:
  std::vector<Block> blocks_;
  int64_t in_ = 3, joined_ = 0;
};

std::vector<Block> plan() {
  using enum Pool;
  Builder net;
  net.block("Conv2d_1a_3x3").branch("", {halving(32)});
  net.block("Conv2d_2a_3x3").branch("", {unpadded(32)});
  net.block("Conv2d_2b_3x3").branch("", {square(64, 3)});
  net.block("Conv2d_3b_1x1").branch("", {{80}}, kHalvingMax);
  net.block("Conv2d_4a_3x3").branch("", {unpadded(192)});
  net.block("pool").halving_pool();
  for (const auto& [name, pooled] : {std::pair("Mixed_5b", 32), {"Mixed_5c", 64}, {"Mixed_5d", 64}}) {
    net.block(name)
        .branch("branch1x1", {{64}})
        .branch("branch5x5", {{48}, square(64, 5)})
        .branch("branch3x3dbl", {{64}, square(96, 3), square(96, 3)})
        .branch("branch_pool", {{pooled}}, kAverage);
  }
  net.block("Mixed_6a")
      .branch("branch3x3", {halving(384)})
      .branch("branch3x3dbl", {{64}, square(96, 3), halving(96)})
      .halving_pool();
  for (const auto& [name, c] : {std::pair("Mixed_6b", 128), {"Mixed_6c", 160}, {"Mixed_6d", 160}, {"Mixed_6e", 192}}) {
    net.block(name)
        .branch("branch1x1", {{192}})
        .branch("branch7x7", {{c}, across(c), down(192)})
        .branch("branch7x7dbl", {{c}, down(c), across(c), down(c), across(192)})
        .branch("branch_pool", {{192}}, kAverage);
  }
  net.block("Mixed_7a")
      .branch("branch3x3", {{192}, halving(320)})
      .branch("branch7x7x3", {{192}, across(192), down(192), halving(192)})
      .halving_pool();
  const std::vector<Kernel> both_ways{{384, 1, 3}, {384, 3, 1}};
  for (const auto& [name, pool] : {std::pair("Mixed_7b", kAverage), {"Mixed_7c", kMax}}) {
    net.block(name)
        .branch("branch1x1", {{320}})
        .branch("branch3x3", {{384}}, kNone, both_ways)
        .branch("branch3x3dbl", {{448}, square(384, 3)}, kNone, both_ways)
        .branch("branch_pool", {{192}}, pool);
  }
  return net.blocks();
}

}  // namespace

const std::vector<Block>& blocks() {
  static const std::vector<Block> all = plan();
  return all;
}

}  // namespace gan::weights::inception
