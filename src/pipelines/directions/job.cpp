#include "pipelines/directions/job.h"

#include "base/error.h"
#include "base/interrupt.h"
#include "base/partial_file.h"
#include "base/text.h"
#include "hub/network.h"
#include "jobs/output_files.h"
#include "jobs/writer.h"
#include "media/npz_writer.h"
#include "models/make_generator.h"
#include "models/w_moments.h"
#include "pipelines/directions/components.h"
#include "pipelines/generate/contact_sheet.h"
#include "pipelines/generate/request_checker.h"
#include "pipelines/generate/session.h"

namespace gan::directions {
namespace {

/// The columns of the sheet, in standard deviations.
constexpr std::array kColumns{-2.0, -1.0, 0.0, 1.0, 2.0};
constexpr int64_t kMostRows = 100;

/// All are float32, on the CPU.
struct Directions {
  at::Tensor vectors;     ///< [K,w_dim]
  at::Tensor deviations;  ///< of w along each
  at::Tensor mean;        ///< of w
  at::Tensor shares;      ///< of its variance that each accounts for
};

/// PCA is GANSpace's method, after Harkonen et al. (2020). SeFa samples w only to say how far it usually varies.
int64_t samples_of(const Job& job) { return job.samples.value_or(job.method == Method::kPca ? 300'000 : 10'000); }

Directions find(const Job& job, const weights::GeneratorModel& model, const runtime::Target& target,
                const jobs::Observer& observer) {
  const auto generator = models::make_generator(model, {target.device, target.dtype});
  const models::Moments moments =
      models::w_moments(*generator, target.device, job.label, samples_of(job), /*seed=*/0, [&](int64_t done) {
        check_not_interrupted();
        observer.advanced(done, samples_of(job), "samples of w");
      });
  const at::Tensor covariance = moments.covariance(1);
  const at::Tensor vectors =
      leading_eigenvectors(job.method == Method::kPca ? covariance : style_gram_matrix(model), job.components);
  const at::Tensor variances = vectors.mm(covariance).mul(vectors).sum(1).clamp_min(0);
  return {vectors.to(at::kFloat), variances.sqrt().to(at::kFloat), moments.mean().to(at::kFloat),
          variances.div(covariance.trace()).to(at::kFloat)};
}

/// In GANSpace's layout. For directions in W its `act_` arrays are the same, and its tools read both.
std::string encode(const Directions& found, std::string_view note) {
  std::vector<media::NpzArray> arrays;
  const auto add = [&](const std::string& name, const at::Tensor& tensor) {
    arrays.push_back({name, media::NpyType::kFloats, tensor.sizes().vec(), tensor.const_data_ptr()});
  };
  for (const std::string prefix : {"lat_", "act_"}) {
    add(prefix + "comp", found.vectors.unsqueeze(1));
    add(prefix + "stdev", found.deviations);
    add(prefix + "mean", found.mean.unsqueeze(0));
  }
  add("var_ratio", found.shares);
  return media::encode_npz(arrays, note);
}

/// A row for each direction. Each cell names its --component and its --strength.
at::Tensor draw_sheet(const Directions& found, const generate::Sample& middle, generate::GeneratorSession& session,
                      const jobs::Observer& observer) {
  const models::GeneratorInfo& info = session.info();
  const generate::Grid grid{std::ssize(kColumns), std::min(found.vectors.size(0), kMostRows)};
  // A cell is large enough for its label, and small enough for a sheet of many.
  const int64_t side = std::clamp<int64_t>(std::max(info.picture.width, info.picture.height), 128, 256);
  generate::ContactSheet sheet(grid, {.thumbnail = side, .labels = true}, info.picture);
  const auto strength_in = [&](int64_t cell) {
    return kColumns[cell % grid.columns] * found.deviations[cell / grid.columns].item<double>();
  };

  for (int64_t done = 0; done < grid.cells();) {
    check_not_interrupted();
    observer.advanced(done, grid.cells(), "");
    std::vector<generate::Sample> batch;
    for (int64_t cell = done; cell < std::min(done + session.plan().batch, grid.cells()); ++cell) {
      const at::Tensor offset = found.vectors[cell / grid.columns].mul(strength_in(cell)).repeat(info.num_ws);
      batch.emplace_back(middle).offset.assign(offset.const_data_ptr<float>(),
                                               offset.const_data_ptr<float>() + offset.numel());
    }
    for (const at::Tensor& pixels : session.draw_on_device(batch).unbind()) {
      sheet.paste(
          done, pixels,
          {concat("#", done / grid.columns), concat(strength_in(done) > 0 ? "+" : "", fixed(strength_in(done), 2))});
      ++done;
    }
  }
  return sheet.pixels();
}

}  // namespace

int64_t run(const Job& job, const jobs::Observer& observer) {
  const weights::GeneratorModel model = hub::open_network(job.network);
  const models::GeneratorInfo info(model);
  if (job.components > info.w_dim) {
    throw UserError(
        concat(info.origin, ": its w has ", info.w_dim, " dimensions. Pass --components with at most that."));
  }
  generate::Request picture;
  picture.settings.truncation = job.truncation.value_or(info.has_mean_latent ? 0.7 : 1);
  if (info.c_dim > 0) picture.settings.label = generate::RandomClass();
  if (job.label) picture.settings.label = *job.label;
  generate::RequestChecker(info).check(picture);

  jobs::Output output{.path = job.files.folder / "directions.npz",
                      .companion = job.files.folder / "directions.png",
                      .provenance = jobs::provenance_of(model)};
  output.provenance.update({{"command", "directions"},
                            {"method", job.method == Method::kPca ? "pca" : "sefa"},
                            {"components", job.components},
                            {"samples", samples_of(job)},
                            {"seed", job.seed},
                            {"truncation", picture.settings.truncation}});
  if (job.label && info.c_dim > 0) output.provenance["class"] = *job.label;
  output.details["sheet"] = output.companion.string();
  jobs::OutputFiles files(job.files);
  files.protect(job.network, "the model");
  files.decide(output);

  if (output.is_pending()) {
    prepare_folder(job.files.folder);
    const runtime::Target target = runtime::choose_target(job.runtime);
    observer.started(std::nullopt);
    const Directions found = find(job, model, target, observer);
    generate::GeneratorSession session(model, job.runtime, job.components * std::ssize(kColumns), /*with_latents=*/true,
                                       target);
    const at::Tensor sheet = draw_sheet(found, {job.seed, picture.settings}, session, observer);

    const std::string note = jobs::as_note(output.provenance);
    output.details["stdev"] = std::vector(found.deviations.const_data_ptr<float>(),
                                          found.deviations.const_data_ptr<float>() + job.components);
    jobs::attempt(output, [&] {
      files.write(output.path, output.provenance, encode(found, note));
      files.write(output.companion, output.provenance,
                  media::encode_picture(output.companion, generate::view_of(sheet), media::Format::kPng, note));
    });
  }
  observer.finished(output);
  return output.error.empty() ? 0 : 1;
}

}  // namespace gan::directions
