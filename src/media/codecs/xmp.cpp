#include "media/codecs/xmp.h"

#include <openssl/evp.h>

#include <algorithm>
#include <charconv>
#include <functional>
#include <map>
#include <optional>

#include "base/text.h"
#include "media/codecs/integers.h"
#include "media/codecs/samples.h"

namespace gan::media {
namespace {

using std::string_view_literals::operator""sv;

constexpr size_t kNowhere = std::string_view::npos;
constexpr std::string_view kBlanks = " \t\r\n";

constexpr std::string_view kBasic = "http://ns.adobe.com/xap/1.0/", kNote = "http://ns.adobe.com/xmp/note/",
                           kExif = "http://ns.adobe.com/exif/1.0/", kTiff = "http://ns.adobe.com/tiff/1.0/",
                           kPhotoshop = "http://ns.adobe.com/photoshop/1.0/",
                           kArea = "http://ns.adobe.com/xmp/sType/Area#",
                           kDimensions = "http://ns.adobe.com/xap/1.0/sType/Dimensions#",
                           kRegions = "http://www.metadataworkinggroup.com/schemas/regions/",
                           kGoogleCamera = "http://ns.google.com/photos/1.0/camera/";

constexpr std::string_view kPacketLabel = "http://ns.adobe.com/xap/1.0/\0"sv;
constexpr std::string_view kExtensionLabel = "http://ns.adobe.com/xmp/extension/\0"sv;
constexpr std::string_view kRdfEnd = "</rdf:RDF>";
/// Marks where an extension was joined to its packet, so that a JPEG can be split there again.
constexpr std::string_view kSeam = "<!--extension-->";
constexpr size_t kDigestLetters = 32;

struct Name {
  std::string_view space, local;
};

/// The name with the prefix that this packet binds to its namespace, or nothing if it binds none.
std::string qualified(std::string_view xmp, const Name& name) {
  for (const char quote : {'"', '\''}) {
    const size_t end = xmp.find(concat('=', quote, name.space, quote));
    const size_t start = end == kNowhere ? end : xmp.rfind(':', end);
    if (start != kNowhere) return concat(trim(xmp.substr(start + 1, end - start - 1)), ':', name.local);
  }
  return "";
}

/// A property, written as an attribute or as an element, and the value inside it.
struct Property {
  size_t start, value_start, value_end, end;

