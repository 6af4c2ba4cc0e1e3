#pragma once

#include <string_view>
#include <texwarp/coefficients.hpp>
#include <texwarp/device.hpp>
#include <texwarp/error.hpp>
#include <texwarp/fields.hpp>
#include <texwarp/interpolant.hpp>
#include <texwarp/plan.hpp>
#include <texwarp/resample.hpp>
#include <texwarp/spline_set.hpp>
#include <texwarp/threads.hpp>

namespace texwarp {

/// The library's version, as "major.minor.patch".
TEXWARP_API std::string_view version();

}  // namespace texwarp
