#include "media/codecs/iptc.h"

#include <vector>

#include "base/text.h"
#include "media/codecs/integers.h"

namespace gan::media {
namespace {

using enum ByteOrder;

constexpr std::string_view kResourceSignature = "8BIM";
constexpr uint32_t kIptcResource = 0x0404;
constexpr uint32_t kDateCreated = 0x0237, kTimeCreated = 0x023C, kFirstPreview = 0x02C8, kLastPreview = 0x02CA;

struct Dataset {
  uint32_t number;  ///< the record's number and then the dataset's, a byte each
  std::string_view whole, value;
};

std::vector<Dataset> datasets_of(std::string_view records) {
  constexpr size_t kLongForm = 0x8000;  // The length field then holds the length of the length.
  std::vector<Dataset> datasets;
  while (records.starts_with('\x1C')) {
    size_t header = 5, size = integer_at(records, 3, 2, kBig);
    if (size >= kLongForm) {
      header += size - kLongForm;
      size = integer_at(records, 5, size - kLongForm, kBig);
    }
    if (header + size > records.size()) break;
    datasets.push_back(
        {integer_at(records, 1, 2, kBig), records.substr(0, header + size), records.substr(header, size)});
    records.remove_prefix(header + size);
  }
  return datasets;
}

std::string_view find_iptc_resource(std::string_view resources) {
  for (size_t at = 0; at < resources.size() && resources.substr(at).starts_with(kResourceSignature);) {
    const size_t name_bytes = integer_at(resources, at + 6, 1, kBig) / 2 * 2 + 2;
    const size_t start = at + 6 + name_bytes + 4, size = integer_at(resources, start - 4, 4, kBig);
    if (start > resources.size()) break;
    if (integer_at(resources, at + 4, 2, kBig) == kIptcResource) return resources.substr(start, size);
    at = start + size + size % 2;
  }
  return "";
}

}  // namespace

std::string iptc_records(std::string_view block) {
  if (block.starts_with(kPhotoshopPrefix)) block.remove_prefix(kPhotoshopPrefix.size());
  std::string records;
  for (const Dataset& dataset :
       datasets_of(block.starts_with(kResourceSignature) ? find_iptc_resource(block) : block)) {
    if (dataset.number < kFirstPreview || dataset.number > kLastPreview) records += dataset.whole;
  }
  return records;
}

std::string as_photoshop_resource(std::string_view records) {
  return concat(kResourceSignature, big_endian(kIptcResource, 2), big_endian(0, 2), big_endian(records.size(), 4),
                records, std::string(records.size() % 2, '\0'));
}

std::string date_in_iptc(std::string_view records) {
  std::string date, time;
  for (const auto& [number, whole, value] : datasets_of(records)) {
    if (number == kDateCreated && value.size() == 8) {
      date = concat(value.substr(0, 4), '-', value.substr(4, 2), '-', value.substr(6));
    }
    if (number == kTimeCreated && value.size() >= 6) {
      time = concat('T', value.substr(0, 2), ':', value.substr(2, 2), ':', value.substr(4, 2));
    }
  }
  return date.empty() ? date : date + time;
}

}  // namespace gan::media
