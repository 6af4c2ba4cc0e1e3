// The header for sampling in your own CUDA kernels. It includes no standard header, so that NVRTC
// can compile it.
#pragma once

// PyCUDA wraps its whole source in extern "C".
extern "C++" {
#include <texwarp/device/antialias_sampler.hpp>
#include <texwarp/device/image_sampler.hpp>
#include <texwarp/device/spline_samplers.hpp>
#include <texwarp/device/table_sampler.hpp>
}
