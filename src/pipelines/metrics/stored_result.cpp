#include "pipelines/metrics/stored_result.h"

#include "base/files.h"
#include "base/log.h"
#include "base/mapped_file.h"
#include "checkpoint/json.h"
#include "pipelines/metrics/set_features.h"

namespace gan::metrics {

StoredResult::StoredResult(const jobs::Provenance& provenance)
    : file_(cache_file(jobs::digest_of(jobs::to_text(provenance)) + ".json")) {}

std::optional<Result> StoredResult::load(const Metric& metric) const {
  if (!file_ || !identify_file(*file_)) return std::nullopt;
  try {
    const nlohmann::json stored =
        read_mapped(*file_, [](const Bytes& bytes) { return checkpoint::parse_json(bytes.view); });
    const nlohmann::json& real = stored.at("real");
    Result result{stored.at("values"), stored.at("generated"),
                  real.is_null() ? std::nullopt : std::optional(real.get<int64_t>()), stored.at("seconds")};
    return result.values.size() == metric.result_keys(1).size() ? std::optional(std::move(result)) : std::nullopt;
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

void StoredResult::store(const Result& result) const {
  const nlohmann::json stored = {{"values", result.values},
                                 {"generated", result.generated},
                                 {"real", result.real ? nlohmann::json(*result.real) : nlohmann::json()},
                                 {"seconds", result.seconds}};
  try {
    if (file_) write_file(*file_, stored.dump());
  } catch (const UserError& error) {
    log::debug(error.what());
  }
}

}  // namespace gan::metrics
