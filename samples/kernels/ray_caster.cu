// Renders the surface of a coarse 24^3 volume as smoothly as its spline is, into surface.pgm.
#include <cmath>
#include <cstdio>
#include <fstream>
#include <texwarp/texwarp.hpp>
#include <vector>

constexpr int n = 24;
constexpr int pixels = 512;

__global__ void cast_rays(texwarp::Cubic3D f, unsigned char* picture) {
  const float u = threadIdx.x * 1.5F * n / pixels - 0.75F * n;
  const float v = blockIdx.x * 1.5F * n / pixels - 0.75F * n;
  const auto ray = [=](float t) {  // along (0.48, 0.6, 0.64), through the middle
    return float3{11.5F + 0.8F * u - 0.36F * v + 0.48F * t, 11.5F + 0.8F * v + 0.6F * t,
                  11.5F - 0.6F * u - 0.48F * v + 0.64F * t};
  };
  float t = -n;
  for (float step = 0.5F; t < n && step > 1e-3F;) {  // halves the step whenever it would enter
    const float3 p = ray(t + step);
    f(p.x, p.y, p.z) > 0 ? step /= 2 : t += step;
  }
  const float3 p = ray(t);
  const auto g = f.gradient(p.x, p.y, p.z);
  const float facing = (0.48F * g.dx + 0.6F * g.dy + 0.64F * g.dz) * rnorm3df(g.dx, g.dy, g.dz);
  picture[blockIdx.x * pixels + threadIdx.x] = t < n ? 40 + 215 * fmaxf(facing, 0) : 0;
}

int main() try {
  std::vector<float> volume;  // positive inside a cube with a hole through each face
  const auto term = [](int i) {
    return std::pow((i - 11.5) / 4.2, 4) - 5 * std::pow((i - 11.5) / 4.2, 2);
  };
  volume.reserve(n * n * n);
  for (int i = 0; i < n * n * n; ++i) {
    volume.push_back(-11.8 - term(i % n) - term(i / n % n) - term(i / n / n));
  }
  const texwarp::Interpolant f({volume, {n, n, n}}, {.boundary = texwarp::Boundary::clamp,
                                                     .device = texwarp::Device::cuda()});
  unsigned char* picture = nullptr;
  cudaMallocManaged(&picture, pixels * pixels);
  cast_rays<<<pixels, pixels>>>(f.sampler<texwarp::Cubic3D>(), picture);
  if (cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess) {
    throw std::runtime_error("the kernel failed");
  }
  (std::ofstream("surface.pgm", std::ios::binary) << "P5 512 512 255\n")
      .write(reinterpret_cast<char*>(picture), pixels * pixels);
  std::puts("wrote surface.pgm");
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
