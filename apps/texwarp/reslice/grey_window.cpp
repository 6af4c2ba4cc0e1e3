#include "reslice/grey_window.hpp"

#include <algorithm>
#include <cmath>

#include "messages.hpp"

namespace texwarp::cli {

std::uint8_t GreyWindow::grey(double value) const {
  const double share = (value - level) / width + 0.5;
  return share > 0 ? static_cast<std::uint8_t>(std::lround(255 * std::min(share, 1.0))) : 0;
}

GreyWindow window_preset(std::string_view name) {
  using Preset = std::pair<std::string_view, GreyWindow>;
  // In Hounsfield units.
  constexpr std::array presets{Preset{"bone", {1800, 400}}, Preset{"lung", {1500, -600}},
                               Preset{"brain", {80, 40}}, Preset{"soft-tissue", {400, 50}}};
  const auto* found = std::ranges::find(presets, name, &Preset::first);
  if (found == presets.end()) {
    throw UsageError(text("'", name, "' is not bone, lung, brain or soft-tissue"));
  }
  return found->second;
}

GreyWindow window_around(std::span<const double> values) {
  double least = INFINITY;
  double greatest = -INFINITY;
  for (const double value : values) {
    if (std::isfinite(value)) {
      least = std::min(least, value);
      greatest = std::max(greatest, value);
    }
  }
  return {greatest - least, (least + greatest) / 2};
}

}  // namespace texwarp::cli
