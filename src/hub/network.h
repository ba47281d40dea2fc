#pragma once

#include <string>

#include "weights/model.h"

namespace gan::hub {

/// Opens what `--network` names: a checkpoint or a converted folder; failing that, a name of the catalogue or a URL,
/// which is downloaded unless it is cached; `random:PRESET` for a preset of configs/ with seeded random weights; or, if
/// it is empty, the built-in demo, which the log then says. Failures are UserErrors.
weights::GeneratorModel open_network(const std::string& network);

/// Like open_network, but also accepts the networks that restore faces or compare pictures.
weights::AnyModel open_any_network(const std::string& network);

/// Whether it names a preset or a model of the catalogue, and so no file or address of a stranger's choosing.
bool is_known_network(const std::string& network);

}  // namespace gan::hub
