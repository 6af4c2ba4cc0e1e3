// Turns a Kernel into the numbers that samplers and prefilters run on.
#pragma once

#include <texwarp/kernel.hpp>
#include <texwarp/math/weights.hpp>

#include "core/math/recursive_filter.hpp"

namespace texwarp::detail {

/// The weights of `kernel` as a polynomial per tap, centred in `width` taps. T is float or double.
template <class T>
AxisKernel<T> polynomials_of(const Kernel& kernel, int width);

/// No poles for a kernel that needs no prefilter. `type` is float32 or float64.
Poles poles_of(const Kernel& kernel, ElementType type);

}  // namespace texwarp::detail
