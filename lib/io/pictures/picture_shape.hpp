// What the readers and the writers of the three formats of pictures share.
#pragma once

#include "io/image/format.hpp"
#include "io/pictures/picture_metadata.hpp"
#include "io/pictures/pixels.hpp"

namespace texwarp::io {

/// Reduces a grid to two axes if possible, by dropping its last axis of length 1. A line gains an
/// axis, and a volume keeps all three. The result has a spacing, but no origin or direction.
Geometry as_picture(const Geometry& grid);

[[noreturn]] void refuse_shape(const ImageHeader& image, const Format& format,
                               const Destination& to);

/// Warns if the image is placed in space, and `kept`, the grid that the file stores, differs.
void warn_of_lost_place(const ImageHeader& image, const Geometry& kept, const Format& format,
                        const Destination& to);

/// Returns the header with `as_picture`'s grid. Throws unless the image is a single 2-D picture of
/// at most `longest` pixels a side.
ImageHeader single_picture(const ImageHeader& image, Index longest, const Format& format,
                           const Destination& to);

/// Changes the header to what ITK would read: plain channels, a physical spacing, no metadata.
void reduce_to_itk(ImageHeader& header);
/// Attaches the metadata, turns the grid upright, and returns the orientation to apply to the
/// pixels. For `Reading::itk` it calls `reduce_to_itk` instead.
PictureOrientation attach_metadata(PictureMetadata metadata, Reading reading, ImageHeader& header);

template <class Reader>
std::unique_ptr<ImageReader> open_picture(const std::filesystem::path& path,
                                          const ReadOptions& options) {
  return std::make_unique<Reader>(path, options.reading);
}

}  // namespace texwarp::io
