// Writes a header and its array, in one file or two.
#pragma once

#include "io/files/gzip.hpp"
#include "io/image/format.hpp"
#include "io/raw/axis_order.hpp"

namespace texwarp::io {

/// Writes the next elements, which are in the file's order of axes.
using Encoder = std::function<void(Buffer elements, bool are_last, DeflatingWriter& file)>;
void write_as_is(const Buffer& elements, bool are_last, DeflatingWriter& file);

/// Stages a file and writes `start` to it. The whole file is gzipped if its name ends in "gz".
DeflatingWriter start_file(const Destination& to, const fs::path& path, std::string_view start);

/// Returns a writer that appends the array to `file`.
std::unique_ptr<FrameWriter> create_array(const ImageHeader& header, const Destination& to,
                                          DeflatingWriter file, AxisOrder axes, Encoder encode);

/// A text header, which is never compressed, and elements in the host's byte order.
struct RawOutput {
  /// The header, with all that comes before attached data.
  std::string text;
  /// Empty if the data is attached.
  fs::path data_file;
  Encoding encoding = Encoding::raw;
  AxisOrder axes;
};
std::unique_ptr<FrameWriter> create_raw(const ImageHeader& header, const Destination& to,
                                        const RawOutput& output);

}  // namespace texwarp::io
