#include "cli/check_report.h"

#include <cstdlib>
#include <iostream>

#include "base/log.h"
#include "base/text.h"
#include "cli/output.h"

namespace gan::cli {

int report_check(const check::Report& report, const Reporting& reporting) {
  Json comparisons = Json::array();
  int64_t failed = 0;
  for (const check::Comparison& one : report.comparisons) {
    comparisons.push_back({{"op", one.op},
                           {"call", one.call},
                           {"type", one.type},
                           {"layout", one.layout},
                           {"difference", one.difference},
                           {"tolerance", one.tolerance},
                           {"passed", one.passed()}});
    if (!one.error.empty()) comparisons.back()["error"] = one.error;
    if (one.passed()) continue;
    ++failed;
    log::error(concat(one.op, " (", one.call, ", ", one.type, ", ", one.layout, "): ",
                      one.error.empty() ? concat("it differs from its decomposition by ", one.difference,
                                                 ", and may by ", one.tolerance, ".")
                                        : one.error));
  }
  const std::string where = concat(report.device, " (", report.device_name, ")");
  if (reporting.json) {
    print_json({{"device", report.device}, {"device_name", report.device_name}, {"comparisons", comparisons}});
  } else if (failed == 0) {
    std::cout << "On " << where << ", all " << comparisons.size() << " calls agree with their decompositions.\n";
  }
  if (failed == 0) return EXIT_SUCCESS;
  log::error(concat(
      failed, " of ", comparisons.size(), " calls failed on ", where,
      ". Pass --ops reference or --device cpu for now, and report this with the output of `gan-generate info`."));
  return EXIT_FAILURE;
}

}  // namespace gan::cli
