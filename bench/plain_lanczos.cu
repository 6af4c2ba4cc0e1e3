// The baseline for Lanczos-3 at points: a thread a point, and 216 loads from global memory.
// Positions are kept off the edges, so that it pays for no boundary.
extern "C" __global__ void lanczos3(const float* __restrict__ volume, int n,
                                    const float* __restrict__ points, float* values) {
  const int point = blockIdx.x * blockDim.x + threadIdx.x;
  int first[3];
  float weight[3][6];
  float total = 1;
#pragma unroll
  for (int a = 0; a < 3; ++a) {
    const float x = fminf(fmaxf(points[3 * point + a], 2.0F), n - 4.0F);
    first[a] = static_cast<int>(x) - 2;
    float sum = 0;
#pragma unroll
    for (int k = 0; k < 6; ++k) {
      const float angle = 3.14159265F * (x - (first[a] + k));
      weight[a][k] =
          angle == 0 ? 1 : __fdividef(3 * __sinf(angle) * __sinf(angle / 3), angle * angle);
      sum += weight[a][k];
    }
    total *= sum;
  }
  float value = 0;
#pragma unroll
  for (int tap = 0; tap < 216; ++tap) {
    const int i = tap % 6;
    const int j = tap / 6 % 6;
    const int k = tap / 36;
    value += weight[2][k] * weight[1][j] * weight[0][i] *
             volume[((first[2] + k) * n + first[1] + j) * n + first[0] + i];
  }
  values[point] = value / total;
}
