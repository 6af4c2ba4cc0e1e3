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

/** The result of a call. After any value but `TEXWARP_OK`, `texwarp_last_error` gives the reason.
 */
typedef enum texwarp_status {
  TEXWARP_OK = 0,
  TEXWARP_INVALID_ARGUMENT = 1,
  TEXWARP_UNSUPPORTED = 2, /**< Each argument is valid, but the combination is not supported. */
  TEXWARP_NO_DEVICE = 3,   /**< The device that was asked for is absent or unusable. */
  TEXWARP_OUT_OF_MEMORY = 4,
  TEXWARP_DEVICE_FAILURE = 5, /**< The CUDA runtime reported a fault. */
  TEXWARP_CANCELLED = 6,      /**< The progress function returned 0. */
  TEXWARP_OTHER_FAILURE = 7
} texwarp_status;

/** The type of an array's elements. No type has the value 0, so leaving it unset is an error. */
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

/** A view of an array that you own, in host or device memory, with its place in space: point =
 * origin + direction * (spacing * index).
 */
typedef struct texwarp_image {
  size_t struct_size;
  void* data;
  int32_t type; /**< A `texwarp_type`. */
  int32_t rank; /**< The number of axes, 1 to 3. */
  int64_t size[3];
  int64_t channels; /**< 0 means 1. */
  int64_t items;    /**< The number of images in a batch. 0 means 1. */
  /** Strides are in elements. Set them all, or none for a dense array with interleaved channels. */
  int64_t strides[3];
  /** 0 means 1. A value other than 0 or 1 requires `strides` to be set. */
  int64_t channel_stride;
  /** 0 means that the items follow one another. A batch that sets `strides` must set this too. */
  int64_t item_stride;
  double spacing[3]; /**< All 0 means 1 on each axis. */
  double origin[3];
  /** Stored row by row; each column is the direction of one axis. All 0 means the identity. */
  double direction[3][3];
} texwarp_image;

/** A view of a list of points in an image's space, interleaved: x0 y0 z0 x1 y1 z1 ... */
typedef struct texwarp_points {
  size_t struct_size;
  const void* data;
  int32_t type; /**< `TEXWARP_FLOAT32` or `TEXWARP_FLOAT64`. */
  int32_t rank; /**< The number of coordinates per point. */
  int64_t count;
} texwarp_points;

/** How to sample. The names and the defaults are those of `texwarp::Options`. Calls copy what they
 * need from this struct, and accept a null pointer in its place to mean all defaults.
 */
