#include "io/job/storage.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace texwarp::io {

double nearest_level(ElementType type, double value) {
  return visit_type(type, [&]<class T>(T) {
    return std::clamp(std::nearbyint(value), static_cast<double>(std::numeric_limits<T>::lowest()),
                      static_cast<double>(std::numeric_limits<T>::max()));
  });
}

bool holds_exactly(ElementType type, double value) {
  return !is_integer(type) || nearest_level(type, value) == value;
}

bool has_nan(const PerChannel& fill) {
  return std::ranges::any_of(fill.values, [](double x) { return std::isnan(x); });
}

ElementType type_for_fill(ElementType type, const PerChannel& fill) {
  if (!has_nan(fill) || !is_integer(type)) {
    return type;
  }
  return size_of(type) > 2 ? ElementType::float64 : ElementType::float32;
}

PerChannel stored_fill(PerChannel fill, const ImageHeader& output, const Tell& warn) {
  // In stored levels: far above the rounding of a float32 slope, far below a level.
  constexpr double level_tolerance = 1e-2;
  const Scaling& scaling = output.scaling;
  for (double& value : fill.values) {
    const double real = value;
    value = (real - scaling.intercept) / scaling.slope;
    if (!is_integer(output.type)) {
      continue;
    }
    const double stored = nearest_level(output.type, value);
    if (std::abs(stored - value) <= level_tolerance) {
      value = stored;
      continue;
    }
    if (real != 0 && (scaling.is_identity() || std::isnan(real))) {
      throw std::runtime_error(text("the fill value ", real, " does not fit ", name(output.type),
                                    "; use -u float32, or another -f"));
    }
    warn(text("the fill value ", real, " is stored as ", scaling.slope * stored + scaling.intercept,
              " under the input's scaling; -u float32 keeps it"));
    value = stored;
  }
  return fill;
}

}  // namespace texwarp::io
