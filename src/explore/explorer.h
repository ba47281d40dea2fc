#pragma once

#include "explore/direction_sets.h"
#include "explore/favourites.h"
#include "explore/live_projection.h"
#include "explore/pictures.h"

namespace gan::explore {

/// The server's parts for one model, and the routes that lead to them. docs/exploring.md lists those.
class Explorer {
 public:
  /// Call it on the thread that is to run the queue. The job must outlive it.
  explicit Explorer(const Job& job);

  /// They are good for as long as this object.
  Routes routes();
  DeviceQueue& queue() { return queue_; }
  /// All but the address.
  Site site() const;

 private:
  Json describe() const;
  Reply saved(const std::string& name) const;
  void add_picture_routes(Routes& routes);
  void add_favourite_routes(Routes& routes);
  void add_search_routes(Routes& routes);

  weights::GeneratorModel model_;
  Renderer renderer_;
  DeviceQueue queue_;
  KnownFiles files_;
  Pictures pictures_;
  Favourites favourites_;
  DirectionSets directions_;
  LiveProjection projection_;
};

}  // namespace gan::explore
