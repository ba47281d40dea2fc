#include "explore/benchmark.h"

#include <httplib.h>

#include <algorithm>
#include <atomic>
#include <future>

#include "base/error.h"
#include "base/interrupt.h"
#include "base/system.h"
#include "base/text.h"

namespace gan::explore {
namespace {

double seconds_of(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

class Visitor {
 public:
  explicit Visitor(const Site& site) : site_(site), client_("127.0.0.1", site.port) {
    client_.set_keep_alive(true);
    client_.set_tcp_nodelay(true);
    client_.set_read_timeout(std::chrono::minutes(10));
  }

  std::string line(int64_t seed, std::string_view more = "") const {
    return concat(R"({"seed": )", seed, site_.is_conditional ? R"(, "class": "random")" : "", more, "}");
  }

  /// Gives the status, or 0 if there was no answer.
  int post(const std::string& route, const std::string& body) {
    const httplib::Result result = client_.Post(path_of(route), body, kType);
    return result ? result->status : 0;
  }

  void abandon_request(const std::string& body) {
    client_.Post(
        path_of("picture.png"), 2 * body.size(),
        [&](size_t, size_t, httplib::DataSink& sink) {
          sink.write(body.data(), body.size());
          return false;
        },
        kType);
  }

  void abandon_answer(const std::string& body) {
    httplib::Request request;
    request.method = "POST";
    request.path = path_of("picture.png");
    request.body = body;
    request.content_receiver = [](const char*, size_t, uint64_t, uint64_t) { return false; };
    client_.send(request);
  }

 private:
  static constexpr const char* kType = "application/json";

  std::string path_of(const std::string& route) const { return concat("/", site_.token, "/api/", route); }

  const Site& site_;
  httplib::Client client_;
};

double time_picture(Visitor& visitor, const std::string& format, int64_t seed) {
  return seconds_of([&] {
    const int status = visitor.post(concat("picture.", format, "?channel=benchmark"), visitor.line(seed));
    check_not_interrupted();
    if (status != 200) throw UserError(concat("the server answered seed ", seed, " with status ", status, "."));
  });
}

Latency time_pictures(const Site& site, const std::string& format, int count, int64_t first_seed) {
  Visitor visitor(site);
  std::vector<double> times(count);
  const double total = seconds_of([&] {
    for (int i = 0; i < count; ++i) times[i] = 1000 * time_picture(visitor, format, first_seed + i);
  });
  std::ranges::sort(times);
  return {count / total, times[count / 2], times[times.size() * 95 / 100]};
}

struct Tally {
  std::atomic<int64_t> next = 0, malformed = 0, abandoned = 0, unanswered = 0;
};

/// Of every ten requests, two are malformed, two are abandoned, three are for full pictures and three for thumbnails.
void make_request(Visitor& visitor, int client, int64_t number, Tally& tally) {
  const auto expect = [&](int status, const std::string& route, const std::string& body) {
    if (visitor.post(route, body) != status) ++tally.unanswered;
  };
  const int64_t kind = number % 10;
  if (kind < 2) {
    ++tally.malformed;
    expect(400, "picture.png", kind == 0 ? visitor.line(number).substr(1) : visitor.line(number, R"(, "z": "z.npy")"));
  } else if (kind < 4) {
    ++tally.abandoned;
    kind == 2 ? visitor.abandon_request(visitor.line(number)) : visitor.abandon_answer(visitor.line(number));
  } else if (kind < 7) {
    expect(200, concat("picture.", kind == 4 ? "png" : "jpg", "?channel=", client),
           visitor.line(number, concat(R"(, "variation": )", number % 7)));
  } else {
    expect(200, "picture.jpg", visitor.line(number, R"(, "size": "192x192")"));
  }
}

Load load_server(const Site& site, int64_t requests) {
  constexpr int kClients = 8, kParts = 10;
  Load load{kClients, requests};
  Tally tally;
  for (int part = 1; part <= kParts; ++part) {
    const int64_t end = requests * part / kParts;
    const auto visit = [&](int client) {
      Visitor visitor(site);
      for (int64_t number = 0; !interrupted() && (number = tally.next++) < end;)
        make_request(visitor, client, number, tally);
    };
    load.seconds += seconds_of([&] {
      std::array<std::future<void>, kClients> clients;
      for (int i = 0; i < kClients; ++i) clients[i] = std::async(std::launch::async, visit, i);
      for (std::future<void>& client : clients) client.get();
    });
    check_not_interrupted();
    tally.next = end;
    load.resident_mib.push_back(static_cast<double>(resident_bytes()) / (1 << 20));
  }
  load.malformed = tally.malformed;
  load.abandoned = tally.abandoned;
  load.unanswered = tally.unanswered;
  return load;
}

int usual_iterations(const Site& site) {
  constexpr double kSeconds = 5, kMost = 500;
  Visitor visitor(site);
  time_picture(visitor, "png", 0);
  return static_cast<int>(std::clamp(kSeconds / time_picture(visitor, "jpg", 1), 1.0, kMost));
}

}  // namespace

BenchmarkReport benchmark(Job job, std::optional<int> iterations) {
  constexpr int64_t kRequestsForEachIteration = 20;
  BenchmarkReport report;
  job.port = 0;
  serve(job, [&](const Site& site) {
    report.site = site;
    const int count = report.iterations = iterations.value_or(usual_iterations(site));
    // No seed comes twice in a row, so that no picture is one that the server has kept.
    report.jpeg = time_pictures(site, "jpg", count, /*first_seed=*/2);
    report.png = time_pictures(site, "png", count, /*first_seed=*/int64_t{2} + count);
    report.load = load_server(site, kRequestsForEachIteration * count);
  });
  return report;
}

}  // namespace gan::explore
