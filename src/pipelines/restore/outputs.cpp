#include "pipelines/restore/outputs.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <system_error>

#include "base/error.h"
#include "base/text.h"

namespace gan::pipelines::restore {
namespace {

namespace fs = std::filesystem;

constexpr const char* kCrops = "cropped_faces";
constexpr const char* kFaces = "restored_faces";
constexpr const char* kResults = "final_results";
constexpr const char* kComparisons = "comparisons";

/// Such as "0.5" and "1.0".
std::string as_python_prints(double number) {
  std::array<char, 400> digits{};
  const std::string text(digits.data(),
                         std::to_chars(digits.begin(), digits.end(), number, std::chars_format::fixed).ptr);
  return text.find('.') == std::string::npos ? text + ".0" : text;
}

std::string last_name_of(const fs::path& folder) {
  return (fs::absolute(folder) / "").lexically_normal().parent_path().filename();
}

/// Under the output folder. That of a job that only detects holds its crops.
const char* result_subfolder(const Settings& settings) {
  if (settings.detect_only) return kCrops;
  return settings.task != Task::kRestore ? "" : settings.aligned ? kFaces : kResults;
}

std::string face_number(size_t index) { return "_" + padded(static_cast<int64_t>(index), 2); }

}  // namespace

fs::path output_folder(const Job& job) {
  if (!job.output.empty()) return job.output;
  const Task task = job.settings.task;
  std::string name = task == Task::kRestore    ? "test_img"
                     : task == Task::kColorize ? "test_colorization_img"
                                               : "test_inpainting_img";
  if (std::error_code ignored; fs::is_directory(job.input, ignored)) name = last_name_of(job.input);
  if (is_video(job)) name = job.input.stem();
  return fs::path("results") /
         (task == Task::kRestore ? concat(name, "_", as_python_prints(job.settings.fidelity)) : name);
}

std::vector<fs::path> result_folders(const Job& job) {
  const fs::path folder = output_folder(job);
  std::vector<fs::path> folders{folder / kCrops, folder / kFaces, folder / kResults, folder / kComparisons};
  if (job.settings.task != Task::kRestore) folders.push_back(folder);
  if (job.output.empty()) folders.push_back(folder.parent_path());
  return folders;
}

Outputs::Outputs(const Job& job, const std::vector<Input>& inputs)
    : job_(job), folder_(output_folder(job)), suffix_(job.suffix.empty() ? "" : "_" + job.suffix) {
  const auto protect = [&](const fs::path& file) {
    if (const auto identity = identify_file(file)) inputs_.insert(*identity);
  };
  for (const Input& input : inputs) protect(input.file);
  protect(job.settings.mask);

  std::error_code ignored;
  const bool from_folder = fs::is_directory(job.input, ignored);
  input_folder_ = identify_file(from_folder ? job.input : fs::absolute(job.input).parent_path());
  if (from_folder && fs::equivalent(folder_ / result_subfolder(job.settings), job.input, ignored)) {
    throw UserError(concat(job.input.string(),
                           ": the results would lie among the inputs, where they could replace them ",
                           "or be taken for them. Choose another folder with -o."));
  }
  const auto among_comparisons = [](const Input& input) {
    return input.name.has_parent_path() && *input.name.begin() == kComparisons;
  };
  if (job.settings.compare && job.settings.task != Task::kRestore && std::ranges::any_of(inputs, among_comparisons)) {
    throw UserError(concat((job.input / kComparisons).string(),
                           ": its results would go where --compare writes. Rename this folder."));
  }
}

fs::path Outputs::picture(const char* folder, const fs::path& name, const std::string& ending) const {
  return folder_ / folder / concat(name.string(), ending, media::extension(job_.format));
}

fs::path Outputs::result(const fs::path& name) const {
  const char* subfolder = result_subfolder(job_.settings);
  return job_.settings.detect_only ? folder_ / subfolder : picture(subfolder, name, suffix_);
}

fs::path Outputs::video(const fs::path& name) const { return folder_ / concat(name.string(), suffix_, ".mp4"); }

void Outputs::protect_inputs(const fs::path& output) const {
  const std::optional<FileIdentity> identity = identify_file(output);
  if (!identity) return;
  const bool is_input = inputs_.contains(*identity);
  std::error_code ignored;
  if (is_input || (fs::is_regular_file(output, ignored) && identify_file(output.parent_path()) == input_folder_)) {
    throw UserError(concat(output.string(), is_input ? ": this is an input" : ": this lies beside the input",
                           ", and a result would replace it. Choose another folder with -o, or a new --suffix."));
  }
}

void Outputs::check_size(const fs::path& name, const media::Picture& input) const {
  const Settings& settings = job_.settings;
  if (!settings.whole_photos() || settings.detect_only) return;
  const int64_t width = int64_t{input.width} * settings.upscale;
  const int64_t height = int64_t{input.height} * settings.upscale;
  media::check_size(result(name), width, height, job_.format);
  if (settings.compare) media::check_size(picture(kComparisons, name, suffix_), 2 * width, height, job_.format);
}

void Outputs::write(const fs::path& name, const Outcome& outcome) const {
  const auto save = [&](const fs::path& path, const media::Picture& content) {
    protect_inputs(path);
    make_folder(path.parent_path());
    media::write_picture(path, content, job_.format);
  };
  for (size_t i = 0; i < outcome.crops.size(); ++i) save(picture(kCrops, name, face_number(i)), outcome.crops[i]);
  for (size_t i = 0; i < outcome.restored_faces.size(); ++i) {
    save(picture(kFaces, name, face_number(i) + suffix_), outcome.restored_faces[i]);
  }
  if (outcome.comparison) save(picture(kComparisons, name, suffix_), *outcome.comparison);
  if (outcome.result) save(result(name), *outcome.result);
}

}  // namespace gan::pipelines::restore
