#include "pipelines/generate/seeds.h"

#include <algorithm>
#include <charconv>
#include <map>
#include <optional>

#include "base/error.h"
#include "base/text.h"

namespace gan::generate {
namespace {

/// The seeds from `first` to `last`, both included.
struct Interval {
  int64_t first, last;
};

std::optional<uint32_t> read_seed(std::string_view text) {
  uint32_t seed = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), seed);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  return seed;
}

Interval read_interval(std::string_view part) {
  const std::vector<std::string_view> ends = split(part, '-');
  const std::optional<uint32_t> first = read_seed(ends.front());
  const std::optional<uint32_t> last = read_seed(ends.back());
  if (ends.size() > 2 || !first || !last) {
    throw UsageError(
        concat("'", part, "' is not a seed from 0 to 4294967295 or a range of them. Write 7, or 0,1,4-6."));
  }
  if (*first > *last)
    throw UsageError(concat("the range '", part, "' runs backwards. Write ", *last, "-", *first, "."));
  return {*first, *last};
}

/// A set of seeds, held as disjoint intervals.
class SeedSet {
 public:
  /// Adds `added` and returns its parts that were not here yet, in order.
  std::vector<Interval> insert(Interval added) {
    std::vector<Interval> fresh;
    Interval merged = added;
    int64_t next = added.first;
    for (auto old = by_last_.lower_bound(added.first); old != by_last_.end() && old->second.first <= added.last;
         old = by_last_.erase(old)) {
      const auto [first, last] = old->second;
      if (next < first) fresh.push_back({next, first - 1});
      next = last + 1;
      merged = {std::min(merged.first, first), std::max(merged.last, last)};
    }
    if (next <= added.last) fresh.push_back({next, added.last});
    by_last_[merged.last] = merged;
    return fresh;
  }

 private:
  std::map<int64_t, Interval> by_last_;
};

}  // namespace

Seeds::Seeds(std::string_view text, Repeats repeats) {
  SeedSet seen;
  int64_t index = 0;
  for (const std::string_view part : split(text, ',')) {
    if (part.empty()) throw UsageError(concat("'", text, "' has an empty place for a seed. Write 7, or 0,1,4-6."));
    const Interval interval = read_interval(part);
    for (const auto [first, last] : repeats == Repeats::kKept ? std::vector{interval} : seen.insert(interval)) {
      ranges_.push_back({index, static_cast<uint32_t>(first), static_cast<uint32_t>(last)});
      index += last - first + 1;
    }
  }
}

int64_t Seeds::size() const {
  const Range& range = ranges_.back();
  return range.index + (range.last - range.first) + 1;
}

uint32_t Seeds::operator[](int64_t index) const {
  const Range& range = *std::prev(std::ranges::upper_bound(ranges_, index, {}, &Range::index));
  return range.first + static_cast<uint32_t>(index - range.index);
}

bool Seeds::contains(uint32_t seed) const {
  return std::ranges::any_of(ranges_, [&](const Range& range) { return range.first <= seed && seed <= range.last; });
}

uint32_t Seeds::largest() const { return std::ranges::max(ranges_, {}, &Range::last).last; }

std::string Seeds::text() const {
  std::vector<std::string> parts;
  parts.reserve(ranges_.size());
  for (const Range& range : ranges_) {
    parts.push_back(range.first == range.last ? concat(range.first) : concat(range.first, "-", range.last));
  }
  return join(parts, ",");
}

}  // namespace gan::generate
