#pragma once

#include <optional>

#include "jobs/output_files.h"
#include "jobs/writer.h"
#include "media/npz_writer.h"
#include "pipelines/generate/contact_sheet.h"
#include "pipelines/generate/finisher.h"
#include "pipelines/generate/session.h"

namespace gan::generate {

/// Decides which of a job's samples this process draws, and takes their pixels to the files: each picture's own, its
/// latents, samples.npz and the contact sheet. One thread gives it its work, and others encode.
class ImageWriter {
 public:
  struct Settings {
    /// The settings of a file that holds every sample. They are not known for jobs lines, so such a file is not
    /// resumed.
    std::optional<jobs::Provenance> joint_provenance{};
    std::optional<Grid> contact_sheet{};  ///< of the first samples; the first shard makes the whole of it
    CellStyle cell_style{};
    std::vector<std::filesystem::path> inputs{};  ///< the files that the samples were read from
    bool keep_going = false;                      ///< as jobs::Writer takes it
    Grid frame{};                                 ///< the samples that make one picture of a video
  };

  /// All but the settings must outlive it.
  ImageWriter(const Job& job, const GeneratorSession& session, const jobs::Observer& observer,
              const Settings& settings);
  virtual ~ImageWriter() = default;
  ImageWriter(const ImageWriter&) = delete;
  ImageWriter& operator=(const ImageWriter&) = delete;

  /// Whether this process has any use for the sample of that number: it is in the shard, or on the contact sheet.
  bool needs(int64_t number) const { return is_in_shard(number) || number < sheet_cells_; }
  /// Gives a sample its file and its cell, and decides whether it needs pixels: it needs none if --resume skips it.
  void admit(Sample& sample, int64_t number);
  /// Queues a drawn sample for the encoders, and waits while they are behind. Samples come in order.
  virtual void save(Sample sample);
  /// Completes the files that hold every sample, and returns the number of files that failed.
  virtual int64_t finish();

  jobs::OutputFiles& files() { return files_; }
  /// The shape of the pictures that the job's own settings give.
  const weights::PictureShape& shape() const { return shape_; }

 protected:
  /// Why an output has no pixels.
  std::string why_not_finite(const jobs::Output& output) const;
  /// A whole record: the model's part, and then these settings and the finishing.
  jobs::Provenance whole_record(const jobs::Provenance& settings, const Finishing& finishing);
  Finisher& finisher() { return finisher_; }
  jobs::Writer& writer() { return writer_; }

 private:
  bool is_in_shard(int64_t number) const { return job_.files.shard.takes(number / samples_in_a_picture_); }
  bool is_archived(const jobs::Output& output) const { return archive_output_ && output.path == archive_output_->path; }
  void complete_output(Sample& sample);
  void write_picture(const jobs::Output& output, const at::Tensor& pixels, std::optional<int> quality = std::nullopt);
  void write_latents(const jobs::Output& output, const at::Tensor& ws, const checkpoint::Arrays* noise);
  void append_to_archive(const at::Tensor& pixels);
  void finish_archive(bool complete);
  int64_t finish_contact_sheet();

  const Job& job_;
  const GeneratorSession& session_;
  const jobs::Observer& observer_;
  int64_t samples_in_a_picture_;
  jobs::OutputFiles files_;
  Finisher finisher_;
  weights::PictureShape shape_;
  std::optional<jobs::Output> archive_output_, sheet_output_;
  std::optional<media::NpzWriter> archive_;
  std::optional<ContactSheet> sheet_;
  int64_t sheet_cells_ = 0, holes_ = 0;
  bool alpha_noted_ = false;
  jobs::Writer writer_;  // last, so that its threads end before the other members do
};

}  // namespace gan::generate
