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
constexpr const char* kNumbered = "numbered_faces";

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

std::string face_number(int number) { return "_" + padded(number, 2); }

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
  output.details["faces"] = jobs::Output::Json::array();
  for (const Detection& face : made.faces) {
    jobs::Output::Json& faces = output.details["faces"];
    faces.push_back({{"box", coordinates(std::array{face.top_left, face.bottom_right})},
                     {"score", to_decimals(face.score, 6)},
                     {"landmarks", coordinates(face.landmarks)}});
    if (face.number != std::ssize(faces) - 1) faces.back()["number"] = face.number;
  }
  if (made.turn != 0) output.details["turn"] = 360 - 90 * made.turn;
  for (const Warning& warning : made.warnings) {
    output.details["warnings"].push_back(
        {{"kind", warning.kind}, {"message", warning.message}, {"try", warning.cures}});
  }
}

jobs::Output failure_of(const Input& input, std::string error) {
  return {.key = {{"input", input.file.string()}}, .error = std::move(error)};
}

fs::path output_folder(const Job& job) {
  if (!job.files.folder.empty()) return job.files.folder;
  const Task task = job.settings.task;
  std::string name =
      std::array{"test_img", "test_colorization_img", "test_inpainting_img", "upscaled"}.at(static_cast<size_t>(task));
  if (std::error_code ignored; job.more_inputs.empty() && fs::is_directory(job.input, ignored))
    name = last_name_of(job.input);
  if (is_one_video(job)) name = job.input.stem();
  if (task == Task::kRestore) {
    for (const double fidelity : job.settings.fidelities) name += "_" + as_python_prints(fidelity);
  }
  return fs::path("results") / name;
}

std::vector<fs::path> result_folders(const Job& job) {
  const fs::path folder = output_folder(job);
  std::vector<fs::path> folders{folder / kCrops, folder / kFaces, folder / kResults, folder / kComparisons,
                                folder / kNumbered};
  if (job.settings.task != Task::kRestore) folders.push_back(folder);
  if (job.files.folder.empty()) folders.push_back(folder.parent_path());
  return folders;
}

