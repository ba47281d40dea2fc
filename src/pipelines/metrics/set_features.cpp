#include "pipelines/metrics/set_features.h"

#include <ATen/ops/cat.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/from_blob.h>
#include <ATen/ops/stack.h>
#include <ATen/ops/tensor.h>

#include "base/log.h"
#include "base/system.h"
#include "media/npz_writer.h"

namespace gan::metrics {
namespace {

namespace fs = std::filesystem;

constexpr const char* kCachedArray = "features";

at::Tensor doubles_of(const checkpoint::TensorView& view) {
  return at::tensor(view.to_doubles(), at::kDouble).view(view.shape());
}

/// One matrix in the cache. A file that is missing, damaged or not writable only means measuring again.
class CachedMatrix {
 public:
  CachedMatrix(const std::string& key, at::IntArrayRef shape, at::ScalarType type)
      : file_(cache_file(jobs::digest_of(key) + ".npz")), shape_(shape.vec()), type_(type) {}

  /// Returns an undefined tensor if it is not there.
  at::Tensor load() const {
    if (!file_ || !identify_file(*file_)) return {};
    try {
      return read_mapped(*file_, [&](const Bytes& bytes) {
        const checkpoint::TensorView view = checkpoint::NpzFile(bytes).view(kCachedArray);
        if (view.shape() != shape_) return at::Tensor();
        if (type_ == at::kDouble) return doubles_of(view);
        at::Tensor matrix = at::empty(shape_);
        view.copy_to(matrix.data_ptr<float>());
        return matrix;
      });
    } catch (const UserError& error) {
      log::debug(concat(file_->string(), ": ", error.what()));
      return {};
    }
  }

  void store(const at::Tensor& matrix) const {
    if (!file_) return;
    try {
      media::NpzWriter writer(*file_, kCachedArray,
                              type_ == at::kDouble ? media::NpyType::kDoubles : media::NpyType::kFloats, {shape_[1]});
      for (int64_t row = 0; row < shape_[0]; ++row) writer.append(matrix[row].const_data_ptr());
      writer.finish("");
    } catch (const UserError& error) {
      log::warning(concat("The features are not cached: ", error.what()));
    }
  }

