#include "pipelines/generate/saver.h"

#include "base/error.h"
#include "base/interrupt.h"
#include "base/text.h"

namespace gan::pipelines {
namespace {

using media::NpzWriter;

/// So many failed writes in a row mean that the folder takes no more.
constexpr int kFailedWritesToStop = 16;

std::string subject_of(const PictureKey& key) {
  if (key.frame) return concat("frame ", *key.frame);
  if (key.index) return concat("latent ", *key.index);
  return concat("seed ", key.seed.value_or(0));
}

}  // namespace

std::string why_not_finite(const Outline& model, const PictureKey& key) {
  return concat(model.origin, ": ", subject_of(key),
                " gives values that are not finite, even in fp32. The weights are damaged, or a latent, --strength, "
                "--truncation or --translate is far too large.");
}

Saver::Saver(const Renderer& renderer, const Recorder& recorder, const Observer& observer, bool tireless)
    : model_(renderer.outline()),
      recorder_(recorder),
      tireless_(tireless),
      reporter_(observer.finished),
      encoders_(renderer.target().threads, std::max(renderer.target().threads, renderer.plan().batch)),
      archiver_(1, renderer.plan().batch) {}

void Saver::save(Order order, const Rendered& picture) {
  WorkerPool& pool = order.format ? encoders_ : archiver_;
  pool.post([this, place = reporter_.reserve(), order = std::move(order), picture] {
    const PictureResult result = write(order, picture);
    if (!order.format && result.error.empty()) append_to_archive(order, picture);
    reporter_.report(place, result);
    if (picture.pixels.defined()) note_write(result);
  });
}

PictureResult Saver::write(const Order& order, const Rendered& picture) const {
  if (!picture.pixels.defined()) return order.result(why_not_finite(model_, order.key));
  try {
    const std::string note = recorder_.note(order.record);
    if (!order.latents.empty()) {
      NpzWriter latents(order.latents, "w", NpzWriter::Type::kFloats, picture.w.sizes().vec());
      latents.append(picture.w.const_data_ptr());
      latents.finish(note);
    }
    if (order.format) media::write_picture(order.output, picture.view(), *order.format, note);
    return order.result();
  } catch (const UserError& error) {
    return order.result(error.what());
  } catch (const std::bad_alloc&) {
    return order.result(order.output.string() + ": out of memory. Close other programs, or use fewer --threads.");
  }
}

void Saver::append_to_archive(const Order& order, const Rendered& picture) {
  if (!archive_) {
    archive_path_ = order.output;
    archive_.emplace(order.output, "arr_0", NpzWriter::Type::kBytes, picture.pixels.sizes().vec());
  }
  archive_->append(picture.pixels.const_data_ptr());
}

void Saver::note_write(const PictureResult& result) {
  if (result.error.empty() || tireless_) {
    failed_writes_ = 0;
  } else if (++failed_writes_ >= kFailedWritesToStop) {
    throw UserError(concat("stopped after ", kFailedWritesToStop, " files in a row could not be written. ",
                           result.error, " Then add --resume to go on."));
  }
}

int64_t Saver::finish(const Record& archive_record) {
  encoders_.finish();
  archiver_.finish();
  if (archive_) {
    if (interrupted())
      throw UserError(archive_path_.string() + ": interrupted before it was whole, so it is not written.");
    // One with a picture missing gets no record, so that --resume does not take it for done.
    archive_->finish(reporter_.failures() == 0 ? recorder_.note(archive_record) : "");
  }
  return reporter_.failures();
}

}  // namespace gan::pipelines
