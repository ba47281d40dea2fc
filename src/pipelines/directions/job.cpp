#include "pipelines/directions/job.h"

#include "base/error.h"
#include "base/interrupt.h"
#include "base/partial_file.h"
#include "base/text.h"
#include "hub/network.h"
#include "jobs/output_files.h"
#include "jobs/writer.h"
#include "media/encode_picture.h"
#include "pipelines/directions/find.h"
#include "pipelines/generate/contact_sheet.h"
#include "pipelines/generate/request_checker.h"
#include "pipelines/generate/session.h"

namespace gan::directions {
namespace {

/// The columns of the sheet, in standard deviations.
constexpr std::array kColumns{-2.0, -1.0, 0.0, 1.0, 2.0};
constexpr int64_t kMostRows = 100;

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
                      .provenance = provenance_of(job, model)};
  output.provenance.update({{"seed", job.seed}, {"truncation", picture.settings.truncation}});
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

    const std::string provenance = jobs::to_text(output.provenance);
    output.details["stdev"] = std::vector(found.deviations.const_data_ptr<float>(),
                                          found.deviations.const_data_ptr<float>() + job.components);
    jobs::attempt(output, [&] {
      files.write(output.path, output.provenance, encode(found, provenance));
      files.write(output.companion, output.provenance,
                  media::encode_picture(output.companion, generate::view_of(sheet), media::Format::kPng, provenance));
    });
  }
  observer.finished(output);
  return output.error.empty() ? 0 : 1;
}

}  // namespace gan::directions