 private:
  std::optional<fs::path> file_;
  std::vector<int64_t> shape_;
  at::ScalarType type_;
};

Features measure_set(PictureSet& set, int64_t count, Needs needs, const FeatureNetworks& networks,
                     const jobs::Observer& observer) {
  FeatureCollector collector(networks, needs, count);
  // Pictures of one size go to the device together.
  constexpr int64_t kMostBytes = 32 << 20;
  std::vector<at::Tensor> group;
  int64_t done = 0;
  const auto send = [&](bool mirrored) {
    if (group.empty()) return;
    const at::Tensor pictures = at::stack(std::exchange(group, {})).to(networks.target.device);
    collector.add(mirrored ? pictures.flip(2) : pictures);
    observer.advanced(done += pictures.size(0), count, set.path().filename());
  };
  observer.advanced(0, count, "");
  for (const bool mirrored : {false, true}) {
    set.read(std::min(count - done, set.size()), networks.target.threads, [&](media::Picture picture) {
      const std::array<int64_t, 3> shape{picture.height, picture.width, 3};
      const bool is_full =
          std::ssize(group) >= collector.batch() || group.size() * picture.samples.size() >= kMostBytes;
      if (!group.empty() && (is_full || !group.front().sizes().equals(shape))) send(mirrored);
      const auto samples = std::make_shared<std::vector<uint8_t>>(std::move(picture.samples));
      group.push_back(at::from_blob(samples->data(), shape, [samples](void*) {}, at::kByte));
    });
    send(mirrored);
  }
  return collector.finish();
}

}  // namespace

std::optional<fs::path> cache_file(const std::string& name) {
  const std::optional<fs::path> cache = cache_folder();
  if (!cache) return std::nullopt;
  try {
    prepare_folder(*cache / "metrics");
    return *cache / "metrics" / name;
  } catch (const UserError& error) {
    log::debug(error.what());
    return std::nullopt;
  }
}

Features features_of(PictureSet& set, int64_t count, Needs needs, const FeatureNetworks& networks,
                     const WeightDigests& digests, const jobs::Observer& observer) {
  constexpr int64_t kWidth = weights::inception::kFeatures;
  const std::string pictures = concat(set.digest(networks.target.threads), " ", count, " ");
  const std::string by_inception = concat(pictures, digests.inception, " ", name_of(networks.resize));
  const CachedMatrix moments(by_inception + " moments", {kWidth + 1, kWidth}, at::kDouble);
  const CachedMatrix inception(by_inception, {count, kWidth}, at::kFloat);
  const CachedMatrix vgg(pictures + digests.vgg, {count, weights::vgg16::kFeatures}, at::kFloat);

  Features found;
  if (const at::Tensor sums = needs.moments ? moments.load() : at::Tensor(); sums.defined())
    found.moments = {count, sums[0], sums.slice(0, 1)};
  if (needs.inception) found.inception = inception.load();
  if (needs.vgg) found.vgg = vgg.load();
  const Needs missing{needs.moments && found.moments.count == 0, needs.inception && !found.inception.defined(),
                      needs.vgg && !found.vgg.defined()};
  if (!missing.any()) {
    log::info(concat(set.path().string(), ": the features of its ", counted(count, "picture"), " are cached."));
    return found;
  }

  log::info(concat(set.path().string(), ": measuring ", counted(count, "picture"), "."));
  const Features measured = measure_set(set, count, missing, networks, observer);
  if (missing.moments) {
    found.moments = measured.moments;
    moments.store(at::cat({found.moments.sum.unsqueeze(0), found.moments.outer}));
  }
  if (missing.inception) inception.store(found.inception = measured.inception);
  if (missing.vgg) vgg.store(found.vgg = measured.vgg);
  return found;
}

std::optional<Statistics> read_statistics(PictureSet& set, Resize resize) {
  constexpr int64_t kWidth = weights::inception::kFeatures;
  if (!set.has_array("mu") || !set.has_array("sigma")) return std::nullopt;
  const auto read = [&](const std::string& name, const std::vector<int64_t>& shape) {
    const std::string bytes = set.bytes_of(name);
    return checkpoint::naming_file(set.title_of(name), [&] {
      const checkpoint::TensorView view = checkpoint::view_npy({bytes, nullptr});
      if (view.shape() != shape) {
        throw checkpoint::ContentError("its shape is ", checkpoint::list_text(view.shape()), ", but FID needs ",
                                       checkpoint::list_text(shape), ". Make the statistics again with --save-stats.");
      }
      at::Tensor values = doubles_of(view);
      if (!values.isfinite().all().item<bool>())
        throw checkpoint::ContentError("it holds values that are not finite. Make the statistics again.");
      return values;
    });
  };
  Statistics statistics{{read("mu.npy", {kWidth}), read("sigma.npy", {kWidth, kWidth})}, std::nullopt};

  const std::optional<jobs::FoundProvenance> ours = jobs::read_provenance(set.path());
  if (!ours || !ours->provenance.contains("resize")) return statistics;
  const jobs::Provenance &mode = ours->provenance["resize"],
                         count = ours->provenance.value("pictures", jobs::Provenance());
  if (mode != name_of(resize)) {
    throw UserError(concat(set.path().string(), ": it was made with --resize ", mode.dump(),
                           ", whose numbers cannot be compared with \"", name_of(resize), "\". Pass that mode."));
  }
  if (count.is_number_integer() && count > 1) statistics.count = count.get<int64_t>();
  return statistics;
}

std::string encode_statistics(const models::Moments& moments, std::string_view provenance) {
  const at::Tensor mean = moments.mean(), covariance = moments.covariance(1).contiguous();
  return media::encode_npz({{"mu", media::NpyType::kDoubles, mean.sizes().vec(), mean.const_data_ptr()},
                            {"sigma", media::NpyType::kDoubles, covariance.sizes().vec(), covariance.const_data_ptr()}},
                           provenance);
}

}  // namespace gan::metrics
