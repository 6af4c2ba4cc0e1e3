/* Samples a volume at points in millimetres, through the C interface. */
#include <math.h>
#include <stdio.h>
#include <texwarp/texwarp.h>

enum { side = 32, point_count = 3 };

static const double spacing[3] = {0.5, 0.75, 2};
static const double origin[3] = {-8, 4, 10};

/* It is symmetric about the first and the last sample of each axis, as a mirrored image is. */
static double waves(const double* point) {
  double product = 1;
  for (int axis = 0; axis < 3; ++axis) {
    product *= cos(2 * acos(-1) * (point[axis] - origin[axis]) / spacing[axis] / (side - 1));
  }
  return product;
}

int main(void) {
  static float voxels[side * side * side];
  for (int i = 0; i < side * side * side; ++i) {
    const double point[3] = {origin[0] + spacing[0] * (i % side),
                             origin[1] + spacing[1] * (i / side % side),
                             origin[2] + spacing[2] * (i / side / side)};
    voxels[i] = (float)waves(point);
  }
  const texwarp_image image = {.struct_size = sizeof image,
                               .data = voxels,
                               .type = TEXWARP_FLOAT32,
                               .rank = 3,
                               .size = {side, side, side},
                               .spacing = {spacing[0], spacing[1], spacing[2]},
                               .origin = {origin[0], origin[1], origin[2]}};

  /* The last one lies outside the volume. */
  const double places[point_count][3] = {{-0.3, 15.1, 41.7}, {5.2, 6.6, 13.9}, {-9.4, 29.0, 4.5}};
  const texwarp_points points = {sizeof points, places, TEXWARP_FLOAT64, 3, point_count};
  float found[point_count];
  const texwarp_image values = {sizeof values, found, TEXWARP_FLOAT32, 1, {point_count}};

  const char* kernels[] = {"lanczos3", "bspline2"};
  for (int k = 0; k < 2; ++k) {
    const texwarp_options options = {
        .struct_size = sizeof options, .kernel = {kernels[k]}, .boundary = {"mirror"}};
    texwarp_interpolant* volume = NULL;
    texwarp_status status = texwarp_interpolant_create(&volume, &image, &options);
    if (status == TEXWARP_OK) {
      status = texwarp_interpolant_sample(volume, &points, &values, NULL, NULL);
    }
    texwarp_interpolant_destroy(volume);
    if (status != TEXWARP_OK) {
      fprintf(stderr, "%s\n", texwarp_last_error());
      return 1;
    }
    for (int i = 0; i < point_count; ++i) {
      printf("%s: %.4f, where the true value is %.4f\n", kernels[k], found[i], waves(places[i]));
      if (!(fabs(found[i] - waves(places[i])) < 0.01)) {
        return 1;
      }
    }
  }
  return 0;
}
