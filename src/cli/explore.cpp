#include "cli/explore.h"

#include <iostream>
#include <thread>

#include "base/interrupt.h"
#include "base/log.h"
#include "cli/benchmark_report.h"
#include "cli/line_parser.h"
#include "cli/output.h"
#include "cli/picture_flags.h"
#include "cli/values.h"
#include "explore/benchmark.h"

namespace gan::cli {
namespace {

void announce(const explore::Site& site, const Reporting& reporting) {
  if (reporting.json) {
    print_json({{"url", site.url()}});
  } else {
    std::cout << site.url() << '\n' << std::flush;
  }
  log::info(concat("Open that address in a browser. From another machine, first run there: ssh -N -L ", site.port,
                   ":127.0.0.1:", site.port, " HOST. Ctrl-C stops the server."));
}

Json latency_json(const explore::Latency& latency) {
  return {{"pictures_per_second", latency.pictures_per_second},
          {"median_ms", latency.median_ms},
          {"p95_ms", latency.p95_ms}};
}

void print_server_json(const explore::BenchmarkReport& report) {
  const explore::Site& site = report.site;
  const explore::Load& load = report.load;
  print_json({{"network", site.network},
              {"device", site.device},
              {"device_name", site.device_name},
              {"precision", site.precision},
              {"resolution", site.height},
              {"width", site.width},
              {"iterations", report.iterations},
              {"jpg", latency_json(report.jpeg)},
              {"png", latency_json(report.png)},
              {"load",
               {{"clients", load.clients},
                {"requests", load.requests},
                {"malformed", load.malformed},
                {"abandoned", load.abandoned},
                {"unanswered", load.unanswered},
                {"seconds", load.seconds},
                {"resident_mib", load.resident_mib}}}});
}

void print_server_tables(const explore::BenchmarkReport& report) {
  const explore::Site& site = report.site;
  const explore::Load& load = report.load;
  Table table{{"One client", "Pictures/s", "Median ms", "95% ms"}};
  for (const auto& [name, latency] : {std::pair("JPEG", report.jpeg), {"PNG", report.png}}) {
    table.push_back(
        {name, fixed(latency.pictures_per_second, 1), fixed(latency.median_ms, 1), fixed(latency.p95_ms, 1)});
  }
  std::cout << printable(concat(site.network, ", ", site.width, "x", site.height, ", on ", site.device_name, " in ",
                                site.precision, "\n\n"))
            << format_table(table, 1) << '\n'
            << load.clients << " clients made " << load.requests << " requests in " << fixed(load.seconds, 1)
            << " s: " << load.malformed << " malformed, " << load.abandoned << " abandoned, " << load.unanswered
            << " unanswered.\nResident MiB after each tenth:";
  for (const double mib : load.resident_mib) std::cout << ' ' << fixed(mib, 0);
  std::cout << '\n';
}

}  // namespace

void ExploreCommand::declare(Flags& flags) {
  declare_network_flag(flags, job.network);
  flags.option("--direction", {"FILE", "directions.npz"}, "A file or folder of directions, each of which gets a slider",
               [this](const auto& text) { job.direction = read_path(text); });
  flags.option("--port", {"N", "9000"}, concat("0 takes a free one (default ", explore::kUsualPort, ")"),
               [this](const auto& text) { job.port = read_integer(text, 0, UINT16_MAX); });
  flags.section("Files");
  declare_outdir_flag(flags, job.files);
  declare_overwrite_flag(flags, job.files);
  declare_weights_flag(flags, job.weights_dir);
  declare_running_flags(flags, job, timing, reporting);
}

int ExploreCommand::run() const {
  timing.check_whole_job();
  reporting.apply();
  LineParser parser({});
  explore::Job served = job;
  served.parse_line = [&](std::string_view text) { return parser.parse(1, text); };
  if (timing.ops) return run_benchmark(timing, job.runtime, reporting, {});
  if (timing.wanted) {
    const explore::BenchmarkReport report = explore::benchmark(served, timing.options.iterations);
    reporting.json ? print_server_json(report) : print_server_tables(report);
    return report.load.unanswered == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
  }
  explore::serve(served, [&](const explore::Site& site) {
    announce(site, reporting);
    while (!interrupted()) std::this_thread::sleep_for(std::chrono::milliseconds(50));
  });
  return EXIT_SUCCESS;
}

}  // namespace gan::cli
