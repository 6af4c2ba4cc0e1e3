// The Teem library parses and checks the fields that describe the array.
//
// Teem is given single fields, never the file. Its own header reader opens every data file,
// wherever that lies, even if only the header is asked for. It also passes a pattern of file names
// to sprintf, strips non-ASCII text from comments, and does not verify gzip's checksum.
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

/// Teem's description of the encoding, which has its name and the suffix of its data files.
const NrrdEncoding& teem_encoding(Encoding encoding);

/// The keys are values of `nrrdField`. The result has one data file, the header's own.
NrrdFile parse_with_teem(const std::map<int, HeaderField>& fields);

}  // namespace texwarp::io
