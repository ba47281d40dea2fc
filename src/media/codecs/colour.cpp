#include "media/codecs/colour.h"

#define CMS_NO_REGISTER_KEYWORD
#include <lcms2.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <new>

#include "base/text.h"
#include "media/codecs/integers.h"
#include "media/codecs/samples.h"

namespace gan::media {
namespace {

using Profile = std::unique_ptr<void, decltype(&cmsCloseProfile)>;

enum Primaries { kBt709 = 1, kDisplayP3 = 12 };
enum Transfer { kGamma22 = 4, kGamma28 = 5, kLinear = 8, kPq = 16, kHlg = 18 };

/// Replaces the samples, whose colours are laid out as Little CMS's `layout` says. False if the profile cannot do it.
bool convert_to_srgb(Picture& picture, const Profile& profile, uint32_t layout) {
  const int alpha = picture.channels - static_cast<int>(T_CHANNELS(layout));
  const uint32_t both = EXTRA_SH(alpha) | BYTES_SH(picture.depth / 8);
  const Profile srgb(cmsCreate_sRGBProfile(), cmsCloseProfile);
  if (!profile || !srgb) return false;
  // The table that Little CMS would make of a Lab transform is several levels off near the edge of sRGB.
  const uint32_t flags = cmsFLAGS_COPY_ALPHA | (T_COLORSPACE(layout) == PT_Lab ? cmsFLAGS_NOOPTIMIZE : 0);
  const std::unique_ptr<void, decltype(&cmsDeleteTransform)> transform(
      cmsCreateTransform(profile.get(), layout | both, srgb.get(), COLORSPACE_SH(PT_RGB) | CHANNELS_SH(3) | both,
                         INTENT_PERCEPTUAL, flags),
      cmsDeleteTransform);
  if (!transform) return false;
  Picture rgb = blank_picture(picture.width, picture.height, 3 + alpha, picture.depth);
  for (int y = 0; y < rgb.height; ++y) cmsDoTransform(transform.get(), picture.row(y), rgb.row(y), rgb.width);
  picture.channels = rgb.channels;
  picture.samples = std::move(rgb.samples);
  picture.metadata.profile.clear();
  return true;
}

void convert_inks_by_formula(Picture& picture, bool inverted) {
  const uint32_t full = full_scale(picture);
  const auto paper = [&](size_t index) { return inverted ? sample(picture, index) : full - sample(picture, index); };
  const size_t channels = picture.channels;
  for (size_t i = 0, out = 0; i < picture.pixel_count(); ++i) {
    const uint32_t light = paper(i * channels + 3);
    for (size_t c = 0; c < 3; ++c) set_sample(picture, out++, (paper(i * channels + c) * light + full / 2) / full);
    if (channels == 5) set_sample(picture, out++, sample(picture, i * channels + 4));
  }
  --picture.channels;
  picture.samples.resize(picture.pixel_count() * picture.pixel_bytes());
}

/// The light of an HDR signal by ITU-R BT.2100, where 1 is the white of paper, at 203 cd/m².
double light_of(double signal, int transfer) {
  constexpr double kPaperWhite = 203;
  if (transfer == kPq) {
    const double root = std::pow(signal, 1 / 78.84375);
    return 10000 / kPaperWhite *
           std::pow(std::max(root - 0.8359375, 0.) / (18.8515625 - 18.6875 * root), 1 / 0.1593017578125);
  }
  const double scene =
      signal <= 0.5 ? signal * signal / 3 : (std::exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12;
  return 1000 / kPaperWhite * std::pow(scene, 1.2);
}

/// Keeps the light of shadows and skin, rolls the highlights off, and encodes the result with sRGB's curve.
void tone_map(Picture& picture, int transfer) {
  constexpr double kKnee = 0.5;
  const uint32_t full = full_scale(picture);
  std::vector<uint16_t> table(full + 1);
  for (uint32_t value = 0; value <= full; ++value) {
    double light = light_of(static_cast<double>(value) / full, transfer);
    if (light > kKnee) light = 1 - (1 - kKnee) * (1 - kKnee) / (light + 1 - 2 * kKnee);
    table[value] = std::lround(full * (light <= 0.0031308 ? 12.92 * light : 1.055 * std::pow(light, 1 / 2.4) - 0.055));
  }
  for (size_t i = 0; i < picture.pixel_count() * picture.channels; i += picture.channels) {
    for (size_t c = i; c < i + (picture.is_gray() ? 1 : 3); ++c) set_sample(picture, c, table[sample(picture, c)]);
  }
}

/// A `gamma` of zero stands for sRGB's curve.
std::string make_profile(const CodedColours& colours, double gamma, bool is_gray) {
  constexpr double kSrgbCurve[] = {2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045};
  const std::unique_ptr<cmsToneCurve, decltype(&cmsFreeToneCurve)> curve(
      gamma == 0 ? cmsBuildParametricToneCurve(nullptr, 4, kSrgbCurve) : cmsBuildGamma(nullptr, gamma),
      cmsFreeToneCurve);
  const auto& xy = colours.chromaticities;
  const cmsCIExyYTRIPLE primaries{{xy[0], xy[1], 1}, {xy[2], xy[3], 1}, {xy[4], xy[5], 1}};
  const cmsCIExyY white{xy[6], xy[7], 1};
  cmsToneCurve* const curves[] = {curve.get(), curve.get(), curve.get()};
  const Profile profile(
      is_gray ? cmsCreateGrayProfile(cmsD50_xyY(), curve.get()) : cmsCreateRGBProfile(&white, &primaries, curves),
      cmsCloseProfile);
  const std::unique_ptr<cmsMLU, decltype(&cmsMLUfree)> name(cmsMLUalloc(nullptr, 1), cmsMLUfree);
  if (!profile || !name) return "";
  const std::string text =
      colours.primaries == kDisplayP3 && gamma == 0
          ? "Display P3"
          : concat("H.273 primaries ", colours.primaries, gamma == 0 ? "" : concat(", gamma ", gamma));
  cmsMLUsetASCII(name.get(), "en", "US", text.c_str());
  cmsWriteTag(profile.get(), cmsSigProfileDescriptionTag, name.get());
  uint32_t size = 0;
  if (cmsSaveProfileToMem(profile.get(), nullptr, &size) == 0) return "";
  std::string bytes(size, '\0');
  cmsSaveProfileToMem(profile.get(), bytes.data(), &size);
  // The header has the time at which it was made, which would give every run another file.
  return bytes.replace(24, 12, big_endian(2000, 2) + big_endian(1, 2) + big_endian(1, 2) + std::string(6, '\0'));
}

}  // namespace

void cmyk_to_rgb(Decoded& decoded, bool inverted) {
  Picture& picture = decoded.picture;
  const std::string& bytes = picture.metadata.profile;
  if (bytes.size() >= 20 && bytes.substr(16, 4) == "CMYK") {
    const Profile profile(cmsOpenProfileFromMem(bytes.data(), bytes.size()), cmsCloseProfile);
    if (convert_to_srgb(picture, profile, COLORSPACE_SH(PT_CMYK) | CHANNELS_SH(4) | FLAVOR_SH(inverted ? 1 : 0)))
      return;
    decoded.warnings.emplace_back("this picture's CMYK profile is damaged, so its colours are only roughly right.");
  }
  convert_inks_by_formula(picture, inverted);
}

void lab_to_rgb(Picture& picture, bool is_signed) {
  // Little CMS takes the encoding of ICC version 4, whose 16 bits are 257 times its 8 bits, and not 256 times.
  const uint32_t full = full_scale(picture);
  for (size_t i = 0; i < picture.pixel_count() * picture.channels; i += picture.channels) {
    for (size_t c = is_signed ? i + 1 : i; c < i + 3; ++c) {
      const uint32_t value = sample(picture, c) ^ (is_signed ? full / 2 + 1 : 0);
      set_sample(picture, c, std::min(full, value + value / 256));
    }
  }
  const Profile lab(cmsCreateLab4Profile(nullptr), cmsCloseProfile);
  if (!convert_to_srgb(picture, lab, COLORSPACE_SH(PT_Lab) | CHANNELS_SH(3))) throw std::bad_alloc();
}

void describe_colours(Decoded& decoded, const CodedColours& colours) {
  Picture& picture = decoded.picture;
  if (colours.transfer == kPq || colours.transfer == kHlg) {
    tone_map(picture, colours.transfer);
    decoded.warnings.emplace_back("this picture is HDR. It is tone-mapped, so its highlights are less bright.");
  }
  // Viewers show the curves of television as sRGB's.
  const double gamma = colours.transfer == kGamma22   ? 2.2
                       : colours.transfer == kGamma28 ? 2.8
                       : colours.transfer == kLinear  ? 1
                                                      : 0;
  CodedColours known = colours;
  if (colours.chromaticities[7] == 0) known = {kBt709, colours.transfer, {.64, .33, .3, .6, .15, .06, .3127, .329}};
  if (gamma != 0 || (known.primaries != kBt709 && !picture.is_gray())) {
    picture.metadata.profile = make_profile(known, gamma, picture.is_gray());
  }
}

}  // namespace gan::media
