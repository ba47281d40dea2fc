#include "cli/faces.h"

#include <algorithm>
#include <climits>
#include <utility>

#include "base/log.h"
#include "cli/benchmark_report.h"
#include "cli/report.h"
#include "cli/values.h"
#include "media/file_kind.h"
#include "pipelines/restore/benchmark.h"
#include "pipelines/restore/inputs.h"

namespace gan::cli {
namespace {

using restore::Gray;
using restore::Settings;
using restore::Task;

std::string read_suffix(const std::string& text) {
  if (text.find('/') != std::string::npos) throw UsageError(concat("'", text, "' cannot be part of a file's name."));
  return text;
}

media::Format read_format(std::string_view text) {
  using enum media::Format;
  return read_choice<media::Format>(text == "jpeg" ? "jpg" : text,
                                    {{"png", kPng}, {"jpg", kJpeg}, {"webp", kWebp}, {"tiff", kTiff}});
}

std::vector<double> read_fidelities(std::string_view text) {
  constexpr size_t kMostValues = 16;
  std::vector<double> values;
  for (const std::string_view part : split(text, ',')) {
    const double value = read_number(part, 0, 1) + 0.0;  // The sum turns -0 into 0.
    if (std::ranges::find(values, value) != values.end()) throw UsageError(concat("'", part, "' comes twice."));
    if (values.size() == kMostValues) throw UsageError(concat("it takes at most ", kMostValues, " values."));
    values.push_back(value);
  }
  return values;
}

std::set<int> read_face_numbers(std::string_view text) {
  constexpr int kLastNumber = 9999;
  std::set<int> numbers;
  for (const std::string_view part : split(text, ',')) {
    const size_t dash = part.find('-', 1);
    const int first = read_integer(part.substr(0, dash), 0, kLastNumber);
    const int last = dash == std::string_view::npos ? first : read_integer(part.substr(dash + 1), first, kLastNumber);
    for (int number = first; number <= last; ++number) numbers.insert(number);
  }
  return numbers;
}

void declare_detection_flags(Flags& flags, Settings& settings) {
  flags.section("Finding faces");
  flags.toggle("--has-aligned", "Each input is one aligned face: no detection, no pasting", settings.aligned);
  flags.option("--detection-model", {"NAME", "retinaface_mobile0.25"},
               "retinaface_resnet50 (default) or retinaface_mobile0.25",
               [&](const auto& text) { settings.mobile_detector = read_is_mobile_detector(text); });
  flags.option(
      "--detection-size", {"N", "1280"}, "The shorter side that is searched; more finds smaller faces (default 640)",
      [&](const auto& text) { settings.detection_size = read_integer(text, 32, restore::kLargestDetectionSize); });
  flags.option("--detection-threshold", {"P", "0.5"}, "The score that a face must exceed (default 0.8)",
               [&](const auto& text) { settings.detection_threshold = read_number(text, 0, 1); });
  flags.option("--turn", {"auto|off"}, "Also find faces in a photo that lies sideways or upside down (default auto)",
               [&](const auto& text) { settings.turn = read_choice<bool>(text, {{"auto", true}, {"off", false}}); });
  flags.option("--faces", {"LIST", "0,2"}, "Only these, as --detect-only --draw-box numbers them (default all)",
               [&](const auto& text) { settings.faces = read_face_numbers(text); });
  flags.option("--min-face", {"PIXELS", "40"}, "Only those whose box is at least this wide and high",
               [&](const auto& text) { settings.min_face = read_integer(text, 0, INT_MAX); });
  flags.option("--max-faces", {"N", "2"}, "Only those with the best scores (default all)",
               [&](const auto& text) { settings.max_faces = read_integer(text, 1, INT_MAX); });
  flags.toggle("--only-center-face", "Only the face nearest the centre", settings.centre_only);
  flags.option("--smooth", {"on|off"}, "Steady each face of a video from frame to frame (default on)",
               [&](const auto& text) { settings.smooth = read_choice<bool>(text, {{"on", true}, {"off", false}}); });
  flags.toggle("--detect-only", "Write the crops, and restore nothing", settings.detect_only);
}

void declare_restoration_flags(Flags& flags, Settings& settings) {
  flags.section("Restoring");
  flags.option("--fidelity-weight,--w,-w", {"W", "0.7"},
               "0 is cleanest, 1 most like the input; A,B makes both (default 0.5)",
               [&](const auto& text) { settings.fidelities = read_fidelities(text); });
  flags.option("--blend", {"F", "0.7"}, "From 0, the input, to 1, the restored face (default 1)",
               [&](const auto& text) { settings.blend = read_number(text, 0, 1); });
  flags.option("--upscale,-s", {"N", "2"}, "The result is N times the input's size (default 2)",
               [&](const auto& text) { settings.upscale = read_integer(text, 1, 16); });
  flags.option(
      "--gray", {"auto|on|off"}, "Keep faces in the photo's gray or sepia tone (default auto)", [&](const auto& text) {
        settings.gray = read_choice<Gray>(text, {{"auto", Gray::kAuto}, {"on", Gray::kOn}, {"off", Gray::kOff}});
      });
  flags.option("--bg-upsampler", {"None|realesrgan"}, "What enlarges the background (default None)",
               [&](const auto& text) {
                 settings.upsample_background =
                     read_choice<bool>(text, {{"None", false}, {"none", false}, {"realesrgan", true}});
               });
  flags.toggle("--face-upsample", "Enlarge each restored face with Real-ESRGAN", settings.upsample_faces);
  declare_upscaler_flags(flags, settings.upscaler,
                         "The Real-ESRGAN for those; alone, for the background (default: x2plus)");
  flags.option("--bg-tile,--tile", {"N", "400"}, "The side of Real-ESRGAN's tiles; 0 for none (default 400)",
               [&](const auto& text) { settings.tile = read_integer(text, 0, INT_MAX); });
  flags.toggle("--draw-box", "Frame each face in green; with --detect-only, number it too", settings.draw_boxes);
}

void note_idle_flags(const restore::Job& job) {
  const Settings& settings = job.settings;
  const auto note = [](bool idle, const char* flags, const char* reason) {
    if (idle) log::info(concat(flags, " has no effect ", reason, "."));
  };
  note(settings.aligned && settings.upsample_background, "--bg-upsampler", "with --has-aligned");
  note(settings.aligned && settings.upsample_faces, "--face-upsample", "with --has-aligned");
  note(settings.aligned && settings.draw_boxes, "--draw-box", "with --has-aligned");
  note(settings.aligned && (!settings.faces.empty() || settings.min_face > 0), "--faces or --min-face",
       "with --has-aligned");
  note(settings.detect_only && settings.blend != 1, "--blend", "with --detect-only");
  note(settings.detect_only && job.files.resume, "--resume", "with --detect-only");
  note(settings.detect_only && settings.compare, "--compare", "with --detect-only");
  const bool only_pictures = std::ranges::all_of(job.paths(), [](const std::filesystem::path& path) {
    return media::kind_by_name(path) == media::FileKind::kPicture;
  });
  note(only_pictures && !settings.smooth, "--smooth", "on pictures");
  note(only_pictures && job.save_frames, "--save-frames", "on pictures");
  note(only_pictures && !job.frame_rate.empty(), "--save-video-fps", "on pictures");
  note(only_pictures && job.codec != media::VideoCodec(), "--codec, --crf or --preset", "on pictures");
  note(job.quality && job.format != media::Format::kJpeg && job.format != media::Format::kWebp, "--quality",
       "without --format jpg or webp");
  note(settings.upscaler.denoise && settings.upscaler.name.empty(), "--denoise", "without --upscaler");
}

}  // namespace

void FacesCommand::declare_files(Flags& flags, const std::string& default_input) {
  job.input = default_input;
  flags.section("Files");
  flags.option("--input-path,--input,--test-path,-i", {"PATH", "photos"},
               concat("A picture, a folder or a video (default ", default_input, ")"),
               [this](const auto& text) { job.input = read_path(text); });
  // The first takes the place of the default, or of a config file's. After -i it is one more, as in `-i *.jpg`.
  flags.positional("INPUTS", Flags::Presence::kAnyNumber, "Pictures, folders and videos, in any mix",
                   [this, &flags](const auto& text) {
                     if (!std::exchange(has_operand_, true) && !flags.is_given("--input-path")) {
                       job.input = read_path(text);
                     } else {
                       job.more_inputs.emplace_back(read_path(text));
                     }
                   });
  flags.option("--output-path,--output,--outdir,-o", {"FOLDER", "results"},
               "Where the results go (default: a folder in results)",
               [this](const auto& text) { job.files.folder = read_path(text); });
  declare_weights_flag(flags, job.weights_dir);
  flags.option("--suffix", {"TEXT", "restored"}, "Adds _TEXT to the results' names",
               [this](const auto& text) { job.suffix = read_suffix(text); });
  flags.option("--format", {"png|jpg|webp|tiff"}, "Of the pictures that are written (default png)",
               [this](const auto& text) { job.format = read_format(text); });
  declare_quality_flag(flags, job.quality);
  flags.option("--metadata", {"basic|all|none"},
               "basic keeps the date; all also EXIF, GPS, XMP, IPTC and the file's time", [this](const auto& text) {
                 using enum media::MetadataKept;
                 job.settings.metadata =
                     read_choice<media::MetadataKept>(text, {{"basic", kBasic}, {"all", kAll}, {"none", kNone}});
               });
  flags.toggle("--compare", "Also write before and after, side by side", job.settings.compare);
  flags.toggle("--recursive", "Take sub-folders too; the output mirrors them", job.recursive);
  declare_output_flags(flags, job.files);
  flags.toggle("--save-frames", "Write a video's frames and faces as pictures too", job.save_frames);
  flags.option("--save-video-fps,--fps", {"RATE", "25"},
               "Frames a second of the video that is written (default: the source's)",
               [this](const auto& text) { job.frame_rate = decimal(read_frame_rate(text)); });
  declare_codec_flags(flags, job.codec);
}

void FacesCommand::declare_running(Flags& flags) {
  declare_runtime_flags(flags, job.runtime, "auto: on a GPU fp16, and fp32 where that overflows");
  timing.declare(flags);
  reporting.declare(flags);
}

void RestoreCommand::declare(Flags& flags) {
  declare_files(flags, "inputs/whole_imgs");
  declare_restoration_flags(flags, job.settings);
  declare_detection_flags(flags, job.settings);
  declare_running(flags);
}

void ColorizeCommand::declare(Flags& flags) {
  job.settings.task = Task::kColorize;
  declare_files(flags, "inputs/gray_faces");
  declare_running(flags);
}

void InpaintCommand::declare(Flags& flags) {
  job.settings.task = Task::kInpaint;
  declare_files(flags, "inputs/masked_faces");
  flags.option("--mask", {"FILE", "holes.png"}, "White where the holes are (default: the holes are what is pure white)",
               [this](const auto& text) { job.settings.mask = read_path(text); });
  declare_running(flags);
}

void UpscaleCommand::declare(Flags& flags) {
  Settings& settings = job.settings;
  settings.task = Task::kUpscale;
  settings.upscaler.name = upscale::kUsualUpscaler;
  settings.tile = upscale::kUsualTile;
  declare_files(flags, "inputs");
  flags.section("Enlarging");
  flags.option("--upscale,--outscale,-s", {"N", "2"}, "The result is N times the input's size (default 4)",
               [&](const auto& text) { settings.outscale = read_number(text, 0.1, 16); });
  declare_upscaler_flags(flags, settings.upscaler,
                         concat("An official name, or a file (default ", upscale::kUsualUpscaler, ")"));
  declare_tile_flag(flags, settings.tile);
  declare_running(flags);
}

int UpscaleCommand::run() const {
  timing.check_whole_job();
  if (job.settings.upscaler.name.empty()) throw UsageError("upscale needs an upscaler. Leave --upscaler none out.");
  if (std::error_code ignored;
      media::kind_by_name(job.files.folder) != media::FileKind::kOther && !is_directory(job.files.folder, ignored)) {
    throw UsageError(concat("-o takes a folder, but '", job.files.folder.string(),
                            "' looks like a file. If it is meant as a folder, end it in /."));
  }
  return FacesCommand::run();
}

int RestoreCommand::run() const {
  RestoreCommand command = *this;
  Settings& settings = command.job.settings;
  if (settings.centre_only && !settings.faces.empty()) {
    throw UsageError("--faces cannot go with --only-center-face. Leave one out.");
  }
  if (!settings.upscaler.name.empty() && !settings.upsample_faces) settings.upsample_background = true;
  return command.FacesCommand::run();
}

int FacesCommand::run() const {
  timing.check();
  if (job.settings.detect_only && (timing.wanted || job.settings.aligned)) {
    throw UsageError(
        concat("--detect-only cannot go with ", timing.wanted ? "--benchmark" : "--has-aligned", ". Leave one out."));
  }
  reporting.apply();
  note_idle_flags(job);
  if (timing.wanted) {
    return run_benchmark(timing, job.runtime, reporting, [&] { return restore::benchmark(job, timing.options); });
  }
  Report report(is_one_video(job) ? "frame" : "picture", reporting, /*counts_faces=*/job.settings.whole_photos());
  return report.finish(restore::run(job, report.observer()));
}

}  // namespace gan::cli
