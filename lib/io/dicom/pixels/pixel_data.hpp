// The frames in the pixel data of one file.
#pragma once

#include <functional>

#include "io/dicom/pixels/samples.hpp"

namespace texwarp::io::dicom {

class DicomFile;

using SampleReader = std::function<Samples(Index frame)>;

/// Moves the pixel data out of a complete file, so that frames can be read after its tags are
/// freed. Throws if the data cannot be `frames` frames of `layout`. Corrects `layout` if it wrongly
/// says 4:2:2.
SampleReader take_samples(DicomFile& file, Index frames, Layout& layout);

}  // namespace texwarp::io::dicom
