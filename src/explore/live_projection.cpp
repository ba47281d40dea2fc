#include "explore/live_projection.h"

#include <climits>

#include "base/text.h"
#include "hub/fixed_weights.h"
#include "media/read_picture.h"
#include "pipelines/generate/request_checker.h"
#include "pipelines/project/load_models.h"
#include "pipelines/project/target.h"
#include "runtime/gpu.h"
#include "runtime/memory.h"

namespace gan::explore {
namespace {

constexpr size_t kLongestName = 255;

/// The start of the saved latent's name, which has only the plain letters and digits of the upload's.
std::string stem_of(const std::filesystem::path& upload) {
  constexpr size_t kLongestStem = 32;
  std::string stem = upload.stem();
  std::erase_if(stem, [](unsigned char c) { return std::isalnum(c) == 0 && c != '_'; });
  return stem.empty() ? "projected" : stem.substr(0, kLongestStem);
}

}  // namespace

struct LiveProjection::Upload {
  project::Job job;  ///< its target is what the browser calls the picture, and is never opened
  media::Picture picture;
  project::Models models;
  std::optional<weights::FixedModel> detector{};
  jobs::Provenance record{};
};

LiveProjection::Upload LiveProjection::open(const Call& call) const {
  constexpr int64_t kMostSteps = 10'000;
  project::Job job;
  job.target = call.text("name").empty() ? "the picture" : call.text("name").substr(0, kLongestName);
  job.settings.w_plus = call.chooses("space", "w", "w+");
  job.settings.steps = call.integer("num_steps", 1, kMostSteps);
  job.settings.label = call.integer("class", 0, INT_MAX);
  job.align = call.chooses("align", "false", "true");
  job.weights_dir = job_.weights_dir;
  job.runtime = job_.runtime;
  job.runtime.batch = 1;
  if (job.settings.label) generate::check_class(renderer_.info(), *job.settings.label);

  using enum weights::FixedNetwork;
  Upload upload{job,
                media::decode_picture(call.body, job.target),
                {model_, hub::open_weights({kVgg16Trunk, kLpipsHeads}, job.weights_dir)}};
  if (job.align) upload.detector = project::load_detector_weights(job);
  upload.record = project::settings_provenance(job, upload.models, upload.detector);
  upload.record.update({{"input", job.target.filename().string()}, {jobs::kInputDigest, jobs::digest_of(call.body)}});
  return upload;
}

void LiveProjection::start(const Call& call) {
  {
    const std::scoped_lock lock(mutex_);
    if (status_["state"] == "loading" || status_["state"] == "searching") {
      throw Refusal(Status::kConflict, "another picture is being projected. Wait for it, or stop it.");
    }
    status_ = {{"state", "loading"}, {"name", call.text("name").substr(0, kLongestName)}};
    target_ = preview_ = nullptr;
    stop_wanted_ = false;
  }
  try {
    queue_.submit(DeviceQueue::Length::kLong, [this, upload = std::make_shared<Upload>(open(call))] {
      try {
        find_latent(*upload);
      } catch (const std::exception& error) {
        report_failure(error);
      }
      if (renderer_.target().device.is_cuda()) runtime::gpu::release_cache();
    });
  } catch (const std::exception& error) {
    report_failure(error);
    throw;
  }
}

void LiveProjection::find_latent(const Upload& upload) {
  runtime::Target where = renderer_.target();
  const auto detector =
      upload.detector ? std::optional(restore::load_detector(*upload.detector, where, job_.runtime)) : std::nullopt;
  const at::Tensor target = project::make_target(upload.picture, upload.job.target, renderer_.info().picture,
                                                 where.device, detector ? &*detector : nullptr);
  show(target, target_);

  project::Projection found = search(upload, target, where);
  if (!found.pixels.defined() && std::exchange(where.dtype, at::kFloat) != at::kFloat)
    found = search(upload, target, where);
  if (!found.pixels.defined()) throw UserError("the model gives values that are not finite. Its weights are damaged.");

  jobs::Provenance record = upload.record;
  if (stop_wanted_) record["num_steps"] = found.steps;
  const std::string latent =
      files_.save_latent(stem_of(upload.job.target), record,
                         std::span(found.ws.const_data_ptr<float>(), found.ws.numel()), found.ws.size(1));
  report({{"state", "done"}, {"step", found.steps}, {"lpips", found.lpips}, {"psnr", found.psnr}, {"latent", latent}});
}

project::Projection LiveProjection::search(const Upload& upload, const at::Tensor& target,
                                           const runtime::Target& where) {
  using Clock = std::chrono::steady_clock;
  constexpr auto kTimeBetweenPreviews = std::chrono::milliseconds(40);
  project::Projector projector(upload.models, upload.job.settings, where,
                               project::plan_for(upload.models, upload.job, where, /*targets=*/1),
                               job_.runtime.reference_ops);
  Clock::time_point next_preview = Clock::now();
  projector.search({target}, [&](const project::Projector::Step& step) {
    if (Clock::now() >= next_preview) {
      show(project::bytes_of(step.images.front()), preview_);
      next_preview = Clock::now() + kTimeBetweenPreviews;
    }
    report({{"state", "searching"},
            {"step", step.number},
            {"steps", upload.job.settings.most_steps()},
            {"lpips", step.lpips.front()}});
    queue_.pause();
    return !stop_wanted_;
  });
  return projector.best().front();
}

Json LiveProjection::status() const {
  const std::scoped_lock lock(mutex_);
  return status_;
}

void LiveProjection::report(const Json& news) {
  const std::scoped_lock lock(mutex_);
  status_.update(news);
}

void LiveProjection::report_failure(const std::exception& error) {
  report({{"state", "failed"},
          {"error", runtime::memory_ran_out(error) ? "there is not enough memory to project. Free some, and try again."
                                                   : split(error.what(), '\n').front()}});
}

void LiveProjection::show(const at::Tensor& pixels, Shown& place) {
  Shown picture = std::make_shared<const media::Picture>(generate::view_of(pixels).copy());
  const std::scoped_lock lock(mutex_);
  place = std::move(picture);
}

Reply LiveProjection::encode(const Shown& place) const {
  const Shown picture = [&] {
    const std::scoped_lock lock(mutex_);
    return place;
  }();
  if (!picture) throw Refusal(Status::kNotFound, "no projection has come that far.");
  return file_reply("picture.jpg", media::encode_picture("picture.jpg", *picture, media::Format::kJpeg));
}

}  // namespace gan::explore