typedef struct texwarp_options {
  size_t struct_size;
  /** A name per axis, such as "cubic" or "lanczos3". A null entry repeats the one before it. */
  const char* kernel[3];
  /** A name per axis, such as "mirror" or "clamp". A null entry repeats the one before it. */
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
  /** Is called with the fraction of the job that is done, on the calling thread. Return 0 to cancel
   * the job, unless `done` is 1, when it is too late.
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

/** The library's version, as "major.minor.patch". */
TEXWARP_API const char* texwarp_version(void);
/** The message of this thread's latest failed call. It is valid until its next call that fails. */
TEXWARP_API const char* texwarp_last_error(void);
/** Names the device and the implementation that this thread's latest job used, for display. The
 * text is valid until this function is called again.
 */
TEXWARP_API const char* texwarp_path(void);

/** Creates the identity transform. Steps are applied to a point in the order of appending. */
TEXWARP_API texwarp_status texwarp_transform_create(texwarp_transform** transform);
/** Destroys a transform. Like the other two destroy functions, it accepts null. */
TEXWARP_API void texwarp_transform_destroy(texwarp_transform* transform);
/** Appends an affine step, copying `count` matrices of (rank + 1) x (rank + 1), row by row. `count`
 * is 1, or the number of items in the batch.
 */
TEXWARP_API texwarp_status texwarp_transform_append_affine(texwarp_transform* transform,
                                                           int32_t rank, int64_t count,
                                                           const double* matrices);
/** Like `texwarp_transform_append_affine`, for homographies. */
TEXWARP_API texwarp_status texwarp_transform_append_projective(texwarp_transform* transform,
                                                               int32_t rank, int64_t count,
                                                               const double* matrices);
/** Appends `p -> p + field(p)`. The array has one channel for each axis. It is not copied, and must
 * outlive the transform.
 */
TEXWARP_API texwarp_status texwarp_transform_append_displacements(texwarp_transform* transform,
                                                                  const texwarp_image* field);
/** Appends a step that adds the cubic B-spline with these control points to p. The array is not
 * copied, and must outlive the transform.
 */
TEXWARP_API texwarp_status texwarp_transform_append_bspline(texwarp_transform* transform,
                                                            const texwarp_image* control_points);
/** Appends `p -> map(p)`. The array is not copied, and must outlive the transform. */
TEXWARP_API texwarp_status texwarp_transform_append_coordinates(texwarp_transform* transform,
                                                                const texwarp_image* map);
/** Applies the transform to points. `moved` has the size {points.rank, points.count}. */
TEXWARP_API texwarp_status texwarp_transform_points(const texwarp_transform* transform,
                                                    const texwarp_points* points,
                                                    const texwarp_image* moved,
                                                    const texwarp_options* options);

/** Sets the element of `output` at each point p to the image's value at `transform(p)`. */
TEXWARP_API texwarp_status texwarp_resample(const texwarp_image* image,
                                            const texwarp_transform* transform,
                                            const texwarp_image* output,
                                            const texwarp_options* options);

/** Creates an interpolant. It copies the image, which you may then free. On failure, `*interpolant`
 * is null.
 */
TEXWARP_API texwarp_status texwarp_interpolant_create(texwarp_interpolant** interpolant,
                                                      const texwarp_image* image,
                                                      const texwarp_options* options);
TEXWARP_API void texwarp_interpolant_destroy(texwarp_interpolant* interpolant);
/** Writes the value at each point to `values`, which has the size {points.count}. `gradients` is
 * null, or has the size {points.rank, points.count}. In this call and those below, a null `stream`
 * means the stream of the options.
 */
TEXWARP_API texwarp_status texwarp_interpolant_sample(const texwarp_interpolant* interpolant,
                                                      const texwarp_points* points,
                                                      const texwarp_image* values,
                                                      const texwarp_image* gradients, void* stream);
/** As `texwarp_resample`. */
TEXWARP_API texwarp_status texwarp_interpolant_resample(const texwarp_interpolant* interpolant,
                                                        const texwarp_transform* transform,
                                                        const texwarp_image* output, void* stream);
/** Loads a new image and its geometry. The size, type and channels must stay the same. */
TEXWARP_API texwarp_status texwarp_interpolant_update(texwarp_interpolant* interpolant,
                                                      const texwarp_image* image, void* stream);

/** Creates a plan from the arrays' layouts, without reading data. On failure, `*plan` is null. */
TEXWARP_API texwarp_status texwarp_plan_create(texwarp_plan** plan, const texwarp_image* image,
                                               const texwarp_transform* transform,
                                               const texwarp_image* output,
                                               const texwarp_options* options);
TEXWARP_API void texwarp_plan_destroy(texwarp_plan* plan);
/** Gets the size of the workspace (scratch memory) that a run needs. */
TEXWARP_API texwarp_status texwarp_plan_workspace_bytes(const texwarp_plan* plan, size_t* bytes);
/** Runs the plan. The arrays must have the planned layouts, and the transform the planned kinds of
 * steps. `workspace` must be on the plan's device and aligned to 256 bytes. If it is null, the
 * plan allocates and keeps its own.
 */
TEXWARP_API texwarp_status texwarp_plan_run(const texwarp_plan* plan, const texwarp_image* image,
                                            const texwarp_transform* transform,
                                            const texwarp_image* output, void* stream,
                                            void* workspace, size_t workspace_bytes);

#ifdef __cplusplus
}
#endif

#endif
