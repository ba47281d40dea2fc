#include "pipelines/metrics/chart.h"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <numeric>

#include "base/text.h"

namespace gan::metrics {
namespace {

constexpr double kWidth = 720, kPanelHeight = 240;
constexpr double kLeft = 70, kRight = 24, kTop = 44, kBottom = 44;  ///< a panel's margins

/// A name as the text of an element. Bytes that are not UTF-8 would make the whole drawing invalid.
std::string escaped(const std::string& name) {
  using Json = jobs::Output::Json;
  std::string text;
  for (const char letter :
       printable(Json::parse(Json(name).dump(-1, ' ', false, Json::error_handler_t::replace)).get<std::string>())) {
    text += letter == '&' ? "&amp;" : letter == '<' ? "&lt;" : letter == '>' ? "&gt;" : std::string(1, letter);
  }
  return text;
}

/// Maps values to pixels, over a range that is widened to round numbers.
class Axis {
 public:
  Axis(const std::vector<double>& values, double least_step, double from, double to) : from_(from), to_(to) {
    const auto [least, most] = std::ranges::minmax(values);
    const double rough = std::max(most > least ? (most - least) / 5 : std::max(std::abs(most), 1e-3) / 10, least_step);
    const double power = std::pow(10, std::floor(std::log10(rough)));
    step_ = power * (rough <= power ? 1 : rough <= 2 * power ? 2 : rough <= 5 * power ? 5 : 10);
    first_ = std::floor(least / step_);
    steps_ = std::max(static_cast<int>(std::ceil(most / step_) - first_), 1);
  }

  double place_of(double value) const { return std::lerp(from_, to_, (value / step_ - first_) / steps_); }

  std::vector<double> ticks() const {
    std::vector<double> values;
    for (int i = 0; i <= steps_; ++i) values.push_back((first_ + i) * step_);
    return values;
  }

 private:
  double from_, to_, step_, first_;
  int steps_;
};

std::string label(double x, double y, std::string_view anchor, const std::string& text, std::string_view more = "") {
  return concat("<text x='", fixed(x, 1), "' y='", fixed(y, 1), "' text-anchor='", anchor, "'", more, ">", text,
                "</text>\n");
}

std::string draw_panel(const Comparison& comparison, const Curve& curve, double top) {
  std::vector<double> positions = comparison.kimg;
  if (positions.empty()) {
    positions.resize(curve.values.size());
    std::iota(positions.begin(), positions.end(), 1);
  }
  const double bottom = top + kPanelHeight - kBottom;
  const Axis across(positions, 1, kLeft, kWidth - kRight), up(curve.values, 0, bottom, top + kTop);
  const auto name_of = [&](size_t i) { return escaped(std::filesystem::path(comparison.networks[i]).filename()); };
  const auto value_of = [&](size_t i) { return concat(std::setprecision(4), curve.values[i]); };

  std::string svg = label(kLeft, top + 26, "start", curve.key, " font-size='15' font-weight='bold'");
  svg += label(kWidth - kRight, top + 26, "end", concat("best: ", value_of(curve.best), ", ", name_of(curve.best)),
               " fill='#c2410c'");
  for (const double tick : up.ticks()) {
    svg +=
        concat("<path d='M", kLeft, " ", fixed(up.place_of(tick), 1), "H", kWidth - kRight, "' stroke='#e2e2e2'/>\n");
    svg += label(kLeft - 8, up.place_of(tick) + 4, "end", concat(tick));
  }
  for (const double tick : across.ticks()) svg += label(across.place_of(tick), bottom + 18, "middle", fixed(tick, 0));
  svg += label((kLeft + kWidth - kRight) / 2, bottom + 36, "middle", comparison.kimg.empty() ? "network" : "kimg",
               " fill='#777'");

  std::string line, dots;
  for (size_t i = 0; i < positions.size(); ++i) {
    const std::string x = fixed(across.place_of(positions[i]), 1), y = fixed(up.place_of(curve.values[i]), 1);
    line += concat(x, ",", y, " ");
    dots +=
        concat("<circle cx='", x, "' cy='", y, i == curve.best ? "' r='6' fill='#c2410c'>" : "' r='3' fill='#1d4ed8'>",
               "<title>", name_of(i), ": ", value_of(i), "</title></circle>\n");
  }
  return concat(svg, "<polyline points='", line, "' fill='none' stroke='#1d4ed8' stroke-width='2'/>\n", dots);
}

}  // namespace

std::string draw_chart(const Comparison& comparison) {
  const double height = kPanelHeight * static_cast<double>(comparison.curves.size());
  std::string svg = concat(
      "<svg xmlns='http://www.w3.org/2000/svg' width='", kWidth, "' height='", height,
      "' font-family='sans-serif' font-size='12' fill='#222'>\n<rect width='100%' height='100%' fill='white'/>\n");
  for (double top = 0; const Curve& curve : comparison.curves) {
    svg += draw_panel(comparison, curve, top);
    top += kPanelHeight;
  }
  return svg + "</svg>\n";
}

}  // namespace gan::metrics
