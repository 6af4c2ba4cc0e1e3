#include "io/image/image_header.hpp"

#include <nifti1.h>

#include <map>

#include "io/base/errors.hpp"
#include "io/base/grid.hpp"

namespace texwarp::io {

std::string TimeAxis::unit_name() const {
  static const std::map<int, std::string> names{
      {NIFTI_UNITS_SEC, "s"}, {NIFTI_UNITS_MSEC, "ms"}, {NIFTI_UNITS_USEC, "us"},
      {NIFTI_UNITS_HZ, "Hz"}, {NIFTI_UNITS_PPM, "ppm"}, {NIFTI_UNITS_RADS, "rad/s"}};
  return names.contains(nifti_unit) ? names.at(nifti_unit) : "";
}

double TimeAxis::seconds_per_unit() const {
  if (nifti_unit == NIFTI_UNITS_MSEC) {
    return 1e-3;
  }
  return nifti_unit == NIFTI_UNITS_USEC ? 1e-6 : 1;
}

Space ImageHeader::regular_space() const {
  Space regular = space;
  regular.geometry = regular_grid.value_or(geometry());
  return regular;
}

ImageHeader ImageHeader::placed_in(const Space& other) const {
  ImageHeader header = *this;
  header.space = other;
  header.slice_positions.clear();
  header.tilt_degrees = 0;
  header.regular_grid.reset();
  return header;
}

Transform ImageHeader::placement() const {
  if (slice_positions.empty()) {
    return {};
  }
  const Affine to_point = index_to_point(geometry());
  return {to_point.inverse(), SlicePositions{slice_positions}, to_point};
}

bool ImageHeader::vectors_are_ras() const {
  return nifti.intent_code == NIFTI_INTENT_DISPVECT && channels == max_rank;
}

double ImageHeader::frame_bytes() const {
  double product = static_cast<double>(size_of(type)) * static_cast<double>(channels);
  for (int axis = 0; axis < rank(); ++axis) {
    product *= static_cast<double>(geometry().size[axis]);
  }
  return product;
}

std::size_t ImageHeader::bytes(Index frame_count) const {
  return static_cast<std::size_t>(frame_bytes()) * static_cast<std::size_t>(frame_count);
}

std::string ImageHeader::summary() const {
  return text(to_text(geometry().size), frames() > 1 ? text("x", frames()) : "", " ", name(type),
              channels > 1 ? text(" with ", channels, " channels") : "");
}

ImageView ImageHeader::view(const Buffer& frames) const {
  const auto count = static_cast<Index>(frames.size() / bytes(1));
  return ImageView(frames.as<void>(), type, geometry().size, channels)
      .with_geometry(geometry())
      .batch(count);
}

}  // namespace texwarp::io
