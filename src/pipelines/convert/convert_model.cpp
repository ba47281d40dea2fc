#include "pipelines/convert/convert_model.h"

#include <array>

#include "jobs/output_files.h"
#include "weights/model_folder.h"
#include "weights/model_json.h"
#include "weights/sha256.h"

namespace gan::convert {

weights::AnyModel convert_model(const std::filesystem::path& in, const jobs::OutputOptions& files,
                                const Overrides& overrides) {
  weights::AnyModel model = open_any_model(in, overrides);
  const std::filesystem::path input = tensors_file(in);
  const std::array outputs{files.folder / weights::kTensorsName, files.folder / weights::kJsonName};
  jobs::OutputFiles rule(files);
  rule.protect(input, "the checkpoint");
  make_folder(files.folder);  // A path such as "new/.." leads somewhere only once it has been made.
  for (const std::filesystem::path& output : outputs) rule.check_not_input(output);

  weights::Source& source = source_of(model);
  if (source.sha256.empty()) source.sha256 = weights::sha256_of_file(input, source.version.value());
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

}  // namespace gan::convert
