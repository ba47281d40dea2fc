#include "cli/benchmark_report.h"

#include <nlohmann/json.hpp>

#include <cstdlib>
#include <iostream>

#include "base/text.h"
#include "cli/output.h"
#include "jobs/ops_benchmark.h"

namespace gan::cli {
namespace {

using jobs::BenchmarkReport;
using jobs::LayerReport;
using jobs::OpsReport;
using jobs::OpTime;
using jobs::StepTime;

Json to_json(const BenchmarkReport& report) {
  Json object = {
      {"network", report.network},
      {"resolution", report.resolution},
      {"width", report.width},
      {"device", report.device},
      {"device_name", report.device_name},
      {"precision", report.precision},
      {"ops", report.ops},
      {"batch", report.batch},
      {"threads", report.threads},
      {"iterations", report.iterations},
      {"ms_per_image", report.ms_per_image},
      {"ms_per_image_end_to_end", report.ms_per_image_end_to_end > 0 ? Json(report.ms_per_image_end_to_end) : Json()},
      {"peak_memory_mib", report.peak_memory_mib},
      {"load_seconds", report.load_seconds}};
  if (!report.slower_part.empty()) object["slower"] = report.slower_part;
  if (!report.layers) return object;
  object["copy_gb_per_s"] = report.layers->copy_gb_per_s;
  object["gemm_tflop_per_s"] = report.layers->gemm_tflop_per_s;
  for (const StepTime& step : report.layers->steps) {
    object["layers"].push_back({{"layer", step.layer},
                                {"step", step.step},
                                {"ms", step.ms},
                                {"gflop", step.gflop},
                                {"megabytes", step.megabytes},
                                {"floor_ms", step.floor_ms}});
  }
  return object;
}

std::string pace(double ms) { return concat(fixed(ms, 2), " ms a picture, ", fixed(1000 / ms, 1), " a second"); }

std::string format_summary(const BenchmarkReport& report) {
  Table table = {
      {"Model", concat(report.network, ", ", report.width, "x", report.resolution)},
      {"Device", concat(report.device, ", ", report.device_name)},
      {"Settings",
       concat(report.precision, ", ", report.ops, " ops, batch ", report.batch, ", threads ", report.threads)},
      {report.timed, concat(pace(report.ms_per_image), " (median of ", report.iterations, ")")},
      {"Peak memory", fixed(report.peak_memory_mib, 0) + " MiB"},
      {"Loading", fixed(report.load_seconds, 2) + " s"},
  };
  if (report.ms_per_image_end_to_end > 0) {
    table.insert(
        table.end() - 2,
        {"To files", pace(report.ms_per_image_end_to_end) +
                         (report.slower_part.empty() ? "" : concat(" (", report.slower_part, " sets the pace)"))});
  }
  return format_table(table);
}

std::vector<std::string> table_row(const StepTime& step) {
  return {step.layer,
          step.step,
          fixed(step.gflop, 2),
          fixed(step.megabytes, 1),
          fixed(step.ms, 3),
          fixed(step.floor_ms, 3),
          step.floor_ms > 0 ? fixed(step.ms / step.floor_ms, 1) : "-"};
}

std::string format_layers(const LayerReport& report) {
  Table table = {{"Layer", "Step", "GFLOP", "MB", "ms", "floor ms", "x floor"}};
  StepTime total{.layer = "Total", .step = ""};
  for (const StepTime& step : report.steps) {
    table.push_back(table_row(step));
    total.gflop += step.gflop;
    total.megabytes += step.megabytes;
    total.ms += step.ms;
    total.floor_ms += step.floor_ms;
  }
  table.push_back(table_row(total));
  return concat(format_table(table), "\nFor one picture. Floors are at the measured ", fixed(report.copy_gb_per_s, 0),
                " GB/s of a copy and ", fixed(report.gemm_tflop_per_s, 2), " TFLOP/s of a matrix product.\n");
}

Json to_json(const OpsReport& report) {
  Json object = {{"device", report.device},
                 {"device_name", report.device_name},
                 {"ops", report.ops},
                 {"shape", report.shape},
                 {"copy_gb_per_s", report.copy_gb_per_s}};
  for (const OpTime& time : report.times) {
    object["operators"].push_back({{"op", time.op},
                                   {"call", time.call},
                                   {"type", time.type},
                                   {"layout", time.layout},
                                   {"ms", time.ms},
                                   {"gb_per_s", time.gb_per_s},
                                   {"share_of_copy", time.gb_per_s / report.copy_gb_per_s}});
  }
  return object;
}

std::string format_ops(const OpsReport& report) {
  Table table = {{"Operator", "Call", "Type", "Layout", "ms", "GB/s", "% of copy"}};
  for (const OpTime& time : report.times) {
    table.push_back({time.op, time.call, time.type, time.layout, fixed(time.ms, 3), fixed(time.gb_per_s, 1),
                     fixed(100 * time.gb_per_s / report.copy_gb_per_s, 0)});
  }
  return concat(format_table(table), "\nThe ", report.ops, " ops on ", report.device_name, ", for maps of up to ",
                Json(report.shape).dump(), ". A copy moves ", fixed(report.copy_gb_per_s, 0), " GB/s.\n");
}

void print_benchmark(const BenchmarkReport& report, const Reporting& reporting) {
  if (reporting.json) {
    print_json(to_json(report));
    return;
  }
  std::cout << format_summary(report);
  if (report.layers) std::cout << '\n' << format_layers(*report.layers);
}

void print_benchmark(const OpsReport& report, const Reporting& reporting) {
  if (reporting.json) {
    print_json(to_json(report));
  } else {
    std::cout << format_ops(report);
  }
}

}  // namespace

int run_benchmark(const Timing& timing, const runtime::Options& options, const Reporting& reporting,
                  const std::function<BenchmarkReport()>& time_job) {
  if (timing.ops) {
    print_benchmark(jobs::benchmark_ops(options, timing.options.iterations), reporting);
  } else {
    print_benchmark(time_job(), reporting);
  }
  return EXIT_SUCCESS;
}

}  // namespace gan::cli
