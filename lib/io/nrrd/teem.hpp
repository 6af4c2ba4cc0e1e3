// Teem reads and checks the fields that describe the array.
//
// It is given them one by one, and never the file. Its own loop over a header opens each data file,
// wherever that lies and even if only the header is asked for. It hands a pattern of file names to
// sprintf, strips comments of all but ASCII, and does not test gzip's checksum.
#pragma once

#include <teem/nrrd.h>

#include <map>

#include "io/nrrd/nrrd_fields.hpp"

namespace texwarp::io {

using NrrdType = std::pair<int, ElementType>;
constexpr std::array<NrrdType, 10> nrrd_types{{{nrrdTypeUChar, ElementType::uint8},
                                               {nrrdTypeChar, ElementType::int8},
                                               {nrrdTypeUShort, ElementType::uint16},
                                               {nrrdTypeShort, ElementType::int16},
                                               {nrrdTypeUInt, ElementType::uint32},
                                               {nrrdTypeInt, ElementType::int32},
                                               {nrrdTypeULLong, ElementType::uint64},
                                               {nrrdTypeLLong, ElementType::int64},
                                               {nrrdTypeFloat, ElementType::float32},
                                               {nrrdTypeDouble, ElementType::float64}}};

/// Teem's, which also names it and its data files.
const NrrdEncoding& teem_encoding(Encoding encoding);

/// The keys are values of `nrrdField`. The result has one data file, the header's own.
NrrdFile parse_with_teem(const std::map<int, HeaderField>& fields);

}  // namespace texwarp::io
