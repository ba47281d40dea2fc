#include "pipelines/convert/convert_model.h"

#include <array>

#include "base/log.h"
#include "base/partial_file.h"
#include "jobs/output_files.h"
#include "weights/model_folder.h"
#include "weights/model_json.h"
#include "weights/sha256.h"
#include "weights_convert/exported.h"

namespace gan::convert {
namespace {

void hash_source(weights::AnyModel& model, const std::filesystem::path& input) {
  weights::Source& source = source_of(model);
  if (source.sha256.empty()) source.sha256 = weights::sha256_of_file(input, source.version.value());
}

}  // namespace

weights::AnyModel convert_model(const std::filesystem::path& in, const jobs::OutputOptions& files,
                                const Overrides& overrides) {
  weights::AnyModel model = open_any_model(in, overrides);
  const std::filesystem::path input = tensors_file(in);
  const std::array outputs{files.folder / weights::kTensorsName, files.folder / weights::kJsonName};
  jobs::OutputFiles rule(files);
  rule.protect(input, "the checkpoint");
  make_folder(files.folder);  // A path such as "new/.." leads somewhere only once it has been made.
  for (const std::filesystem::path& output : outputs) rule.check_not_input(output);

  hash_source(model, input);
  weights::save_model(model, files.folder, [&] {
    // A converted model's record is its description.
    for (const std::filesystem::path& output : outputs) {
      const std::optional<weights::AnyModel> found = weights::read_description(output);
      rule.make_way(output, weights::model_json(model),
                    found ? std::optional(jobs::FoundProvenance{weights::model_json(*found)}) : std::nullopt);
    }
  });
  return model;
}

Export export_model(const std::filesystem::path& in, const std::filesystem::path& out, std::string_view target,
                    const jobs::OutputOptions& files, const Overrides& overrides) {
  if (std::error_code ignored; !out.has_filename() || std::filesystem::is_directory(out, ignored)) {
    throw UserError(out.string() + ": this is a folder, and --to writes one file. Name it, such as model.pt.");
  }
  weights::AnyModel model = open_any_model(in, overrides);
  const std::filesystem::path input = tensors_file(in);
  hash_source(model, input);
  Export result = checkpoint::naming_file(in.string(), [&] { return export_for(model, target); });

  jobs::OutputFiles rule(files);
  rule.protect(input, "the checkpoint");
  if (input.filename() == weights::kTensorsName) rule.protect(input.parent_path() / weights::kJsonName);
  prepare_folder(std::filesystem::absolute(out).parent_path());
  rule.check_not_input(out);
  const jobs::Provenance record = export_record(result.model, target);
  PartialFile file(out);
  file.append(torch_save(result.content, jobs::to_text(record)));
  const std::optional<jobs::Provenance> found = read_export_record(out);
  rule.make_way(out, record, found ? std::optional(jobs::FoundProvenance{*found}) : std::nullopt);
  file.publish();
  for (const std::string& warning : result.warnings) log::warning(warning);
  return result;
}

}  // namespace gan::convert
