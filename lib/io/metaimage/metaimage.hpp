// What the reader and the writer of MetaImage share.
#pragma once

#include <array>
#include <utility>

#include "io/image/format.hpp"
#include "io/raw/header_lines.hpp"

namespace texwarp::io {

using MetaType = std::pair<std::string_view, ElementType>;
/// The first name of each type is the one that is written. MetaImage's `long` has 32 bits.
constexpr std::array<MetaType, 13> meta_types{{{"MET_UCHAR", ElementType::uint8},
                                               {"MET_CHAR", ElementType::int8},
                                               {"MET_USHORT", ElementType::uint16},
                                               {"MET_SHORT", ElementType::int16},
                                               {"MET_UINT", ElementType::uint32},
                                               {"MET_INT", ElementType::int32},
                                               {"MET_ULONG_LONG", ElementType::uint64},
                                               {"MET_LONG_LONG", ElementType::int64},
                                               {"MET_FLOAT", ElementType::float32},
                                               {"MET_DOUBLE", ElementType::float64},
                                               {"MET_ULONG", ElementType::uint32},
                                               {"MET_LONG", ElementType::int32},
                                               {"MET_ASCII_CHAR", ElementType::int8}}};

/// The `Space::metadata` of an image that was read from MetaImage.
struct MetaSpace {
  /// Empty if the file names none.
  std::string distance_unit;
};

/// The `ImageHeader::metadata` of an image that was read from MetaImage.
struct MetaNotes {
  std::vector<HeaderField> keys;
  /// The grid that the keys were written for.
  Geometry geometry;
};

std::unique_ptr<ImageReader> open_metaimage(const fs::path& path, const ReadOptions& options);
/// Throws if the header is damaged.
Paths metaimage_data_files(const fs::path& path);

}  // namespace texwarp::io
