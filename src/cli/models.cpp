#include "cli/models.h"

#include <nlohmann/json.hpp>

#include <cstdlib>
#include <iostream>

#include "base/log.h"
#include "cli/model_report.h"
#include "cli/output.h"
#include "cli/values.h"
#include "hub/cache.h"

namespace gan::cli {
namespace {

Json to_json(const hub::Entry& entry, const std::optional<std::filesystem::path>& path) {
  return {{"name", entry.name},
          {"family", entry.family},
          {"bytes", entry.bytes ? Json(*entry.bytes) : Json()},
          {"sha256", or_null(entry.sha256)},
          {"licence", entry.licence},
          {"url", entry.url.shown()},
          {"cached", path.has_value()},
          {"path", path ? Json(path->string()) : Json()}};
}

std::string catalogue_table(const hub::Settings& settings) {
  Table table = {{"Name", "Family", "Size", "Cached", "Licence"}};
  for (const hub::Entry& entry : hub::catalogue()) {
    table.push_back({entry.name, entry.family, entry.bytes ? megabytes(*entry.bytes) + " MB" : "?",
                     hub::find_cached(entry, settings) ? "yes" : "no", entry.licence});
  }
  return format_table(table, table.front().size());
}

hub::Entry require_entry(const std::string& name) {
  if (auto entry = hub::find_entry(name)) return *std::move(entry);
  throw UsageError(concat("'", name, "' is not an official model. ", hub::suggest_names(name)));
}

std::filesystem::path pull_and_check(const hub::Entry& entry, const hub::Settings& settings) {
  const std::optional<std::filesystem::path> cached = hub::find_cached(entry, settings);
  if (!cached) return hub::pull(entry, settings);
  hub::open(entry, settings);
  log::info(concat(entry.title(), " is already cached: ", cached->string()));
  return *cached;
}

}  // namespace

void ModelsCommand::declare(Flags& flags) { reporting.declare(flags); }

int ModelsCommand::run() const {
  reporting.apply();
  const hub::Settings settings = hub::settings_from_environment();
  if (reporting.json) {
    for (const hub::Entry& entry : hub::catalogue()) print_json(to_json(entry, hub::find_cached(entry, settings)));
  } else {
    std::cout << catalogue_table(settings);
  }
  return EXIT_SUCCESS;
}

void PullCommand::declare(Flags& flags) {
  flags.positional("NAME", Flags::Presence::kOneOrMore, "As `gan-generate models` lists it, or a URL",
                   [this](const auto& text) { names.push_back(read_path(text)); });
  reporting.declare(flags);
}

int PullCommand::run() const {
  reporting.apply();
  std::vector<hub::Entry> entries;
  entries.reserve(names.size());
  for (const std::string& name : names) entries.push_back(require_entry(name));

  const hub::Settings settings = hub::settings_from_environment();
  std::vector<std::string> failed;
  for (const hub::Entry& entry : entries) {
    Json result = {{"name", entry.title()}};
    try {
      result["path"] = pull_and_check(entry, settings).string();
    } catch (const UserError& error) {
      log::error(error.what());
      result["error"] = error.what();
      failed.push_back(entry.title());
    }
    if (reporting.json) print_json(result);
  }
  if (failed.empty()) return EXIT_SUCCESS;
  if (entries.size() > 1) log::error(concat(failed.size(), " of ", entries.size(), " failed: ", join(failed, ", ")));
  return EXIT_FAILURE;
}

}  // namespace gan::cli
