#include "io/dicom/frames/value_map.hpp"

#include <algorithm>

namespace texwarp::io::dicom {

double Mapping::operator()(double value) const {
  if (table.empty()) {
    return line.slope * value + line.intercept;
  }
  const auto last = static_cast<double>(table.size() - 1);
  return table[static_cast<std::size_t>(std::fmin(std::fmax(value - first, 0), last))];
}

void ValueMap::make_real(std::span<double> stored, double fill) const {
  const Range marked = padding;
  if (mappings.size() == 1 && mappings[0].table.empty()) {
    const Scaling line = mappings[0].line;
    if (!line.is_identity() || !marked.is_empty()) {
      for (double& value : stored) {
        value = marked.holds(value) ? fill : line.slope * value + line.intercept;
      }
    }
    return;
  }
  for (double& value : stored) {
    const auto mapping = std::ranges::find_if(
        mappings, [=](const Mapping& each) { return each.stored.holds(value); });
    value = marked.holds(value) || mapping == mappings.end() ? fill : (*mapping)(value);
  }
}

bool ValueMap::is_whole() const {
  const auto whole = [](double value) { return value == std::floor(value); };
  return std::ranges::all_of(mappings, [&](const Mapping& mapping) {
    return whole(mapping.line.slope) && whole(mapping.line.intercept) &&
           std::ranges::all_of(mapping.table, whole);
  });
}

Range ValueMap::bounds(const Layout& layout, Range real) const {
  for (const Mapping& mapping : mappings) {
    real.include(mapping(std::max(mapping.stored.low, layout.lowest())));
    real.include(mapping(std::min(mapping.stored.high, layout.highest())));
    for (const double entry : mapping.table) {
      real.include(entry);
    }
  }
  return real;
}

}  // namespace texwarp::io::dicom
