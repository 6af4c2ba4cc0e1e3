/** \file
 * The C interface, for C99 and for any language that can call C.
 *
 * Each struct begins with its own size, which the caller sets. In every other member, zero is the
 * default, so start from a struct of zeros. Axes are listed with x, the fastest, first.
 */
#ifndef TEXWARP_TEXWARP_H
#define TEXWARP_TEXWARP_H

#include <stddef.h>
#include <stdint.h>
#include <texwarp/detail/export.hpp>

#ifdef __cplusplus
extern "C" {
#endif

/** What a call returns. For any value but `TEXWARP_OK`, `texwarp_last_error` has the reason. */
typedef enum texwarp_status {
  TEXWARP_OK = 0,
  TEXWARP_INVALID_ARGUMENT = 1,
  TEXWARP_UNSUPPORTED = 2, /**< The arguments are valid alone, but are not offered together. */
  TEXWARP_NO_DEVICE = 3,   /**< The device that was asked for is absent or unusable. */
  TEXWARP_OUT_OF_MEMORY = 4,
  TEXWARP_DEVICE_FAILURE = 5, /**< The CUDA runtime reported a fault. */
  TEXWARP_CANCELLED = 6,      /**< The progress function returned 0. */
  TEXWARP_OTHER_FAILURE = 7
} texwarp_status;

/** The type of an array's elements. None is 0, so one that is left out is an error. */
typedef enum texwarp_type {
  TEXWARP_UINT8 = 1,
  TEXWARP_INT8 = 2,
  TEXWARP_UINT16 = 3,
  TEXWARP_INT16 = 4,
  TEXWARP_UINT32 = 5,
  TEXWARP_INT32 = 6,
  TEXWARP_UINT64 = 7,
  TEXWARP_INT64 = 8,
  TEXWARP_FLOAT16 = 9,
  TEXWARP_FLOAT32 = 10,
  TEXWARP_FLOAT64 = 11
} texwarp_type;

/** Borrows an array in host or device memory, and says where its samples lie:
 * point = origin + direction * (spacing * index).
 */
typedef struct texwarp_image {
  size_t struct_size;
  void* data;
  int32_t type; /**< A `texwarp_type`. */
  int32_t rank; /**< The number of axes, 1 to 3. */
  int64_t size[3];
  int64_t channels; /**< 0 means 1. */
  int64_t items;    /**< The images in a batch. 0 means 1. */
  /** In elements. Give all, or none for a dense array with interleaved channels. */
  int64_t strides[3];
  /** 0 means 1. Another value needs `strides`. */
  int64_t channel_stride;
  /** 0 means that the items follow one another. A batch with `strides` needs it. */
  int64_t item_stride;
  double spacing[3]; /**< All 0 means 1 on each axis. */
  double origin[3];
  /** Row by row; each column is where one axis points. All 0 means the identity. */
  double direction[3][3];
} texwarp_image;

/** Borrows a list of points in the space of an image: x0 y0 z0 x1 y1 z1 ... */
typedef struct texwarp_points {
  size_t struct_size;
  const void* data;
  int32_t type; /**< `TEXWARP_FLOAT32` or `TEXWARP_FLOAT64`. */
  int32_t rank; /**< The coordinates of each point. */
  int64_t count;
} texwarp_points;

/** How to sample. The names and the defaults are those of `texwarp::Options`. Calls copy what
 * they need, and take a null pointer for all defaults.
 */
typedef struct texwarp_options {
  size_t struct_size;
  /** Such as "cubic" or "lanczos3". An axis without one takes that of the axis before it. */
  const char* kernel[3];
  /** Such as "mirror" or "clamp", likewise. */
  const char* boundary[3];
  const char* outside;
  const char* precision;
  const char* device; /**< "auto", "cpu", "cuda" or "cuda:N". */
  const double* fill; /**< One value for all channels, or one for each. */
  int64_t fill_count;
  int32_t antialias;
  int32_t clip;
  int32_t argmax;
  int32_t no_prefilter; /**< The image holds B-spline coefficients already. */
  int64_t threads;
  size_t memory_budget;
  void* stream; /**< A `cudaStream_t`. */
  /** Gets the share of the job that is done, on the calling thread. It returns 0 to cancel,
   * which comes too late once the share is 1.
   */
  int (*progress)(double done, void* context);
  void* progress_context;
} texwarp_options;

/** A chain of steps from points of the output to points of the input. Null is the identity. */
typedef struct texwarp_transform texwarp_transform;
/** An image that is prefiltered once and sampled many times; see `texwarp::Interpolant`. */
typedef struct texwarp_interpolant texwarp_interpolant;
/** A resampling that is prepared once and run many times; see `texwarp::Plan`. */
typedef struct texwarp_plan texwarp_plan;

/** "major.minor.patch" */
TEXWARP_API const char* texwarp_version(void);
/** Why this thread's latest failed call failed. The text lasts until the next one fails. */
TEXWARP_API const char* texwarp_last_error(void);
/** What this thread's latest job ran, for people. The text lasts until this is called again. */
TEXWARP_API const char* texwarp_path(void);

/** Makes the identity. Each step that is appended acts on a point after those before it. */
TEXWARP_API texwarp_status texwarp_transform_create(texwarp_transform** transform);
/** Like the other two calls that destroy, it takes null. */
TEXWARP_API void texwarp_transform_destroy(texwarp_transform* transform);
/** Copies `count` matrices of (rank + 1) x (rank + 1), row by row: one, or one for each item. */
TEXWARP_API texwarp_status texwarp_transform_append_affine(texwarp_transform* transform,
                                                           int32_t rank, int64_t count,
                                                           const double* matrices);
/** The same for homographies. */
TEXWARP_API texwarp_status texwarp_transform_append_projective(texwarp_transform* transform,
                                                               int32_t rank, int64_t count,
                                                               const double* matrices);
/** p -> p + field(p). The array has a channel for each axis, and must outlive the transform. */
TEXWARP_API texwarp_status texwarp_transform_append_displacements(texwarp_transform* transform,
                                                                  const texwarp_image* field);
/** p -> p + the cubic B-spline with these control points, which are borrowed likewise. */
TEXWARP_API texwarp_status texwarp_transform_append_bspline(texwarp_transform* transform,
                                                            const texwarp_image* control_points);
/** p -> map(p). The array is borrowed likewise. */
TEXWARP_API texwarp_status texwarp_transform_append_coordinates(texwarp_transform* transform,
                                                                const texwarp_image* map);
/** Pushes points through the transform. `moved` has the size {points.rank, points.count}. */
TEXWARP_API texwarp_status texwarp_transform_points(const texwarp_transform* transform,
                                                    const texwarp_points* points,
                                                    const texwarp_image* moved,
                                                    const texwarp_options* options);

/** Gives each element of `output` the image's value at `transform` of its point. */
TEXWARP_API texwarp_status texwarp_resample(const texwarp_image* image,
                                            const texwarp_transform* transform,
                                            const texwarp_image* output,
                                            const texwarp_options* options);

/** Copies the image, which may then go. If it fails, `*interpolant` is null. */
TEXWARP_API texwarp_status texwarp_interpolant_create(texwarp_interpolant** interpolant,
                                                      const texwarp_image* image,
                                                      const texwarp_options* options);
TEXWARP_API void texwarp_interpolant_destroy(texwarp_interpolant* interpolant);
/** `values` has the size {points.count}. `gradients` is null, or has the size
 * {points.rank, points.count}. In this call and those below, a null stream is that of the options.
 */
TEXWARP_API texwarp_status texwarp_interpolant_sample(const texwarp_interpolant* interpolant,
                                                      const texwarp_points* points,
                                                      const texwarp_image* values,
                                                      const texwarp_image* gradients, void* stream);
/** As `texwarp_resample`. */
TEXWARP_API texwarp_status texwarp_interpolant_resample(const texwarp_interpolant* interpolant,
                                                        const texwarp_transform* transform,
                                                        const texwarp_image* output, void* stream);
/** Takes new values and a new geometry. Size, type and channels stay. */
TEXWARP_API texwarp_status texwarp_interpolant_update(texwarp_interpolant* interpolant,
                                                      const texwarp_image* image, void* stream);

/** Reads no data. If it fails, `*plan` is null. */
TEXWARP_API texwarp_status texwarp_plan_create(texwarp_plan** plan, const texwarp_image* image,
                                               const texwarp_transform* transform,
                                               const texwarp_image* output,
                                               const texwarp_options* options);
TEXWARP_API void texwarp_plan_destroy(texwarp_plan* plan);
/** The scratch memory that a run needs. */
TEXWARP_API texwarp_status texwarp_plan_workspace_bytes(const texwarp_plan* plan, size_t* bytes);
/** The arrays must have the planned layouts, and the transform the planned kinds of steps.
 * `workspace` is on the plan's device and aligned to 256 bytes; with null, the plan keeps its own.
 */
TEXWARP_API texwarp_status texwarp_plan_run(const texwarp_plan* plan, const texwarp_image* image,
                                            const texwarp_transform* transform,
                                            const texwarp_image* output, void* stream,
                                            void* workspace, size_t workspace_bytes);

#ifdef __cplusplus
}
#endif

#endif
