// The frames in the pixel data of one file.
#pragma once

#include <functional>

#include "io/dicom/pixels/samples.hpp"

namespace texwarp::io::dicom {

class DicomFile;

using SampleReader = std::function<Samples(Index frame)>;

/// Takes the pixels from a file that is whole, so that they can be read later without its tags.
/// Throws if they cannot be `frames` of that layout, and corrects a layout that is a known slip.
SampleReader take_samples(DicomFile& file, Index frames, Layout& layout);

}  // namespace texwarp::io::dicom
