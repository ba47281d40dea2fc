// IPTC-IIM records, and the Photoshop resources in which files hold them.
#pragma once

#include <string>
#include <string_view>

namespace gan::media {

/// The prefix of each APP13 segment of a JPEG that holds Photoshop resources.
inline constexpr std::string_view kPhotoshopPrefix{"Photoshop 3.0\0", 14};

/// The whole records in `block`, which is records or Photoshop resources, without padding or a preview.
std::string iptc_records(std::string_view block);

std::string as_photoshop_resource(std::string_view records);

/// When the photo was taken, in ISO 8601 with or without the time. Empty if the records do not say.
std::string date_in_iptc(std::string_view records);

}  // namespace gan::media
