#include "pipelines/restore/result_files.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <future>
#include <system_error>

#include "base/error.h"
#include "base/log.h"
#include "base/partial_file.h"
#include "base/text.h"
#include "jobs/writer.h"

namespace gan::restore {
namespace {

namespace fs = std::filesystem;

constexpr const char* kCrops = "cropped_faces";
constexpr const char* kFaces = "restored_faces";
constexpr const char* kResults = "final_results";
constexpr const char* kComparisons = "comparisons";

/// A number as Python prints it, such as "0.5" or "1.0".
std::string as_python_prints(double number) {
  const std::string text = decimal(number);
  return text.find('.') == std::string::npos ? text + ".0" : text;
}

std::string last_name_of(const fs::path& folder) {
  return (fs::absolute(folder) / "").lexically_normal().parent_path().filename();
}

/// The folder of the finished pictures, under the output folder. For a job that only detects, it holds the crops.
const char* result_subfolder(const Settings& settings) {
  if (settings.detect_only) return kCrops;
  return settings.task != Task::kRestore ? "" : settings.aligned ? kFaces : kResults;
}

std::string face_number(size_t index) { return "_" + padded(static_cast<int64_t>(index), 2); }

double to_decimals(double value, int decimals) {
  return std::round(value * std::pow(10, decimals)) / std::pow(10, decimals);
}

jobs::Output::Json coordinates(const auto& points) {
  jobs::Output::Json numbers = jobs::Output::Json::array();
  for (const imaging::Point& point : points) {
    for (const double coordinate : {point.real(), point.imag()}) numbers.push_back(to_decimals(coordinate, 2));
  }
  return numbers;
}

}  // namespace

void describe_result(const RestoredImage& made, jobs::Output& output) {
  output.error = made.error;
  output.details["faces"] = jobs::Output::Json::array();
  for (const Detection& face : made.faces) {
    output.details["faces"].push_back({{"box", coordinates(std::array{face.top_left, face.bottom_right})},
                                       {"score", to_decimals(face.score, 6)},
                                       {"landmarks", coordinates(face.landmarks)}});
  }
}

fs::path output_folder(const Job& job) {
  if (!job.files.folder.empty()) return job.files.folder;
  const Task task = job.settings.task;
  std::string name =
      std::array{"test_img", "test_colorization_img", "test_inpainting_img", "upscaled"}.at(static_cast<size_t>(task));
  if (std::error_code ignored; fs::is_directory(job.input, ignored)) name = last_name_of(job.input);
  if (is_video(job)) name = job.input.stem();
  return fs::path("results") /
         (task == Task::kRestore ? concat(name, "_", as_python_prints(job.settings.fidelity)) : name);
}

std::vector<fs::path> result_folders(const Job& job) {
  const fs::path folder = output_folder(job);
  std::vector<fs::path> folders{folder / kCrops, folder / kFaces, folder / kResults, folder / kComparisons};
  if (job.settings.task != Task::kRestore) folders.push_back(folder);
  if (job.files.folder.empty()) folders.push_back(folder.parent_path());
  return folders;
}

ResultFiles::ResultFiles(const Job& job, const std::vector<Input>& inputs)
    : job_(job),
      folder_(output_folder(job)),
      suffix_(job.suffix.empty() ? "" : "_" + job.suffix),
      rule_(job.files, jobs::OutputFiles::Unrecorded::kSkipped) {
  std::error_code ignored;
  if (fs::is_directory(job.input, ignored) &&
      fs::equivalent(folder_ / result_subfolder(job.settings), job.input, ignored)) {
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

  for (const Input& input : inputs) {
    rule_.protect(input.file);
    subfolders_.insert(input.name.parent_path());
  }
  rule_.protect(job.settings.mask);
}

const JobProvenance& ResultFiles::provenance() {
  if (!provenance_) {
    for (const fs::path& file : provenance_.emplace(job_).weights().files()) rule_.protect(file, "a model");
  }
  return *provenance_;
}

void ResultFiles::prepare_folders() const {
  prepare_folder(folder_);
  for (const fs::path& folder : result_folders(job_)) {
    for (const fs::path& subfolder : subfolders_) remove_abandoned_files(folder / subfolder);
  }
}

fs::path ResultFiles::picture(const char* folder, const fs::path& name, const std::string& ending) const {
  return folder_ / folder / concat(name.string(), ending, media::extension(job_.format));
}

fs::path ResultFiles::result(const fs::path& name) const {
  const char* subfolder = result_subfolder(job_.settings);
  return job_.settings.detect_only ? folder_ / subfolder : picture(subfolder, name, suffix_);
}

jobs::Output ResultFiles::output_for(const Input& input) {
  const Settings& settings = job_.settings;
  jobs::Output output{.key = {{"input", input.file.string()}}, .path = result(input.name)};
  if (is_video(job_) && !settings.detect_only) {
    output.path = folder_ / concat(input.name.string(), suffix_, job_.codec.extension());
  } else if (settings.compare && !settings.detect_only) {
    output.companion = picture(kComparisons, input.name, suffix_);
  }
  if (settings.detect_only) return output;
  if (job_.files.resume && (jobs::read_provenance(output.path) || jobs::read_provenance(output.companion))) {
    const JobProvenance& wanted = provenance();
    jobs::attempt(output, [&] { output.provenance = wanted.of(input.file); });
  }
  rule_.decide(output);
  return output;
}

void ResultFiles::check_size(const fs::path& name, const media::Picture& input) const {
  const Settings& settings = job_.settings;
  if (settings.task != Task::kUpscale && (!settings.whole_photos() || settings.detect_only)) return;
  const auto [width, height] = settings.result_size({input.width, input.height});
  media::check_size(result(name), width, height, job_.format);
  if (settings.compare) media::check_size(picture(kComparisons, name, suffix_), 2 * width, height, job_.format);
}

void ResultFiles::write(const fs::path& name, const RestoredImage& made, const jobs::Provenance& provenance) {
  const auto encode = [&](const fs::path& path, const media::Picture& content, const jobs::Provenance& record) {
    return media::encode_picture(path, content, job_.format, jobs::as_note(record), job_.quality);
  };
  const auto put = [&](const fs::path& path, const jobs::Provenance& record, const std::string& bytes) {
    make_folder(path.parent_path());
    rule_.write(path, record, bytes);
  };
  const auto save = [&](const fs::path& path, const media::Picture& content, const jobs::Provenance& record) {
    put(path, record, encode(path, content, record));
  };
  // The result is written last, since it marks the photo as done. A group's faces take as long to encode as it does.
  std::future<std::string> result_bytes;
  if (made.result) result_bytes = std::async([&] { return encode(result(name), *made.result, provenance); });
  const auto crop = [&](size_t face) { return picture(kCrops, name, face_number(face)); };
  const auto restored = [&](size_t face) { return picture(kFaces, name, face_number(face) + suffix_); };
  for (size_t i = 0; i < made.crops.size(); ++i) save(crop(i), made.crops[i], crop_provenance(provenance));
  for (size_t i = 0; i < made.restored_faces.size(); ++i) save(restored(i), made.restored_faces[i], provenance);
  if (made.comparison) save(picture(kComparisons, name, suffix_), *made.comparison, provenance);
  if (made.result) put(result(name), provenance, result_bytes.get());

  if (!job_.settings.whole_photos()) return;
  for (const fs::path& stale : {crop(made.faces.size()), restored(made.faces.size())}) {
    if (std::error_code ignored; !fs::exists(stale, ignored)) continue;
    std::call_once(stale_crops_noted_, [&] {
      log::info(stale.string() + ": this is from an earlier run that found more faces. It is left as it is, and so " +
                "are any others like it.");
    });
  }
}

}  // namespace gan::restore
