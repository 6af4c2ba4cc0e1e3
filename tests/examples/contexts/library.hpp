// What the manual's examples of the library and of CUDA kernels take for granted.
#pragma once

#include <array>
#include <texwarp/texwarp.hpp>
#include <vector>

namespace tw = texwarp;

extern short* voxels;
extern texwarp::ImageView image, volume, output;
extern texwarp::Transform transform;
extern texwarp::Options options;
extern std::vector<std::array<float, 3>> points;
extern std::vector<float> values;
extern texwarp::Stream stream;
extern texwarp::Index count;

// In device memory.
extern float* out;
extern double *device_t, *device_slopes;
