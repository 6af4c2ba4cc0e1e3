// All that a user's own CUDA kernel needs. It includes no standard header, so NVRTC takes it too.
#pragma once

// PyCUDA wraps its whole source in extern "C".
extern "C++" {
#include <texwarp/device/antialias_sampler.hpp>
#include <texwarp/device/image_sampler.hpp>
#include <texwarp/device/spline_samplers.hpp>
#include <texwarp/device/table_sampler.hpp>
}
