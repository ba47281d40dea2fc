#include <gmock/gmock.h>

#include "base/error.h"
#include "base/text.h"
#include "cli/command_line.h"
#include "cli/convert.h"
#include "cli/faces.h"
#include "cli/info.h"
#include "cli/mix.h"
#include "cli/render.h"
#include "cli/video.h"
#include "tests/support/captured_log.h"

namespace gan::cli {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

using Arguments = std::vector<std::string>;

template <typename Expected = RenderCommand>
Expected parse(const Arguments& arguments) {
  return dynamic_cast<const Expected&>(*parse_command_line(arguments));
}

TEST(Parsing, NoFlagsRendersSeedZeroOfTheDemo) {
  const RenderCommand command = parse({});
  EXPECT_EQ(command.job.network, "");
  EXPECT_FALSE(command.job.request.seeds);
  EXPECT_EQ(command.job.files.folder, "out");
  EXPECT_EQ(command.job.request.settings.truncation, 1);
  EXPECT_FALSE(command.timing.wanted);
  EXPECT_FALSE(command.job.request.settings.noise_mode);
}

TEST(Parsing, TakesACommandLineOfGenImages) {
  const RenderCommand command =
      parse({"--outdir=pics", "--trunc=0.7", "--seeds=600-605", "--class", "3", "--noise-mode", "const",
             "--translate=0.3, 1", "--rotate", "15", "--network=a.pkl"});
  const generate::PictureSettings& settings = command.job.request.settings;
  EXPECT_EQ(command.job.network, "a.pkl");
  EXPECT_EQ(command.job.files.folder, "pics");
  EXPECT_EQ(command.job.request.seeds->size(), 6);
  EXPECT_EQ(settings.truncation, 0.7);
  EXPECT_EQ(std::get<int64_t>(settings.label), 3);
  EXPECT_EQ(settings.translate_x, 0.3);
  EXPECT_EQ(settings.translate_y, 1);
  EXPECT_EQ(settings.rotate, 15);
  EXPECT_EQ(command.job.request.settings.noise_mode, models::NoiseMode::kConst);
}

TEST(Parsing, NegativeValuesNeedNoEqualsSign) {
  const auto settings = parse({"--translate", "-0.1,0.2", "--trunc", "-.5", "--rotate", "-1e1"}).job.request.settings;
  EXPECT_EQ(settings.translate_x, -0.1);
  EXPECT_EQ(settings.truncation, -0.5);
  EXPECT_EQ(settings.rotate, -10);
}

TEST(Parsing, UnderscoresAreHyphensInNamesOnly) {
  const RenderCommand command = parse({"--truncation_cutoff=8", "--outdir=--a_b=c", "--model", "[my_net, 2].pkl"});
  EXPECT_EQ(command.job.request.settings.truncation_cutoff, 8);
  EXPECT_EQ(command.job.files.folder, "--a_b=c");
  EXPECT_EQ(command.job.network, "[my_net, 2].pkl");
}

TEST(Parsing, AValueMayLookLikeACommand) { EXPECT_EQ(parse({"--outdir", "info"}).job.files.folder, "info"); }

TEST(Parsing, TheLastOfARepeatedFlagWins) {
  const RenderCommand command = parse({"--seed", "1", "--seeds", "2", "--class=1", "--class=random"});
  EXPECT_EQ(command.job.request.seeds->text(), "2");
  EXPECT_TRUE(std::holds_alternative<generate::RandomClass>(command.job.request.settings.label));
}

TEST(Parsing, RuntimeFlags) {
  const Arguments arguments = {"--device=cuda:1", "--precision=fp32", "--ops=reference",
                               "--batch=8",       "--threads=3",      "--deterministic"};
  const runtime::Options options = parse(arguments).job.runtime;
  EXPECT_EQ(options.device, runtime::DeviceKind::kCuda);
  EXPECT_EQ(options.device_index, 1);
  EXPECT_EQ(options.precision, runtime::Precision::kFp32);
  EXPECT_TRUE(options.reference_ops);
  EXPECT_EQ(options.batch, 8);
  EXPECT_EQ(options.threads, 3);
  EXPECT_TRUE(options.deterministic);
}

TEST(Parsing, BenchmarkTakesAValueOnlyAfterAnEqualsSign) {
  const RenderCommand plain = parse({"--benchmark", "--benchmark_iterations", "4"});
  EXPECT_TRUE(plain.timing.wanted);
  EXPECT_FALSE(plain.timing.options.layers);
  EXPECT_EQ(plain.timing.options.iterations, 4);
  EXPECT_TRUE(parse({"--benchmark=layers"}).timing.options.layers);
  EXPECT_TRUE(parse({"--benchmark=ops"}).timing.ops);
  EXPECT_FALSE(parse({"--benchmark=ops", "--benchmark=layers"}).timing.ops);
}

TEST(Parsing, TakesTheCommandLinesOfGenVideoAndStyleMixing) {
  const generate::VideoJob video =
      parse<VideoCommand>({"video", "--output=lerp.mp4", "--trunc=1", "--seeds=0-31,0", "--grid=4x2", "--w-frames=60",
                           "--shuffle-seed=3", "--num-keyframes=5", "--network=a.pkl"})
          .job;
  EXPECT_EQ(video.request.seeds->size(), 33);
  EXPECT_THAT((std::array<int64_t, 5>{video.grid.columns, video.grid.rows, video.frames_between, *video.shuffle_seed,
                                      *video.keyframes}),
              ElementsAre(4, 2, 60, 3, 5));
  const generate::MixJob mix = parse<MixCommand>({"mix", "--rows=85,100", "--cols=55", "--styles=2-3"}).job;
  EXPECT_THAT((std::array{std::get<0>(mix.rows).text(), std::get<0>(mix.columns).text(), mix.styles.text()}),
              ElementsAre("85,100", "55", "2-3"));
}

TEST(Parsing, Convert) {
  const auto command =
      parse<ConvertCommand>({"convert", "--set", "conv_clamp=none", "a.pt", "--set=output_scale=1", "--", "--b_c"});
  EXPECT_EQ(command.in, "a.pt");
  EXPECT_EQ(command.files.folder, "--b_c");
  EXPECT_THAT(command.overrides, ElementsAre(Pair("conv_clamp", "none"), Pair("output_scale", "1")));
}

TEST(Parsing, RestoreTakesItsInputsAnywhereAmongItsChoices) {
  const restore::Job job =
      parse<RestoreCommand>({"restore", "a.jpg", "-w", "0.3,1", "scans", "--faces", "4,0-1", "--turn=off",
                             "--smooth=off", "--min-face=40", "--blend=0.5", "--metadata=all", "--compare", "b.mov"})
          .job;
  EXPECT_THAT(job.paths(), ElementsAre("a.jpg", "scans", "b.mov"));
  const restore::Settings& settings = job.settings;
  EXPECT_THAT(settings.fidelities, ElementsAre(0.3, 1));
  EXPECT_THAT(settings.faces, ElementsAre(0, 1, 4));
  EXPECT_FALSE(settings.turn || settings.smooth);
  EXPECT_EQ(std::pair(settings.min_face, settings.blend), std::pair(40, 0.5));
  EXPECT_EQ(settings.metadata, media::MetadataKept::kAll);
  EXPECT_THAT(parse<RestoreCommand>({"restore", "-i", "a.jpg", "b.jpg"}).job.paths(), ElementsAre("a.jpg", "b.jpg"));
}

TEST(Parsing, TakesTheCommandLinesOfCodeFormer) {
  const restore::Job job = parse<RestoreCommand>({"restore",
                                                  "-w",
                                                  "0.7",
                                                  "--input_path",
                                                  "in",
                                                  "-o",
                                                  "there",
                                                  "-s",
                                                  "4",
                                                  "--bg_upsampler",
                                                  "realesrgan",
                                                  "--face_upsample",
                                                  "--bg_tile",
                                                  "0",
                                                  "--only_center_face",
                                                  "--draw_box",
                                                  "--detection_model",
                                                  "retinaface_mobile0.25",
                                                  "--suffix",
                                                  "x",
                                                  "--save_video_fps",
                                                  "24.0"})
                               .job;
  const restore::Settings& settings = job.settings;
  EXPECT_THAT((std::array{job.input.string(), job.files.folder.string(), job.suffix, job.frame_rate}),
              ElementsAre("in", "there", "x", "24"));
  EXPECT_THAT((std::array<double, 3>{settings.fidelities.at(0), 1.0 * settings.upscale, 1.0 * settings.tile}),
              ElementsAre(0.7, 4, 0));
  EXPECT_TRUE(settings.upsample_background && settings.upsample_faces && settings.centre_only && settings.draw_boxes &&
              settings.mobile_detector);
  EXPECT_TRUE(parse<RestoreCommand>({"restore", "--has_aligned"}).job.settings.aligned);
  EXPECT_EQ(parse<ColorizeCommand>({"colorize"}).job.input, "inputs/gray_faces");
  EXPECT_EQ(parse<InpaintCommand>({"inpaint", "--mask", "m.png"}).job.settings.mask, "m.png");
}

TEST(Parsing, Info) {
  EXPECT_EQ(parse<InfoCommand>({"info"}).network, std::nullopt);
  const auto command = parse<InfoCommand>({"--json", "info", "a.pkl"});
  EXPECT_EQ(command.network, "a.pkl");
  EXPECT_TRUE(command.reporting.json);
}

TEST(Parsing, HelpAndVersion) {
  EXPECT_THAT(parse<PrintCommand>({"--help"}).text,
              AllOf(HasSubstr("--truncation-cutoff"), HasSubstr("gan-generate convert"), HasSubstr("Examples:")));
  EXPECT_THAT(parse<PrintCommand>({"convert", "-h"}).text, HasSubstr("--set KEY=VALUE"));
  EXPECT_THAT(parse<PrintCommand>({"--version"}).text, testing::MatchesRegex("gan-generate [0-9.]+\n"));
}

TEST(Parsing, HelpIsACommandToo) {
  EXPECT_EQ(parse<PrintCommand>({"help"}).text, parse<PrintCommand>({"--help"}).text);
  EXPECT_EQ(parse<PrintCommand>({"help", "models", "pull"}).text, parse<PrintCommand>({"models", "pull", "-h"}).text);
}

TEST(Parsing, TakesOtherToolsSpellings) {
  const generate::ImagesJob job = parse({"--ckpt=a.pt", "--truncation_psi=0.5", "--dlatents=w.npz", "-o", "there"}).job;
  EXPECT_THAT((std::array{job.network, job.files.folder.string()}), ElementsAre("a.pt", "there"));
  EXPECT_EQ(job.request.settings.truncation, 0.5);
  EXPECT_EQ(job.request.latents->space, generate::LatentSpace::kW);
  const restore::Job faces = parse<RestoreCommand>({"restore", "--w", "0.2", "--test_path", "old"}).job;
  EXPECT_EQ(faces.settings.fidelities, std::vector{0.2});
  EXPECT_EQ(faces.input, "old");
  EXPECT_EQ(parse<ColorizeCommand>({"colorize", "--input", "gray"}).job.input, "gray");
  EXPECT_EQ(parse<ConvertCommand>({"convert", "a.pkl", "-o", "there"}).files.folder, "there");
}

TEST(Parsing, LikelySlipsGetAWarning) {
  const auto log_of = [](const Arguments& arguments) {
    return test::captured_log([&] { parse_command_line(arguments); });
  };
  EXPECT_THAT(log_of({"--seed=1", "--seeds=2"}), HasSubstr("--seeds is given 2 times. The last one counts."));
  EXPECT_THAT(log_of({"restore", "-w", "1", "-w", "0"}), HasSubstr("--fidelity-weight is given 2 times"));
  EXPECT_THAT(log_of({"--trunc", "0,7"}), HasSubstr("write it with a point: 0.7"));
  EXPECT_EQ(log_of({"--z=a.npy", "--z=b.npy", "--trunc=0,1"}), "");
}

TEST(Parsing, EveryComplaintAboutAValueShowsOneThatWorks) {
  const auto complaint = [](const Arguments& arguments) -> std::string {
    try {
      parse_command_line(arguments);
    } catch (const UsageError& error) {
      return error.what();
    }
    return "";
  };
  int checked = 0;
  for (const std::string command :
       {"--json", "video", "mix", "project", "directions", "metrics", "restore", "inpaint", "upscale"}) {
    const std::string help = parse<PrintCommand>({command, "--help"}).text;
    for (const std::string_view line : split(help, '\n')) {
      const size_t start = line.find("--");
      if (!line.starts_with('-') || start == std::string_view::npos) continue;
      const std::string flag(line.substr(start, line.find_first_of(", ", start) - start));
      const std::string message = complaint({command, flag + "="}), lead = concat("For example: ", flag, " ");
      if (message.empty() || flag == "--config" || flag == "--from" || message.find("true, false") != std::string::npos)
        continue;
      const size_t found = message.find(lead);
      ASSERT_NE(found, std::string::npos) << message;
      const size_t value = found + lead.size();
      EXPECT_EQ(complaint({command, flag, message.substr(value, message.find(". See", value) - value)}), "");
      ++checked;
    }
  }
  EXPECT_GT(checked, 150);
}

TEST(Parsing, BadUsageSaysWhatIsWrong) {
  const std::vector<std::pair<Arguments, std::string>> cases = {
      {{"--seeds", "5-3"}, "--seeds: the range '5-3' runs backwards"},
      {{"--seed", "-1"}, "--seeds: '-1' is not a seed"},
      {{"--trunc", "nan"}, "--truncation: 'nan' is not a finite number"},
      {{"--trunc", "0.5;0.7"}, "'0.5;0.7' is not a finite number. For example: --truncation 0.7."},
      {{"--rotate", "left"}, "For example: --rotate 15."},
      {{"--class", "1,cat"}, "'1,cat' is not a list of classes"},
      {{"--size", "20000x20000"}, "is over 250 megapixels"},
      {{"--size", "1080p"}, "'1080p' is not a width and a height. For example: --size 1920x1080."},
      {{"-o", "print.tiff"}, "'print.tiff' does not end in .png, .jpg or .webp"},
      {{"--truncaton", "1"}, "there is no flag --truncaton. Did you mean --truncation?"},
      {{"-seeds", "1"}, "Did you mean --seeds?"},
      {{"vidoe"}, "'vidoe' is not a command. Did you mean video?"},
      {{"help", "upscael"}, "Did you mean upscale?"},
      {{"video", "--duration", "2", "--w-frames", "3"}, "excludes"},
      {{"video", "--fps", "1/0"}, "'1/0' is not between 0.01 and 1000"},
      {{"video", "--codec=-i"}, "'-i' is not a name"},
      {{"--rotate", "-inf"}, "--rotate: '-inf' is not a finite number"},
      {{"--translate", "1e999,0"}, "'1e999' is not a finite number"},
      {{"--translate", "1"}, "--translate: '1' is not two numbers"},
      {{"--truncation-cutoff", "-1"}, "'-1' is not a whole number from 0"},
      {{"--class", "cat"}, "--class: 'cat' is not a whole number"},
      {{"--batch", "0"}, "--batch: '0' is not a whole number from 1 to 4096"},
      {{"--threads", "2.5"}, "--threads: '2.5' is not a whole number"},
      {{"--device", "gpu"}, "--device: 'gpu' is not one of auto, cpu, cuda"},
      {{"--device", "cuda:"}, "--device: '' is not a whole number"},
      {{"--noise-mode", "loud"}, "'loud' is not one of const, random, none"},
      {{"--benchmark=all"}, "--benchmark: 'all' is not one of layers, ops"},
      {{"--benchmark", "layers"}, "'layers' is neither a flag nor a flag's value"},
      {{"--json=no"}, "--json: 'no' is not one of true, false"},
      {{"--seeds", "4294967296"}, "'4294967296' is not a seed"},
      {{"--seeds", "1,,2"}, "has an empty place"},
      {{"--seeds", "abc"}, "'abc' is not a seed"},
      {{"--grid", "4"}, "--grid: '4' is not columns and rows"},
      {{"--strength", "1,x"}, "--strength: 'x' is not a finite number"},
      {{"--styles", "6-0"}, "--styles: '6-0' is not a list of rows"},
      {{"--format", "tiff"}, "'tiff' is not one of png, jpg, webp, npz"},
      {{"video", "--output", "a.avi"}, "'a.avi' does not end in .mp4"},
      {{"video", "--w-frames", "0"}, "--w-frames: '0' is not a whole number from 1"},
      {{"video", "--shuffle-seed", "1-2"}, "'1-2' is not one seed"},
      {{"--network=", "--json"}, "--network: the value is empty"},
      {{"--outdir", "--json"}, "--outdir needs a value: FOLDER"},
      {{"--seeds"}, "--seeds needs a value"},
      {{"--colour"}, "there is no flag --colour. See `gan-generate --help`."},
      {{"-x"}, "'-x' is neither"},
      {{"model.pkl"}, "'model.pkl' is not a command"},
      {{"convert", "a.pkl"}, "OUTDIR is required. See `gan-generate convert --help`."},
      {{"convert", "a", "b", "--set", "conv_clamp"}, "--set: 'conv_clamp' is not KEY=VALUE"},
      {{"restore", "-w", "1.5"}, "--fidelity-weight: '1.5' is not between 0 and 1"},
      {{"restore", "-w", "0.5,.5"}, "'.5' comes twice"},
      {{"restore", "--faces", "1,x"}, "--faces: 'x' is not a whole number"},
      {{"restore", "--blend", "2"}, "--blend: '2' is not between 0 and 1"},
      {{"restore", "-s", "0"}, "--upscale: '0' is not a whole number from 1 to 16"},
      {{"restore", "--detection_model", "YOLOv5l"},
       "'YOLOv5l' is not one of retinaface_resnet50, retinaface_mobile0.25"},
      {{"restore", "--bg_upsampler", "realsrgan"}, "'realsrgan' is not one of"},
      {{"restore", "--shard", "2/2"}, "--shard: '2' is not a whole number from 0 to 1"},
      {{"restore", "--suffix", "/../a"}, "cannot be part of a file's name"},
      {{"colorize", "-w", "1"}, "See `gan-generate colorize --help`."},
      {{"models", "pull"}, "NAME is required. See `gan-generate models pull --help`."},
      {{"models", "get"}, "'get' is not a command of models"},
      {{"https://me:secret@a.invalid/a"}, "'https://a.invalid/a' is not a command"},
      {{"--seed", "1", "https://me:secret@a.invalid/a"}, "'https://a.invalid/a' is neither"},
      {{"info", "a", "b"}, "'b' is neither"},
  };
  for (const auto& bad : cases) {
    EXPECT_THAT([&] { parse_command_line(bad.first); }, testing::ThrowsMessage<UsageError>(HasSubstr(bad.second)))
        << join(bad.first, " ");
  }
}

}  // namespace
}  // namespace gan::cli
