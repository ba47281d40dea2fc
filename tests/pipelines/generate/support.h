#pragma once

#include <optional>
#include <vector>

#include "base/text.h"
#include "hub/network.h"
#include "pipelines/generate/request_checker.h"
#include "pipelines/generate/session.h"
#include "tests/support/devices.h"
#include "tests/support/files.h"
#include "tests/support/picture.h"

namespace gan::test {

using Bytes8 = std::vector<uint8_t>;

inline runtime::Options options_on(c10::Device device, runtime::Precision precision = runtime::Precision::kFp32) {
  runtime::Options options;
  options.device = device.is_cpu() ? runtime::DeviceKind::kCpu : runtime::DeviceKind::kCuda;
  options.precision = precision;
  return options;
}

inline weights::StyleGan3Model stylegan3_network(const std::string& network) {
  return std::get<weights::StyleGan3Model>(hub::open_network(network));
}

/// Replaces element i by change(i, value).
inline void edit(checkpoint::Array& array, const std::function<double(int64_t, double)>& change) {
  std::vector<float> values(array.size());
  for (int64_t i = 0; i < array.size(); ++i) values[i] = static_cast<float>(change(i, array.data.get()[i]));
  array = checkpoint::make_array(array.shape, values);
}

/// Gives a model a fourth channel, which is a copy of red.
inline void add_alpha(weights::StyleGan3Model& model) {
  weights::StyleGan3Layer& last = model.architecture.layers.back();
  last.out_channels = 4;
  for (const char* name : {".weight", ".bias"}) {
    checkpoint::Array& array = model.tensors.at("synthesis." + last.name + name);
    std::vector<float> values(array.data.get(), array.data.get() + array.size());
    values.insert(values.end(), array.data.get(), array.data.get() + array.size() / 3);
    array.shape[0] = 4;
    array = checkpoint::make_array(array.shape, values);
  }
  const std::string before = "synthesis." + last.name;
  last.name.back() = '4';
  checkpoint::Arrays renamed;
  for (const auto& [name, array] : model.tensors) {
    renamed[name.starts_with(before) ? "synthesis." + last.name + name.substr(before.size()) : name] = array;
  }
  model.tensors = std::move(renamed);
}

/// Each seed's pixels; none for a picture that failed.
inline std::vector<Bytes8> render(const weights::GeneratorModel& model, const std::string& seeds,
                                  const runtime::Options& options, const generate::PictureSettings& settings = {},
                                  std::optional<int64_t> planned_pictures = std::nullopt) {
  const generate::Seeds list(seeds);
  std::vector<Bytes8> pictures;
  generate::Request request;
  request.settings = settings;
  generate::RequestChecker(models::GeneratorInfo(model)).check(request);
  generate::GeneratorSession session(model, options, planned_pictures.value_or(list.size()), /*with_latents=*/false);
  for (int64_t next = 0; next < list.size() || !session.is_idle();) {
    std::vector<generate::Sample> batch;
    while (next < list.size() && std::ssize(batch) < session.plan().batch) batch.push_back({list[next++], settings});
    for (const generate::Sample& sample : session.run(batch)) {
      pictures.push_back(sample.pixels.defined() ? generate::view_of(sample.pixels).copy().samples : Bytes8());
    }
  }
  return pictures;
}

/// Within 1 level in fp32. By default, at least 52 dB and within 3 levels.
inline void expect_accurate(const Bytes8& actual, const Bytes8& expected, runtime::Precision precision) {
  const Difference difference = compare(actual, expected);
  EXPECT_LE(difference.worst, precision == runtime::Precision::kFp32 ? 1 : 3);
  EXPECT_GE(difference.psnr, 52);
  // `--gtest_output=json` keeps these for docs/performance.md.
  static int count = 0;
  testing::Test::RecordProperty(concat(precision == runtime::Precision::kFp32 ? "fp32_" : "auto_", count++),
                                concat(difference.psnr, " dB, worst ", difference.worst));
}

}  // namespace gan::test
