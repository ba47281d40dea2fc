// Times the server with clients of its own, over loopback.
#pragma once

#include <optional>

#include "explore/job.h"

namespace gan::explore {

/// Full pictures for one client, which asks for the next when it has the last.
struct Latency {
  double pictures_per_second = 0, median_ms = 0, p95_ms = 0;
};

/// Many clients at once, with good requests, malformed ones, and some that they abandon half-way.
struct Load {
  int clients = 0;
  int64_t requests = 0, malformed = 0, abandoned = 0;
  int64_t unanswered = 0;  ///< of the others, those that got no answer or the wrong status
  double seconds = 0;
  std::vector<double> resident_mib{};  ///< of the whole process, after each tenth of the requests
};

struct BenchmarkReport {
  Site site;
  int iterations = 0;
  Latency jpeg, png;
  Load load;
};

/// One client asks for `iterations` pictures in each format, and then eight make 20 times as many requests. The default
/// is 500, or as many as a few seconds allow.
BenchmarkReport benchmark(Job job, std::optional<int> iterations);

}  // namespace gan::explore
