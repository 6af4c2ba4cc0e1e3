// Converts the input file's frames to the form in which ANTs would hold them in memory.
#pragma once

#include "ants/arguments.hpp"
#include "io/image/image_file.hpp"

namespace texwarp::cli::ants {

/// With -d 2 and -e 3, the file's third axis is time, so each slice is a frame.
bool slices_are_frames(const Arguments& arguments);

/// A reader of the frames that -e and --time-index select, with the rank of -d, as real values with
/// no metadata. With -e 1, vector components are converted to the axes of `reference`. Throws if
/// the flags do not suit the file.
std::unique_ptr<ImageReader> frames_of(std::unique_ptr<ImageReader> file,
                                       const Arguments& arguments, const Geometry& reference);

}  // namespace texwarp::cli::ants