ResultFiles::ResultFiles(const Job& job, const std::vector<Input>& inputs)
    : job_(job),
      folder_(output_folder(job)),
      suffix_(job.suffix.empty() ? "" : "_" + job.suffix),
      rule_(job.files, jobs::OutputFiles::Unrecorded::kSkipped) {
  for (const fs::path& path : job.paths()) {
    std::error_code ignored;
    if (fs::is_directory(path, ignored) && fs::equivalent(folder_ / result_subfolder(job.settings), path, ignored)) {
      throw UserError(concat(path.string(), ": the results would lie among the inputs, where they could replace them ",
                             "or be taken for them. Choose another folder with -o."));
    }
  }
  const auto among_comparisons = std::ranges::find_if(
      inputs, [](const Input& input) { return input.name.has_parent_path() && *input.name.begin() == kComparisons; });
  if (job.settings.compare && job.settings.task != Task::kRestore && among_comparisons != inputs.end()) {
    fs::path folder = among_comparisons->file;
    while (folder.filename() != kComparisons) folder = folder.parent_path();
    throw UserError(folder.string() + ": its results would go where --compare writes. Rename this folder.");
  }

  for (const Input& input : inputs) {
    rule_.protect(input.file);
    subfolders_.insert(input.name.parent_path());
    if (is_video(input.file)) subfolders_.insert(frame_of(input, 0).name.parent_path());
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
  std::vector<fs::path> folders = result_folders(job_);
  folders.push_back(folder_);  // Videos go there.
  for (const fs::path& folder : folders) {
    for (const fs::path& subfolder : subfolders_) remove_abandoned_files(folder / subfolder);
  }
}

fs::path ResultFiles::picture(const char* folder, const fs::path& name, const std::string& ending) const {
  return folder_ / folder / concat(name.string(), ending, media::extension(job_.format));
}

std::string ResultFiles::ending(size_t index) const {
  const Settings& settings = job_.settings;
  return settings.results() == 1 ? suffix_ : concat("_w", as_python_prints(settings.fidelities.at(index)), suffix_);
}

fs::path ResultFiles::result(const fs::path& name, size_t index) const {
  const char* subfolder = result_subfolder(job_.settings);
  return job_.settings.detect_only ? folder_ / subfolder : picture(subfolder, name, ending(index));
}

Input ResultFiles::frame_of(const Input& video, int64_t frame) const {
  // With its extension, the video's name is that of no sub-folder beside it.
  const fs::path folder = is_one_video(job_) ? "" : video.name.string() + video.file.extension().string();
  return {video.file, folder / padded(frame, 6)};
}

std::vector<jobs::Output> ResultFiles::outputs_for(const Input& input) {
  if (!input.error.empty()) return {failure_of(input, input.error)};
  const Settings& settings = job_.settings;
  const bool video = is_video(input.file);
  std::vector<jobs::Output> outputs(video && settings.compare ? 1 : settings.results());
  for (size_t index = 0; index < outputs.size(); ++index) {
    jobs::Output& output = outputs[index];
    output.key = {{"input", input.file.string()}};
    if (outputs.size() > 1) output.key["fidelity_weight"] = settings.fidelities[index];
    output.path =
        video && !settings.detect_only
            ? folder_ / concat(input.name.string(), settings.compare ? suffix_ : ending(index), job_.codec.extension())
            : result(input.name, index);
  }
  if (settings.detect_only) {
    if (settings.shows_numbers() && !video)
      outputs[0].details["numbered"] = picture(kNumbered, input.name, suffix_).string();
    return outputs;
  }
  const jobs::Output outcome = decide(input, outputs);
  if (!outcome.error.empty()) return {failure_of(input, outcome.error)};
  for (jobs::Output& output : outputs) output.skipped = outcome.skipped;
  return outputs;
}

/// Applies the rule to all of an input's files. The outcome has an error if one of them would replace an input, and is
/// skipped if --resume finds every one.
jobs::Output ResultFiles::decide(const Input& input, const std::vector<jobs::Output>& outputs) {
  std::vector<fs::path> paths;
  paths.reserve(outputs.size() + 1);
  for (const jobs::Output& output : outputs) paths.push_back(output.path);
  if (job_.settings.compare && !is_video(input.file)) paths.push_back(picture(kComparisons, input.name, suffix_));
  jobs::Output outcome{.path = paths[0]};
  const auto has_record = [](const fs::path& path) { return jobs::read_provenance(path).has_value(); };
  if (job_.files.resume && std::ranges::any_of(paths, has_record)) {
    const JobProvenance& wanted = provenance();
    jobs::attempt(outcome, [&] { outcome.provenance = wanted.of(input.file); });
  }
  jobs::attempt(outcome, [&] {
    for (const fs::path& path : paths) rule_.check_not_input(path);
  });
  outcome.skipped = outcome.error.empty();
  for (size_t index = 0; index < paths.size() && outcome.skipped; ++index) {
    const bool is_one_of_several = outputs.size() > 1 && index < outputs.size();
    outcome.skipped = rule_.is_done(
        paths[index], is_one_of_several ? result_provenance(outcome.provenance, index) : outcome.provenance);
  }
  return outcome;
}

void ResultFiles::check_size(const fs::path& name, const media::Picture& input) const {
  const Settings& settings = job_.settings;
  if (settings.task != Task::kUpscale && (!settings.whole_photos() || settings.detect_only)) return;
  const auto [width, height] = settings.result_size({input.width, input.height});
  media::check_size(result(name), width, height, job_.format);
  if (settings.compare)
    media::check_size(picture(kComparisons, name, suffix_), (settings.results() + 1) * width, height, job_.format);
}

void ResultFiles::write(const Input& input, const RestoredImage& made, const jobs::Provenance& provenance,
                        size_t index) {
  const auto encode = [&](const fs::path& path, const media::Picture& content, const jobs::Provenance& record) {
    return media::encode_picture(path, content, job_.format, jobs::to_text(record), job_.quality);
  };
  const auto put = [&](const fs::path& path, const jobs::Provenance& record, const std::string& bytes) {
    make_folder(path.parent_path());
    rule_.write(path, record, bytes);
    keep_time(path, input);
  };
  const auto save = [&](const fs::path& path, const media::Picture& content, const jobs::Provenance& record) {
    put(path, record, encode(path, content, record));
  };
  const fs::path& name = input.name;
  const jobs::Provenance own = result_provenance(provenance, index);
  // The result is written last, since it marks the photo as done. A group's faces take as long to encode as it does.
  std::future<std::string> result_bytes;
  if (!made.results.empty())
    result_bytes = std::async([&] { return encode(result(name, index), made.results[index], own); });
  for (size_t i = 0; i < made.faces.size(); ++i) {
    const std::string number = face_number(made.faces[i].number);
    if (index == 0) save(picture(kCrops, name, number), made.crops[i], crop_provenance(provenance));
    if (!made.restored_faces.empty())
      save(picture(kFaces, name, number + ending(index)), made.restored_faces[index][i], own);
  }
  if (index == 0 && made.numbered) save(picture(kNumbered, name, suffix_), *made.numbered, crop_provenance(provenance));
  if (index == 0 && made.comparison) save(picture(kComparisons, name, suffix_), *made.comparison, provenance);
  if (result_bytes.valid()) put(result(name, index), own, result_bytes.get());
  if (index == 0 && job_.settings.whole_photos()) note_stale_crops(name, made);
}

void ResultFiles::note_stale_crops(const fs::path& name, const RestoredImage& made) {
  if (!job_.settings.faces.empty()) return;  // Whoever picks faces by number expects the others' crops to stay.
  int unused = 0;
  for (const Detection& face : made.faces) unused = std::max(unused, face.number + 1);
  const std::string number = face_number(unused);
  for (const fs::path& stale : {picture(kCrops, name, number), picture(kFaces, name, number + ending(0))}) {
    if (std::error_code ignored; !fs::exists(stale, ignored)) continue;
    std::call_once(stale_crops_noted_, [&] {
      log::info(stale.string() + ": this is from an earlier run that found more faces. It is left as it is, and so " +
                "are any others like it.");
    });
  }
}

void ResultFiles::keep_time(const fs::path& file, const Input& input) const {
  if (job_.settings.metadata != media::MetadataKept::kAll || is_stream(file)) return;
  std::error_code error;
  const fs::file_time_type time = fs::last_write_time(input.file, error);
  if (!error) fs::last_write_time(file, time, error);
  if (error) log::warning(concat(file.string(), ": cannot give it the time of its input: ", error.message(), "."));
}

}  // namespace gan::restore
