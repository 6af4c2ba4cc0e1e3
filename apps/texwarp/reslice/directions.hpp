// The directions of a patient.
#pragma once

#include "io/base/vectors.hpp"
#include "messages.hpp"

namespace texwarp::cli {

/// Directions count as parallel if the sine of their angle is below this, which is the precision of
/// six typed digits.
constexpr double parallel_sine = 1e-6;

/// In LPS.
constexpr Vector left{1, 0, 0};
constexpr Vector anterior{0, -1, 0};
constexpr Vector superior{0, 0, 1};

}  // namespace texwarp::cli
