// What the readers and the writers of the three formats of pictures share.
#pragma once

#include "io/image/format.hpp"
#include "io/pictures/picture_metadata.hpp"
#include "io/pictures/pixels.hpp"

namespace texwarp::io {

/// A picture has two axes: a line gains one, and a single slice loses its thin one. The result has
/// the spacing of the axes that are left, and no origin or direction.
Geometry as_picture(const Geometry& grid);

[[noreturn]] void refuse_shape(const ImageHeader& image, const Format& format,
                               const Destination& to);

/// Warns if the image is placed, and `kept` lies elsewhere.
void warn_of_lost_place(const ImageHeader& image, const Geometry& kept, const Format& format,
                        const Destination& to);

/// The image as one picture of at most `longest` pixels a side, with `as_picture`'s grid.
ImageHeader single_picture(const ImageHeader& image, Index longest, const Format& format,
                           const Destination& to);

/// What ITK makes of a picture: plain channels, with a spacing that it writes again.
void reduce_to_itk(ImageHeader& header);
/// Gives the header the metadata and turns its grid upright, or else reduces it to ITK's.
PictureOrientation attach_metadata(PictureMetadata metadata, Reading reading, ImageHeader& header);

template <class Reader>
std::unique_ptr<ImageReader> open_picture(const std::filesystem::path& path,
                                          const ReadOptions& options) {
  return std::make_unique<Reader>(path, options.reading);
}

}  // namespace texwarp::io
