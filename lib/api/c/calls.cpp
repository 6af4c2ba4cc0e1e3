// The functions of the C interface. No exception leaves them.
#include <array>
#include <cstdio>
#include <texwarp/texwarp.hpp>

#include "api/c/arguments.hpp"
#include "core/guarded.hpp"

struct texwarp_transform : texwarp::Transform {};
struct texwarp_interpolant : texwarp::Interpolant {};
struct texwarp_plan : texwarp::Plan {};

namespace texwarp::detail::c {
namespace {

/// A fixed buffer, so that reporting an out-of-memory error needs no allocation.
thread_local std::array<char, 1024> last_error{};

texwarp_status failed(texwarp_status status, const char* reason) {
  std::snprintf(last_error.data(), last_error.size(), "%s", reason);
  return status;
}

template <class Work>
texwarp_status status_of(const Work& work) noexcept {
  static_assert(static_cast<int>(ErrorCode::cancelled) + 1 == TEXWARP_CANCELLED);
  try {
    guarded(work);
    return TEXWARP_OK;
  } catch (const Error& error) {
    return failed(static_cast<texwarp_status>(static_cast<int>(error.code()) + 1), error.what());
  } catch (const std::exception& error) {
    return failed(TEXWARP_OTHER_FAILURE, error.what());
  } catch (...) {
    return failed(TEXWARP_OTHER_FAILURE, "the progress function threw an exception");
  }
}

template <class Handle, class Make>
texwarp_status create(Handle** place, const Make& make) {
  return status_of([&] {
    required(place, "the place for the handle") = nullptr;
    *place = new Handle{make()};  // NOLINT(bugprone-unhandled-exception-at-new): status_of does
  });
}

const Transform& or_identity(const texwarp_transform* transform) {
  static const Transform identity;
  return transform != nullptr ? *transform : identity;
}

std::optional<Stream> stream_of(void* stream) {
  return stream != nullptr ? std::optional(static_cast<Stream>(stream)) : std::nullopt;
}

template <class Step>
texwarp_status append_matrices(texwarp_transform* transform, int rank, Index count,
                               const double* numbers) {
  return status_of([&] {
    if (rank < 1 || rank > max_rank || count < 1) {
      reject("rank is ", rank, " and count is ", count, "; they must be 1 to 3, and 1 or more");
    }
    const double* next = &required(numbers, "matrices");
    std::vector<Step> steps;
    steps.reserve(count);
    while (std::ssize(steps) < count) {
      std::vector<std::vector<double>> rows;
      for (int row = 0; row <= rank; ++row, next += rank + 1) {
        rows.emplace_back(next, next + rank + 1);
      }
      steps.push_back(Step{Matrix(rows)});
    }
    required(transform, "transform").append(count == 1 ? Transform(steps[0]) : PerItem{steps});
  });
}

template <class Step>
texwarp_status append_field(texwarp_transform* transform, const texwarp_image* field) {
  return status_of([&] { required(transform, "transform").append(Step{view_of(field, "field")}); });
}

}  // namespace
}  // namespace texwarp::detail::c

using namespace texwarp;
using namespace texwarp::detail::c;

const char* texwarp_version() { return TEXWARP_VERSION; }

const char* texwarp_last_error() { return last_error.data(); }

const char* texwarp_path() {
  thread_local std::string latest;
  return status_of([] { latest = path(); }) == TEXWARP_OK ? latest.c_str() : "";
}

texwarp_status texwarp_transform_create(texwarp_transform** transform) {
  return create(transform, [] { return Transform(); });
}

void texwarp_transform_destroy(texwarp_transform* transform) { delete transform; }

texwarp_status texwarp_transform_append_affine(texwarp_transform* transform, int32_t rank,
                                               int64_t count, const double* matrices) {
  return append_matrices<Affine>(transform, rank, count, matrices);
}

