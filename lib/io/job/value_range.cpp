#include "io/job/value_range.hpp"

#include <algorithm>
#include <cmath>
#include <span>

namespace texwarp::io {

void ValueRange::add(const Buffer& frames, const ImageHeader& header) {
  visit_type(header.type, [&]<class T>(T) {
    const double mark = header.missing_as<T>();
    for (const T stored : std::span(frames.as<T>(), frames.size() / sizeof(T))) {
      const double value =
          header.scaling.slope * static_cast<double>(stored) + header.scaling.intercept;
      if (std::isfinite(value) && static_cast<double>(stored) != mark) {
        low = std::min(low, value);
        high = std::max(high, value);
      } else {
        ++non_finite;
      }
    }
  });
}

ValueRange read_range(ImageReader& reader) {
  ValueRange range;
  for (Index frame = 0; frame < reader.header().frames(); ++frame) {
    range.add(reader.read(1), reader.header());
  }
  return range;
}

void expect_type_holds(ElementType type, const Buffer& frames, const ImageHeader& header) {
  if (type == ElementType::float64 || (type == header.type && header.scaling.is_identity()) ||
      (type == ElementType::float32 && header.type != ElementType::float64)) {
    return;
  }
  ValueRange range;
  range.add(frames, header);
  const bool fits = visit_type(type, [&]<class T>(T) {
    return range.low > range.high ||
           (in_range<T>(std::nearbyint(range.low)) && in_range<T>(std::nearbyint(range.high)));
  });
  if (!fits) {
    throw std::runtime_error(
        text(name(type), " cannot hold the values from ", range.low, " to ", range.high,
             "; choose a wider type with -u, or cut them off with --saturate"));
  }
}

}  // namespace texwarp::io
