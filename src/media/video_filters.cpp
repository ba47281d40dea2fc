#include "media/video_filters.h"

#include <algorithm>
#include <map>

#include "base/log.h"
#include "base/text.h"

namespace gan::media {
namespace {

using ffmpeg::Section;

bool names_no_matrix(const Section& video) {
  return video.text("color_space").empty() || video.text("color_space") == "reserved";
}

bool starts_with_interlaced_frames(const std::filesystem::path& path) {
  bool found = false;
  ffmpeg::probe(path, "V:0", "frame=interlaced_frame",
                [&](const Section& frame) { found = found || frame.text("interlaced_frame") == "1"; },
                {"-read_intervals", "%+#2"});
  return found;
}

/// The filter, with its comma, that makes one whole frame of each pair of fields. It is empty for progressive video.
std::string deinterlacing(const std::filesystem::path& path, const Section& video) {
  constexpr int kShortestSide = 8;  // bwdif refuses a few rows.
  if (std::min(video.number("width"), video.number("height")).value_or(0) < kShortestSide) return "";
  const std::string order = video.text("field_order");
  const bool is_stated = !order.empty() && order != "progressive";
  // DV marks only its frames. Broadcasts and discs change between progressive and interlaced frames part-way.
  const bool may_change = ffmpeg::has_broadcast_clock(video) || video.text("codec_name") == "mpeg2video";
  const bool is_marked = order != "progressive" && starts_with_interlaced_frames(path);
  if (is_stated || is_marked) log::info(path.string() + ": this video is interlaced, and is deinterlaced.");
  if (is_marked || may_change) return "bwdif=mode=send_frame:deint=interlaced,";
  return is_stated ? concat("bwdif=mode=send_frame:deint=all:parity=", order.starts_with('t') ? "tff," : "bff,") : "";
}

/// The expression for the light, in cd/m², of the signal ld(0), by BT.2100. It is empty unless the video is HDR.
std::string light_of_signal(const Section& video) {
  if (video.text("color_transfer") == "smpte2084") {
    return "st(0,pow(ld(0),1/78.84375));st(0,10000*pow(max(ld(0)-0.8359375,0)/(18.8515625-18.6875*ld(0)),6.2773946))";
  }
  if (video.text("color_transfer") == "arib-std-b67") {
    return "st(0,1000*pow(if(lt(ld(0),0.5),ld(0)*ld(0)/3,(exp((ld(0)-0.55991073)/0.17883277)+0.28466892)/12),1.2))";
  }
  return "";
}

/// A filter, with its comma, that puts each colour's value through `steps`, which read and write ld(0) from 0 to 1.
std::string curve(const std::string& steps) {
  const std::string expression = concat("'st(0,val/maxval);", steps, ";ld(0)*maxval'");
  return concat("lutrgb=r=", expression, ":g=", expression, ":b=", expression, ",");
}

/// The filters from HDR to BT.709, with a last comma. Light is measured against BT.2408's white of 203 cd/m². It is
/// kept up to 0.6 of that, which covers skin, and above that it bends towards 1. These are tables, because ffmpeg's own
/// tonemap needs zscale, which many builds lack.
std::string tone_mapping(const Section& video) {
  std::string filters = "format=rgb48le,";
  // HLG's gamma of 1.2 is meant for luminance, and a table applies it to each colour. Moving the signals a sixth of the
  // way to their luma takes back the saturation that this would add.
  if (video.text("color_transfer") == "arib-std-b67") {
    filters += "colorchannelmixer=0.8771:0.113:0.0099:0:0.0438:0.9463:0.0099:0:0.0438:0.113:0.8432,";
  }
  filters += curve(light_of_signal(video) + ";st(0,ld(0)/203);st(0,if(lt(ld(0),0.6),ld(0),1-0.16/(ld(0)-0.2)))");
  if (const std::string primaries = video.text("color_primaries"); primaries == "smpte432") {
    filters += "colorchannelmixer=1.2249:-0.2249:0:0:-0.0421:1.0421:0:0:-0.0196:-0.0786:1.0982,";
  } else if (primaries != "bt709") {
    filters += "colorchannelmixer=1.6605:-0.5876:-0.0729:0:-0.1246:1.1329:-0.0083:0:-0.0182:-0.1006:1.1188,";
  }
  return filters + curve("st(0,pow(ld(0),1/2.4))");
}

}  // namespace

ffmpeg::Arguments decoder_options(const Section& video) {
  // ffmpeg 7.1 refuses a reserved matrix before any filter sees the frame, so the tag is changed on the way to the
  // decoder: the container's by an option, and the stream's own by a bitstream filter.
  if (video.text("color_space") != "reserved" || ffmpeg::is_older_than(video, 7, 0)) return {};
  const std::map<std::string, std::string> retaggers = {
      {"av1", "av1_metadata=matrix_coefficients=2"},   {"h264", "h264_metadata=matrix_coefficients=2"},
      {"hevc", "hevc_metadata=matrix_coefficients=2"}, {"mpeg2video", "mpeg2_metadata=matrix_coefficients=2"},
      {"prores", "prores_metadata=colorspace=2"},      {"vp9", "vp9_metadata=color_space=unknown"}};
  ffmpeg::Arguments options = {"-colorspace:V:0", "unknown"};
  if (const auto found = retaggers.find(video.text("codec_name")); found != retaggers.end()) {
    ffmpeg::append(options, {"-bsf:V:0", found->second});
  }
  return options;
}

std::string filters_for(const std::filesystem::path& path, const Section& video) {
  const bool is_hdr = !light_of_signal(video).empty();
  if (is_hdr) log::info(path.string() + ": this video is HDR, and is tone-mapped to SDR.");
  // Where no matrix is named, ffmpeg assumes the one for standard definition at any size. Players go by the size.
  const bool is_hd = video.number("width").value_or(0) >= 1280 || video.number("height").value_or(0) > 576;
  const char* const matrix = !names_no_matrix(video) ? "auto" : is_hdr ? "bt2020" : is_hd ? "bt709" : "bt601";
  // From ffmpeg 8 on, the scaler refuses primaries and curves that it does not know, though it is not asked to use
  // them.
  return concat(deinterlacing(path, video), "setparams=color_primaries=bt709:color_trc=bt709,",
                "scale=w='round(iw*max(sar,1))':h='round(ih/min(sar,1))':flags=bicubic+accurate_rnd+full_chroma_int",
                ":in_color_matrix=", matrix, ",", is_hdr ? tone_mapping(video) : "", "format=rgb24");
}

}  // namespace gan::media
