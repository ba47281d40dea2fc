#include "pipelines/generate/contact_sheet.h"

#include <ATen/ops/from_blob.h>

#include <cmath>

#include "base/text.h"
#include "imaging/resize.h"
#include "media/label.h"
#include "pipelines/generate/session.h"

namespace gan::generate {

weights::PictureShape ContactSheet::cell_shape(const CellStyle& style, const weights::PictureShape& picture) {
  const int64_t longer = std::max(picture.width, picture.height), side = style.thumbnail.value_or(longer);
  return {std::max<int64_t>(picture.width * side / longer, 1), std::max<int64_t>(picture.height * side / longer, 1),
          picture.channels};
}

void ContactSheet::paste(int64_t cell, const at::Tensor& picture, const std::vector<std::string>& label) {
  // Rounding leaves a thumbnail's shape a little off, which must not give it bars.
  const bool same_shape = std::abs(picture.size(1) * cell_.height - picture.size(0) * cell_.width) <=
                          std::max(picture.size(0), picture.size(1));
  const imaging::Fit fit = same_shape ? imaging::Fit::kStretch : imaging::Fit::kPad;
  const at::Tensor fitted = imaging::resize_to_fit(picture, {cell_.width, cell_.height}, fit).cpu().contiguous();
  if (!labels_) {
    grid_.paste(cell, fitted);
    return;
  }
  media::Picture labelled = view_of(fitted).copy();
  media::draw_label(labelled, label);
  grid_.paste(cell, at::from_blob(labelled.samples.data(), fitted.sizes(), at::kByte));
}

std::vector<std::string> label_of(const jobs::Output& output) {
  jobs::Provenance settings = output.provenance;
  if (settings.value("truncation", 1.0) == 1) settings.erase("truncation");
  settings.update(output.key);
  std::vector<std::string> phrases;
  for (const auto& [key, word] : {std::pair("line", "line"),
                                  {"seed", "seed"},
                                  {"index", "index"},
                                  {"style_seed", "with"},
                                  {"style_index", "with index"},
                                  {"class", "class"},
                                  {"truncation", "trunc"},
                                  {"variation", "var"},
                                  {"strength", "strength"}}) {
    if (settings.contains(key)) phrases.push_back(concat(word, " ", decimal(settings[key])));
  }
  return phrases;
}

Grid grid_for(int64_t pictures, int64_t run) {
  constexpr int64_t kLongestRun = 16;
  if (run == pictures || run > kLongestRun) run = 1;
  const auto runs =
      static_cast<int64_t>(std::ceil(std::sqrt(static_cast<double>(pictures)) / static_cast<double>(run)));
  return {runs * run, (pictures + runs * run - 1) / (runs * run)};
}

}  // namespace gan::generate
