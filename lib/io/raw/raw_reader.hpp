// Reads the array that a header describes.
#pragma once

#include <bit>

#include "io/files/gzip.hpp"
#include "io/image/image_file.hpp"
#include "io/raw/axis_order.hpp"
#include "io/raw/data_files.hpp"

namespace texwarp::io {

struct RawData {
  /// Each holds an equal share of the array. In compressed data, a `skip` counts decoded bytes.
  std::vector<DataFile> files;
  /// In each file, `offset` bytes and then `lines` lines are skipped before decoding starts.
  std::uint64_t offset = 0;
  std::uint64_t lines = 0;
  Encoding encoding = Encoding::raw;
  std::endian byte_order = std::endian::native;
  AxisOrder axes;
};

/// Describes the array at `offset` in the inflated content of `file`. Throws if the file is too
/// short to hold it.
RawData array_in(const InflatingReader& file, const ImageHeader& header, double offset,
                 std::endian byte_order);

/// No data file is opened before the first `read`, so a header alone serves as a reference.
std::unique_ptr<ImageReader> open_raw(const fs::path& path, ImageHeader header, RawData data,
                                      DataFiles allowed);

}  // namespace texwarp::io
