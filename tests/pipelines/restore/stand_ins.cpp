#include "tests/pipelines/restore/stand_ins.h"

#include <ATen/ops/cat.h>
#include <ATen/ops/tensor.h>

#include <algorithm>
#include <random>

#include "base/files.h"
#include "tests/pipelines/restore/goldens.h"
#include "tests/support/write_picture.h"

namespace gan::test {
namespace {

namespace fs = std::filesystem;
using imaging::Point;

/// Says "a face" in the anchor of 16 pixels that is nearest each spot.
at::Tensor anchors_for(const at::Tensor& pictures, const std::vector<Point>& spots, double eye_distance) {
  const double width = pictures.size(2);
  const double height = pictures.size(1);
  const auto cells = [](double side) { return static_cast<int64_t>(std::ceil(side / 8)); };
  at::Tensor rows = pictures.new_zeros({1, 2 * cells(width) * cells(height), 15}, at::kFloat);
  if (pictures.max().item<double>() == 0) return rows;
  const double eyes = eye_distance * std::min(width, height);
  for (double score = 1; const Point& spot : spots) {
    const Point centre(spot.real() * width, spot.imag() * height);
    const Point cell(std::floor(centre.real() / 8), std::floor(centre.imag() / 8));
    std::vector<double> values;
    const auto add = [&](Point in_eye_distances) {
      const Point value = (centre + eyes * in_eye_distances - (cell + Point(0.5, 0.5)) * 8.0) / 1.6;
      values.insert(values.end(), {value.real(), value.imag()});
    };
    add(0);
    values.insert(values.end(), {5 * std::log(eyes / 8), 5 * std::log(eyes / 8), score -= 1e-3});
    for (const Point landmark : {Point(-0.5, -0.13), {0.5, -0.13}, {0, 0.46}, {-0.44, 0.92}, {0.45, 0.92}})
      add(landmark);
    rows[0][2 * static_cast<int64_t>(cell.imag() * cells(width) + cell.real())].copy_(at::tensor(values));
  }
  return rows;
}

/// Finds the face of `marked_photo`. Like the real detector, it takes any face for an upright one.
at::Tensor anchors_for_mark(const at::Tensor& pictures, double score_when_turned) {
  const auto centre_of = [&](int channel) {
    const at::Tensor places = pictures[0].select(2, channel).gt(200).nonzero().to(at::kDouble).mean(0);
    return Point(places[1].item<double>(), places[0].item<double>());
  };
  const Point red = centre_of(0), down = centre_of(2) - red, centre = red + down / 2.0;
  if (std::isnan(std::abs(down))) return anchors_for(pictures, {}, 0);
  const double width = pictures.size(2), height = pictures.size(1);
  at::Tensor rows = anchors_for(pictures, {{centre.real() / width, centre.imag() / height}},
                                std::abs(down) / std::min(width, height));
  if (down.imag() < std::abs(down.real())) rows.select(2, 4).clamp_max_(score_when_turned);
  return rows;
}

at::Tensor restored(const at::Tensor& crops, Restoration restoration, double fidelity) {
  at::Tensor faces = crops.to(at::kFloat);
  if (restoration == Restoration::kFidelity) return faces.fill_(200 * fidelity);
  if (restoration != Restoration::kCopy) faces.copy_(at::tensor(at::ArrayRef(kPaintColour)));
  if (restoration == Restoration::kShades) faces.slice(1, 250, 262).slice(2, 250, 262).fill_(255);
  return faces;
}

}  // namespace

media::Picture grain(int width, int height, int channels, int depth) {
  media::Picture picture{width, height, channels, depth,
                         std::vector<uint8_t>(size_t{1} * width * height * channels * depth / 8)};
  std::minstd_rand random(1);
  for (uint8_t& byte : picture.samples) byte = 32 + random() % 192;
  return picture;
}

media::Picture flat(int width, int height, int channels, uint8_t value) {
  return {width, height, channels, 8, std::vector(size_t{1} * width * height * channels, value)};
}

media::Picture marked_photo(int width, int height) {
  media::Picture picture = flat(width, height, 3, 100);
  const int half = std::min(width, height) / 8;
  for (int y = 0; y < 2 * half; ++y) {
    for (int x = 0; x < 2 * half; ++x) picture.row(half + y)[3 * (2 * half + x) + (y < half ? 0 : 2)] = 255;
  }
  return picture;
}

std::vector<int> pixel(const media::Picture& picture, int x, int y) {
  const at::Tensor samples = pixels_of(picture)[y][x].to(at::kInt);
  return {samples.const_data_ptr<int>(), samples.const_data_ptr<int>() + picture.channels};
}

StandIns::StandIns() {
  job_.input = folder_ / "in";
  job_.files.folder = folder_ / "out";
  job_.settings.upscale = 1;
  // The stand-ins ignore these files, but a result's record has their digests.
  job_.weights_dir = weights_.path();
  for (const char* name : {"codeformer", "codeformer_colorization", "codeformer_inpainting", "detection_Resnet50_Final",
                           "parsing_parsenet", "RealESRGAN_x2plus"}) {
    write_bytes(weights_ / (name + std::string(".pth")), name);
  }
}

fs::path StandIns::give(const std::string& name, const media::Picture& picture) const {
  using enum media::Format;
  fs::path path = folder_ / "in" / name;
  make_folder(path.parent_path());
  const std::map<fs::path, media::Format> formats{
      {".png", kPng}, {".jpg", kJpeg}, {".JPEG", kJpeg}, {".webp", kWebp}, {".tiff", kTiff}};
  test::write_picture(path, picture, formats.at(path.extension()));
  return path;
}

restore::NetworkLoader StandIns::loader() {
  auto networks = std::make_shared<restore::Networks>(no_networks(device_));
  networks->batch = batch_;
  networks->detect = [this](const at::Tensor& pictures) {
    std::vector<at::Tensor> rows = pictures.split(1);
    for (at::Tensor& one : rows) {
      searched_.push_back({one.size(2), one.size(1)});
      one = score_when_turned_ ? anchors_for_mark(one, *score_when_turned_) : anchors_for(one, spots_, eye_distance_);
    }
    return at::cat(rows);
  };
  networks->restore = [this](const at::Tensor& crops) {
    batches_.push_back(crops.size(0));
    if (crops.size(0) > largest_batch_) throw std::bad_alloc();
    const at::Tensor white =
        crops.slice(1, 256, 257).slice(2, 256, 257).eq(255).logical_and(crops.new_full({}, fail_on_white_));
    std::vector<at::Tensor> faces;
    for (const double fidelity : job_.settings.fidelities_of_task())
      faces.push_back(restored(crops, restoration_, fidelity));
    return at::cat(faces, 1).masked_fill(white, NAN);
  };
  networks->parse = [](const at::Tensor& faces) { return faces.new_ones({faces.size(0), 512, 512}, at::kFloat); };
  networks->upscaler.network = [](const at::Tensor& tiles) {
    if (tiles.size(1) % 2 != 0 || tiles.size(2) % 2 != 0) throw std::invalid_argument("an odd side");
    return tiles.repeat_interleave(2, 1).repeat_interleave(2, 2);
  };
  return [this, networks](const restore::Job&) {
    ++loads_;
    return networks;
  };
}

std::vector<jobs::Output> StandIns::run(int64_t failures) {
  std::vector<jobs::Output> results;
  const auto keep = [&](const jobs::Output& result) {
    results.push_back(result);
    if (on_result_) on_result_(result);
  };
  const auto move = [&](double outputs, const std::string&) { progress_.push_back(outputs); };
  EXPECT_EQ(restore::run(job_, {.finished = keep, .progressed = move}, loader()), failures)
      << (results.empty() ? "" : results.back().error);
  return results;
}

media::Picture StandIns::result_of(const media::Picture& picture) {
  job_.input = give("photo.png", picture);
  return media::read_picture(run().at(0).path);
}

std::set<std::string> StandIns::written() const {
  std::set<std::string> names;
  for (const auto& entry : fs::recursive_directory_iterator(job_.files.folder)) {
    if (entry.is_regular_file()) names.insert(entry.path().lexically_relative(job_.files.folder));
  }
  return names;
}

}  // namespace gan::test