texwarp_status texwarp_transform_append_projective(texwarp_transform* transform, int32_t rank,
                                                   int64_t count, const double* matrices) {
  return append_matrices<Projective>(transform, rank, count, matrices);
}

texwarp_status texwarp_transform_append_displacements(texwarp_transform* transform,
                                                      const texwarp_image* field) {
  return append_field<DisplacementField>(transform, field);
}

texwarp_status texwarp_transform_append_bspline(texwarp_transform* transform,
                                                const texwarp_image* control_points) {
  return append_field<BSplineDeformation>(transform, control_points);
}

texwarp_status texwarp_transform_append_coordinates(texwarp_transform* transform,
                                                    const texwarp_image* map) {
  return append_field<CoordinateMap>(transform, map);
}

texwarp_status texwarp_transform_points(const texwarp_transform* transform,
                                        const texwarp_points* points, const texwarp_image* moved,
                                        const texwarp_options* options) {
  return status_of([&] {
    transform_points(or_identity(transform), points_of(points), view_of(moved, "moved"),
                     options_of(options));
  });
}

texwarp_status texwarp_resample(const texwarp_image* image, const texwarp_transform* transform,
                                const texwarp_image* output, const texwarp_options* options) {
  return status_of([&] {
    resample(view_of(image, "image"), or_identity(transform), view_of(output, "output"),
             options_of(options));
  });
}

texwarp_status texwarp_interpolant_create(texwarp_interpolant** interpolant,
                                          const texwarp_image* image,
                                          const texwarp_options* options) {
  return create(interpolant,
                [&] { return Interpolant(view_of(image, "image"), options_of(options)); });
}

void texwarp_interpolant_destroy(texwarp_interpolant* interpolant) { delete interpolant; }

texwarp_status texwarp_interpolant_sample(const texwarp_interpolant* interpolant,
                                          const texwarp_points* points, const texwarp_image* values,
                                          const texwarp_image* gradients, void* stream) {
  return status_of([&] {
    const Interpolant& function = required(interpolant, "interpolant");
    const ImageView results = view_of(values, "values");
    if (gradients == nullptr) {
      function.sample(points_of(points), results, stream_of(stream));
    } else {
      function.gradient(points_of(points), results, view_of(gradients, "gradients"),
                        stream_of(stream));
    }
  });
}

texwarp_status texwarp_interpolant_resample(const texwarp_interpolant* interpolant,
                                            const texwarp_transform* transform,
                                            const texwarp_image* output, void* stream) {
  return status_of([&] {
    required(interpolant, "interpolant")
        .resample(or_identity(transform), view_of(output, "output"), stream_of(stream));
  });
}

texwarp_status texwarp_interpolant_update(texwarp_interpolant* interpolant,
                                          const texwarp_image* image, void* stream) {
  return status_of([&] {
    required(interpolant, "interpolant").update(view_of(image, "image"), stream_of(stream));
  });
}

texwarp_status texwarp_plan_create(texwarp_plan** plan, const texwarp_image* image,
                                   const texwarp_transform* transform, const texwarp_image* output,
                                   const texwarp_options* options) {
  return create(plan, [&] {
    return Plan(view_of(image, "image"), or_identity(transform), view_of(output, "output"),
                options_of(options));
  });
}

void texwarp_plan_destroy(texwarp_plan* plan) { delete plan; }

texwarp_status texwarp_plan_workspace_bytes(const texwarp_plan* plan, size_t* bytes) {
  return status_of([&] { required(bytes, "bytes") = required(plan, "plan").workspace_bytes(); });
}

texwarp_status texwarp_plan_run(const texwarp_plan* plan, const texwarp_image* image,
                                const texwarp_transform* transform, const texwarp_image* output,
                                void* stream, void* workspace, size_t workspace_bytes) {
  return status_of([&] {
    required(plan, "plan")
        .run(view_of(image, "image"), or_identity(transform), view_of(output, "output"),
             stream_of(stream), {workspace, workspace_bytes});
  });
}
