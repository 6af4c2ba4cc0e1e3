// The flags that say how an image is interpolated.
#pragma once

#include "io/job/source.hpp"
#include "io/request/flags.hpp"

namespace texwarp::io {

FlagGroup sampling_flags(SamplingWishes& arguments);

}  // namespace texwarp::io
