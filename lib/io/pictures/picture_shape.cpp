#include "io/pictures/picture_shape.hpp"

#include <libexif/exif-tag.h>

#include <algorithm>

#include "io/base/grid.hpp"

namespace texwarp::io {

Geometry as_picture(const Geometry& grid) {
  int thin = 2;
  while (thin >= 0 && grid.size[thin] > 1) {
    --thin;
  }
  Geometry picture;
  std::array<Index, max_rank> lengths{1, 1, 1};
  int rank = 0;
  for (int axis = 0; axis < max_rank; ++axis) {
    if (axis != thin) {
      lengths[rank] = grid.size[axis];
      picture.spacing[rank++] = grid.spacing[axis];
    }
  }
  picture.size = Size::of_rank(rank, lengths);
  return picture;
}

void refuse_shape(const ImageHeader& image, const Format& format, const Destination& to) {
  throw FileError(to.path, format.name, " cannot hold an image of ", image.summary(),
                  "; write .nii.gz, .nrrd or .mha");
}

void warn_of_lost_place(const ImageHeader& image, const Geometry& kept, const Format& format,
                        const Destination& to) {
  if (image.space.placed && corner_distance(image.geometry(), kept) > 0) {
    to.warnings.push_back(text(format.name, " does not keep the origin or the direction of this ",
                               "image; .nii.gz, .nrrd and .mha do"));
  }
}

ImageHeader single_picture(const ImageHeader& image, Index longest, const Format& format,
                           const Destination& to) {
  ImageHeader picture = image;
  picture.space.geometry = as_picture(image.geometry());
  const Size& size = picture.geometry().size;
  if (image.frames() > 1 || size.rank() > 2 || std::max(size[0], size[1]) > longest) {
    refuse_shape(image, format, to);
  }
  warn_of_lost_place(image, picture.geometry(), format, to);
  return picture;
}

void reduce_to_itk(ImageHeader& header) {
  header.space.scale = Scale::physical;
  header.alpha = Alpha::none;
  header.greys.reset();
  header.metadata.reset();
  if (header.channels == 2 && header.content == Content::colour) {
    header.content = Content::components;
  }
}

PictureOrientation attach_metadata(PictureMetadata metadata, Reading reading, ImageHeader& header) {
  if (reading == Reading::itk) {
    reduce_to_itk(header);
    return {};
  }
  const PictureOrientation turn(number_in(metadata.exif.image, EXIF_TAG_ORIENTATION).value_or(1));
  header.space.geometry = turn.upright(header.geometry());
  header.metadata = std::move(metadata);
  return turn;
}

}  // namespace texwarp::io
