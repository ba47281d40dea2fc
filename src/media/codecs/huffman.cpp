#include "media/codecs/huffman.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>
#include <utility>

namespace gan::media {
namespace {

constexpr int kEndOfBlock = 256, kSymbols = 257;
constexpr int kLongestCode = 14;  // Four codes, and the seven bits that may be waiting, then fit a 64-bit store.
constexpr size_t kBlockBytes = 256 << 10;

using Counts = std::array<uint32_t, kSymbols>;
using Lengths = std::array<uint8_t, kSymbols>;

/// Counts about a sixteenth of a full block's bytes. Every symbol counts once more, so that those it missed have codes.
Counts sampled_counts(std::span<const uint8_t> block) {
  constexpr size_t kRun = 64, kSampleBytes = 16 << 10;
  const size_t step = kRun * std::max<size_t>(1, block.size() / kSampleBytes);
  Counts counts;
  counts.fill(1);
  for (size_t at = 0; at < block.size(); at += step) {
    for (const uint8_t byte : block.subspan(at, std::min(kRun, block.size() - at))) ++counts[byte];
  }
  return counts;
}

/// Huffman's algorithm on two queues: the sorted leaves, and the inner nodes, which are made in order of weight.
Lengths optimal_lengths(const Counts& counts) {
  constexpr int kNodes = 2 * kSymbols - 1;
  std::array<int, kSymbols> symbols{};
  std::iota(symbols.begin(), symbols.end(), 0);
  std::ranges::stable_sort(symbols, {}, [&](int symbol) { return counts[symbol]; });
  std::array<uint32_t, kNodes> weights{};
  std::array<int, kNodes> parents{}, depths{};
  std::ranges::transform(symbols, weights.begin(), [&](int symbol) { return counts[symbol]; });
  for (int leaf = 0, inner = kSymbols, node = kSymbols; node < kNodes; ++node) {
    for (int children = 0; children < 2; ++children) {
      const int child = leaf < kSymbols && (inner == node || weights[leaf] <= weights[inner]) ? leaf++ : inner++;
      weights[node] += weights[child];
      parents[child] = node;
    }
  }
  for (int node = kNodes - 2; node >= 0; --node) depths[node] = depths[parents[node]] + 1;
  Lengths lengths{};
  for (int leaf = 0; leaf < kSymbols; ++leaf) lengths[symbols[leaf]] = depths[leaf];
  return lengths;
}

Lengths limited_lengths(Counts counts) {
  for (;;) {
    const Lengths lengths = optimal_lengths(counts);
    if (std::ranges::max(lengths) <= kLongestCode) return lengths;
    for (uint32_t& count : counts) count = (count + 1) / 2;
  }
}

/// Deflate packs a Huffman code from its highest bit, and everything else from the lowest.
uint32_t reversed(uint32_t code, int length) {
  uint32_t bits = 0;
  for (int i = 0; i < length; ++i, code >>= 1) bits = bits << 1 | (code & 1);
  return bits;
}

struct HuffmanCode {
  Lengths lengths;
  std::array<uint16_t, kSymbols> bits{};

  /// Assigns the canonical codes, which a decoder derives from the lengths.
  explicit HuffmanCode(const Counts& counts) : lengths(limited_lengths(counts)) {
    uint32_t next = 0;
    for (int length = 1; length <= kLongestCode; ++length, next <<= 1) {
      for (int symbol = 0; symbol < kSymbols; ++symbol) {
        if (std::cmp_equal(lengths[symbol], length)) bits[symbol] = reversed(next++, length);
      }
    }
  }
};

struct BitWriter {
  uint8_t* out;
  uint64_t waiting = 0;
  unsigned count = 0;

  /// Appends up to 56 bits. It stores eight bytes at `out`, so there must be room for them.
  [[gnu::always_inline]] void put(uint64_t bits, unsigned length) {
    waiting |= bits << count;
    count += length;
    std::memcpy(out, &waiting, sizeof(waiting));
    out += count / 8;
    waiting >>= count & ~7U;
    count %= 8;
  }
};

/// Lists the code's lengths plainly, in four bits each. That is 139 bytes, of which runs would save little.
void put_header(BitWriter& writer, const HuffmanCode& code, bool last) {
  constexpr int kDynamic = 2, kLengthCodes = 19, kRepeatCodes = 3, kLengthBits = 4;
  writer.put(last ? 1 : 0, 1);
  writer.put(kDynamic, 2);
  writer.put(0, 10);  // the fewest literal codes, 257, and the fewest distance codes, 1
  writer.put(kLengthCodes - 4, 4);
  for (int i = 0; i < kLengthCodes; ++i) writer.put(i < kRepeatCodes ? 0 : kLengthBits, 3);
  for (const int length : code.lengths) writer.put(reversed(length, kLengthBits), kLengthBits);
  writer.put(reversed(1, kLengthBits), kLengthBits);  // the distance code, which is never used
}

/// Takes and returns the writer by value, which keeps it in registers.
[[gnu::always_inline]] inline BitWriter put_literals(BitWriter writer, const HuffmanCode& code,
                                                     std::span<const uint8_t> block) {
  const uint8_t* next = block.data();
  for (const uint8_t* const end = next + block.size() / 4 * 4; next < end; next += 4) {
    uint64_t bits = 0;
    unsigned length = 0;
    for (int i = 3; i >= 0; --i) {
      bits = bits << code.lengths[next[i]] | code.bits[next[i]];
      length += code.lengths[next[i]];
    }
    writer.put(bits, length);
  }
  for (const uint8_t byte : block.last(block.size() % 4)) writer.put(code.bits[byte], code.lengths[byte]);
  return writer;
}

/// The loop is mostly shifts by a variable, which take one step with BMI2 and up to three without.
[[gnu::target("bmi2")]] BitWriter put_literals_with_bmi2(BitWriter writer, const HuffmanCode& code,
                                                         std::span<const uint8_t> block) {
  return put_literals(writer, code, block);
}

}  // namespace

size_t huffman_bound(size_t bytes) {
  constexpr size_t kMostBesideLiterals = 160;
  return bytes * kLongestCode / 8 + (bytes / kBlockBytes + 1) * kMostBesideLiterals;
}

size_t huffman_blocks(std::span<const uint8_t> bytes, uint8_t* out) {
  BitWriter writer{out};
  while (!bytes.empty()) {
    const std::span block = bytes.first(std::min(bytes.size(), kBlockBytes));
    bytes = bytes.subspan(block.size());
    const HuffmanCode code(sampled_counts(block));
    put_header(writer, code, /*last=*/bytes.empty());
    writer = __builtin_cpu_supports("bmi2") ? put_literals_with_bmi2(writer, code, block)
                                            : put_literals(writer, code, block);
    writer.put(code.bits[kEndOfBlock], code.lengths[kEndOfBlock]);
  }
  writer.put(0, 7);  // This completes the last byte.
  return writer.out - out;
}

}  // namespace gan::media