  std::string_view value(std::string_view xmp) const { return xmp.substr(value_start, value_end - value_start); }
};

std::optional<Property> find_property(std::string_view xmp, const std::string& name, size_t from = 0) {
  if (name.empty()) return std::nullopt;
  for (size_t at = xmp.find(name, from + 1); at != kNowhere; at = xmp.find(name, at + 1)) {
    const size_t after = at + name.size(), next = xmp.find_first_not_of(kBlanks, after);
    if (next == kNowhere) break;
    if (xmp[at - 1] == '<' && (next > after || xmp[next] == '>' || xmp[next] == '/')) {
      const size_t tag_end = xmp.find('>', after);
      if (tag_end == kNowhere) break;
      if (xmp[tag_end - 1] == '/') return Property{at - 1, at + name.size(), tag_end - 1, tag_end + 1};
      const size_t closing = xmp.find(concat("</", name, ">"), tag_end);
      if (closing == kNowhere) break;
      return Property{at - 1, tag_end + 1, closing, closing + name.size() + 3};
    }
    if (kBlanks.find(xmp[at - 1]) != kNowhere && xmp[next] == '=') {
      const size_t opening = xmp.find_first_of("\"'", next);
      const size_t closing = opening == kNowhere ? opening : xmp.find(xmp[opening], opening + 1);
      if (closing == kNowhere) break;
      return Property{at, opening + 1, closing, closing + 1};
    }
  }
  return std::nullopt;
}

std::string value_of(std::string_view xmp, const Name& name) {
  const std::optional<Property> found = find_property(xmp, qualified(xmp, name));
  if (!found) return "";
  const std::string_view value = found->value(xmp);
  return std::string(value.substr(std::min(value.size(), value.find_first_not_of(kBlanks))));
}

/// Gives every property of that name the value that `change` makes of its own, or removes it if that is empty.
void edit(std::string& xmp, const std::string& name, const std::function<std::string(std::string_view)>& change) {
  std::string edited;
  size_t done = 0;
  while (const std::optional<Property> found = find_property(xmp, name, done == 0 ? 0 : done - 1)) {
    const std::string value = change(found->value(xmp));
    edited.append(xmp, done, (value.empty() ? found->start : found->value_start) - std::min(done, found->start));
    if (!value.empty()) edited.append(value).append(xmp, found->value_end, found->end - found->value_end);
    done = found->end;
  }
  xmp = edited.append(xmp, done);
}

void set(std::string& xmp, const std::string& name, const std::string& value) {
  edit(xmp, name, [&](std::string_view old) { return trim(old).empty() ? "" : value; });
}

/// Swaps two names that differ only in their last letter.
void swap_names(std::string& xmp, const std::string& one, char other) {
  if (one.empty()) return;
  const std::string stem = one.substr(0, one.size() - 1);
  for (size_t at = xmp.find(stem); at != kNowhere; at = xmp.find(stem, at + 1)) {
    const size_t last = at + stem.size();
    if (last + 1 >= xmp.size() || (xmp[last + 1] != '=' && xmp[last + 1] != '>')) continue;
    xmp[last] = xmp[last] == one.back() ? other : xmp[last] == other ? one.back() : xmp[last];
  }
}

std::string as_packet(std::string_view descriptions) {
  return concat("<x:xmpmeta xmlns:x='adobe:ns:meta/'><rdf:RDF xmlns:rdf='http://www.w3.org/1999/02/22-rdf-syntax-ns#'>",
                descriptions, kRdfEnd, "</x:xmpmeta>");
}

std::string md5_in_capitals(std::string_view bytes) {
  unsigned char digest[kDigestLetters / 2] = {};
  EVP_Digest(bytes.data(), bytes.size(), digest, nullptr, EVP_md5(), nullptr);
  std::string letters;
  for (const unsigned char byte : digest) letters += {"0123456789ABCDEF"[byte / 16], "0123456789ABCDEF"[byte % 16]};
  return letters;
}

}  // namespace

XmpDates dates_in_xmp(std::string_view xmp) {
  return {value_of(xmp, {kExif, "DateTimeOriginal"}), value_of(xmp, {kPhotoshop, "DateCreated"}),
          value_of(xmp, {kBasic, "CreateDate"}), value_of(xmp, {kBasic, "ModifyDate"})};
}

std::string with_upright_regions(std::string xmp, int orientation) {
  const auto mirrored = [](std::string_view text) {
    double centre = 0;
    text = trim(text);
    std::from_chars(text.data(), text.data() + text.size(), centre);
    return fixed(1 - centre, 6);
  };
  const auto [transposed, from_right, from_bottom] = turn_of(orientation);
  if (from_right) edit(xmp, qualified(xmp, {kArea, "x"}), mirrored);
  if (from_bottom) edit(xmp, qualified(xmp, {kArea, "y"}), mirrored);
  if (transposed) {
    swap_names(xmp, qualified(xmp, {kArea, "x"}), 'y');
    swap_names(xmp, qualified(xmp, {kArea, "w"}), 'h');
  }
  return xmp;
}

std::string refreshed_xmp(std::string xmp, int width, int height) {
  // Thumbnails, depth maps, and the video or gain map that followed the old pixels; and how those were stored.
  constexpr Name kStale[] = {{kBasic, "Thumbnails"},
                             {kNote, "HasExtendedXMP"},
                             {"http://ns.google.com/photos/1.0/image/", "Data"},
                             {"http://ns.google.com/photos/1.0/depthmap/", "Data"},
                             {"http://ns.google.com/photos/1.0/container/", "Directory"},
                             {"http://ns.adobe.com/hdr-gain-map/1.0/", "Version"},
                             {kGoogleCamera, "MotionPhoto"},
                             {kGoogleCamera, "MicroVideo"},
                             {kGoogleCamera, "MicroVideoOffset"},
                             {kTiff, "XResolution"},
                             {kTiff, "YResolution"},
                             {kPhotoshop, "ColorMode"}};
  for (const Name& name : kStale) set(xmp, qualified(xmp, name), "");
  const std::pair<Name, int> numbers[] = {{{kTiff, "Orientation"}, 1},
                                          {{kTiff, "ImageWidth"}, width},
                                          {{kTiff, "ImageLength"}, height},
                                          {{kExif, "PixelXDimension"}, width},
                                          {{kExif, "PixelYDimension"}, height}};
  for (const auto& [name, number] : numbers) set(xmp, qualified(xmp, name), concat(number));
  const std::string across = qualified(xmp, {kDimensions, "w"}), down = qualified(xmp, {kDimensions, "h"});
  edit(xmp, qualified(xmp, {kRegions, "AppliedToDimensions"}), [&](std::string_view old) {
    std::string size(old);
    set(size, across, concat(width));
    set(size, down, concat(height));
    return size;
  });
  // Editors pad a packet with kilobytes of blanks, and some end it with a zero byte.
  xmp.resize(xmp.find_last_not_of('\0') + 1);
  if (const size_t end = xmp.rfind("<?xpacket end"); end != kNowhere && end > 0) {
    const size_t padding = xmp.find_last_not_of(kBlanks, end - 1) + 1;
    xmp.erase(padding, end - padding);
  }
  return xmp;
}

std::string xmp_from_segments(const std::vector<std::string_view>& segments) {
  const auto packet = std::ranges::find_if(segments, [](auto segment) { return segment.starts_with(kPacketLabel); });
  if (packet == segments.end()) return "";
  std::string xmp(packet->substr(kPacketLabel.size()));

  // Each part has the extension's digest, its whole length, and the part's own offset.
  const std::string label = std::string(kExtensionLabel) + value_of(xmp, {kNote, "HasExtendedXMP"});
  std::map<uint32_t, std::string_view> parts;
  for (const std::string_view segment : segments) {
    if (segment.size() < label.size() + 8 || !segment.starts_with(label)) continue;
    parts[integer_at(segment, label.size() + 4, 4, ByteOrder::kBig)] = segment.substr(label.size() + 8);
  }
  std::string extension;
  for (const auto& [offset, part] : parts) {
    if (offset == extension.size()) extension += part;
  }
  const std::optional<Property> descriptions = find_property(extension, "rdf:RDF");
  if (const size_t end = xmp.rfind(kRdfEnd); descriptions && end != kNowhere) {
    xmp.insert(end, concat(kSeam, descriptions->value(extension)));
  }
  return xmp;
}

std::vector<std::string> xmp_as_segments(std::string_view xmp) {
  constexpr size_t kMostInPacket = 65502, kPartBytes = 65400, kRoomForPointer = 200;
  if (xmp.empty()) return {};
  if (xmp.size() <= kMostInPacket) return {concat(kPacketLabel, xmp)};

  std::string packet = as_packet(""), extension(xmp);
  const size_t seam = xmp.find(kSeam), end = xmp.rfind(kRdfEnd);
  if (end != kNowhere && seam < end && xmp.size() - (end - seam) + kRoomForPointer <= kMostInPacket) {
    packet = concat(xmp.substr(0, seam), xmp.substr(end));
    extension = as_packet(xmp.substr(seam + kSeam.size(), end - seam - kSeam.size()));
  }
  const std::string digest = md5_in_capitals(extension);
  packet.insert(packet.rfind(kRdfEnd), concat("<rdf:Description rdf:about='' xmlns:xmpNote='", kNote,
                                              "' xmpNote:HasExtendedXMP='", digest, "'/>"));
  std::vector<std::string> segments = {concat(kPacketLabel, packet)};
  for (size_t at = 0; at < extension.size(); at += kPartBytes) {
    segments.push_back(concat(kExtensionLabel, digest, big_endian(extension.size(), 4), big_endian(at, 4),
                              std::string_view(extension).substr(at, kPartBytes)));
  }
  return segments;
}

}  // namespace gan::media
