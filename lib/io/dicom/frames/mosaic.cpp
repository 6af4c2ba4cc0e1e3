#include <cmath>

#include "io/base/grid.hpp"
#include "io/base/words.hpp"
#include "io/dicom/file/tags.hpp"
#include "io/dicom/frames/frame.hpp"
#include "io/dicom/frames/makers.hpp"

namespace texwarp::io::dicom {

std::vector<Frame> split_mosaic(const Tags& tags, std::vector<Frame> frames) {
  const std::string kind = tags.word(DCM_ImageType);
  if (holds(kind, "VFRAME")) {
    throw FileError(tags.path(), "United Imaging's mosaics are not supported; dcm2niix reads them");
  }
  if (!holds(kind, "MOSAIC")) {
    return frames;
  }
  auto header = read_csa_header(tags);
  const std::vector<double>& count = header["NumberOfImagesInMosaic"];
  const std::vector<double>& normal = header["SliceNormalVector"];
  if (count.size() != 1 || normal.size() != max_rank) {
    throw FileError(tags.path(), "is a mosaic, but Siemens' private header, which gives the order ",
                    "of its slices, is missing or damaged; was it removed by an anonymiser?");
  }
  Frame tile = frames[0];
  tile.acquisition.may_be_stamped_early =
      tile.acquisition.acquisition_number == 1 && tags.word(DCM_MRAcquisitionType) == "2D";
  Geometry& plane = tile.place.plane;
  const Size whole = plane.size;
  const double towards = dot(axis_of(plane, 2), {normal[0], normal[1], normal[2]});
  const auto side = static_cast<Index>(std::ceil(std::sqrt(std::clamp(count[0], 1.0, 1e6))));
  if (frames.size() > 1 || tile.place.anchor != Anchor::patient || !tile.place.has_depth ||
      std::abs(towards) < 0.9 || count[0] < 1 || count[0] > 1e6 || whole[0] < side ||
      whole[1] < side) {
    throw FileError(tags.path(), "is a mosaic of ", count[0], " slices, which does not suit its ",
                    "size, its position or its orientation");
  }
  // The stated position is that of a plane as large as the mosaic and centred on the first slice.
  plane.size = {whole[0] / side, whole[1] / side, 1};
  plane.origin = plane.point_at(0.5 * (as_vector(whole) - as_vector(plane.size)));
  const Vector step = std::copysign(1.0, towards) * step_along(plane, 2);
  frames.clear();
  for (Index i = 0; i < static_cast<Index>(count[0]); ++i) {
    Placement& place = frames.emplace_back(tile).place;
    place.plane.origin = plane.origin + static_cast<double>(i) * step;
    place.corner = {-(i % side) * plane.size[0], -(i / side) * plane.size[1]};
  }
  return frames;
}

}  // namespace texwarp::io::dicom
