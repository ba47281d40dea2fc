#pragma once

#include <functional>
#include <memory>
#include <string>

#include "pipelines/restore/job.h"
#include "pipelines/restore/restored_image.h"

namespace gan::restore {

/// Takes pictures one by one, and runs their faces through the networks in batches that may span pictures. Only a few
/// pictures wait at a time. One that fails gets a RestoredImage with an error, and the others go on.
class Restorer {
 public:
  using Done = std::function<void(RestoredImage)>;
  /// Hears that `done` of a picture's faces have been through the networks.
  using Advanced = std::function<void(int done, int faces)>;

  /// `settings` must outlive it.
  Restorer(const Settings& settings, std::shared_ptr<const Networks> networks);
  ~Restorer();
  Restorer(const Restorer&) = delete;
  Restorer& operator=(const Restorer&) = delete;

  /// `done` is called in the order of the pictures, from this call or a later one. Errors start with `origin`.
  void add(media::Picture picture, std::string origin, Done done, Advanced advanced = {});

  /// Calls `done` with an empty image once the pictures before it are done, for an input that needs no work.
  void keep_place(Done done);

  /// Completes every picture.
  void finish();

  /// How many threads the rest of the job may keep busy with reading or writing.
  int spare_threads() const;

 private:
  class Queue;
  std::unique_ptr<Queue> queue_;
};

}  // namespace gan::restore
