#pragma once

#include <set>
#include <string>

#include "models/generator_info.h"
#include "pipelines/generate/request.h"

namespace gan::generate {

/// Checks requests against a model.
class RequestChecker {
 public:
  explicit RequestChecker(models::GeneratorInfo model) : model_(std::move(model)) {}

  /// Throws a UserError if the model cannot render it. What has no effect is noted in the log, once for all requests.
  void check(const Request& request);

 private:
  void check_mapping(const Request& request);
  void check_edit(const Request& request);
  void note_if(bool idle, const std::string& message);

  models::GeneratorInfo model_;
  std::set<std::string> noted_;
};

/// Throws a UserError unless the model's w has all these rows.
void check_styles(const models::GeneratorInfo& model, const Seeds& styles, std::string_view flag = "--styles");

/// Throws a UserError if a conditional model has no such class. For any other model, notes that it has no effect.
void check_class(const models::GeneratorInfo& model, int64_t label);

}  // namespace gan::generate
