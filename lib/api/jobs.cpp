#include "api/jobs.hpp"

#include <algorithm>

#include "core/affine_map.hpp"
#include "core/arrays.hpp"
#include "core/chain.hpp"
#include "core/fail.hpp"

namespace texwarp::detail {
namespace {

bool is_real(ElementType type) {
  return type == ElementType::float32 || type == ElementType::float64;
}

void take_points(Job& job, const Points& points) {
  if (points.rank < 1 || points.rank > max_rank) {
    reject("points have rank ", points.rank, "; it must be 1 to ", max_rank);
  }
  if (!is_real(points.type)) {
    reject("points are ", name(points.type), "; they must be float32 or float64");
  }
  if (points.count < 0) {
    reject("points have a count of ", points.count);
  }
  job.mapping.point_rank = points.rank;
  for (int a = 0; a < points.rank; ++a) {
    const ImageView axis(points.axes[a], points.type, {points.count});
    job.mapping.points[a] = input_array(axis.with_strides({points.stride}), "points");
  }
}

Array shaped_output(const ImageView& view, const Size& size, Index channels,
                    std::string_view what) {
  const Array array = output_array(view, what);
  if (view.size() != size) {
    reject(what, " has size ", view.size(), " but must have size ", size);
  }
  if (view.channels != channels) {
    reject(what, " has ", view.channels, " channel(s) but must have ", channels);
  }
  return array;
}

Array real_output(const ImageView& view, const Size& size, Index channels, std::string_view what) {
  const Array array = shaped_output(view, size, channels, what);
  if (!is_real(view.type)) {
    reject(what, " is ", name(view.type), "; it must be float32 or float64");
  }
  return array;
}

/// The largest of the whole numbers from 0 up that the type holds without a gap.
double largest_count(ElementType type) {
  return with_element(type, []<class Traits>(Traits) {
    if constexpr (Traits::is_integer) {
      return static_cast<double>(Traits::highest);
    } else {
      return sizeof(typename Traits::Type) == 2
                 ? 0x1p11
                 : (sizeof(typename Traits::Type) == 4 ? 0x1p24 : 0x1p53);
    }
  });
}

Index output_channels(const Spec& spec, const ImageView& output) {
  const Index channels = spec.domain.channels;
  if (spec.argmax && static_cast<double>(channels - 1) > largest_count(output.type)) {
    reject("argmax over ", channels, " channels needs an output type that holds ", channels - 1,
           ", which ", name(output.type), " does not");
  }
  return spec.argmax ? 1 : channels;
}

/// Points and fields are read while outputs are written.
void check_apart(const Job& job) {
  const Array* outputs[] = {&job.output, &job.derivatives.gradients, &job.derivatives.hessians};
  for (int o = 0; o <= job.derivatives.order; ++o) {
    for (int other = 0; other < o; ++other) {
      if (overlap(*outputs[o], *outputs[other])) {
        reject("values, gradients and hessians must not overlap in memory");
      }
    }
    for (int a = 0; a < job.mapping.point_rank; ++a) {
      if (overlap(*outputs[o], job.mapping.points[a])) {
        reject("an output and the points overlap in memory");
      }
    }
    for (const MapStep& step : job.steps) {
      if (std::ranges::any_of(step.arrays.at,
                              [&](const Array& field) { return overlap(*outputs[o], field); })) {
        reject("the output and a field of the transform overlap in memory");
      }
    }
  }
}

void check_differentiable(const Spec& spec, int order) {
  if (spec.method != Method::spline) {
    refuse("kernel ", kernel_names(spec), " has no derivatives");
  }
  if (spec.argmax || spec.precision == Precision::hardware) {
    refuse("derivatives cannot be combined with ", spec.argmax ? "argmax" : "precision hardware");
  }
  for (int a = 0; order == 2 && a < spec.domain.rank; ++a) {
    if (spec.kernel[a].family() != Kernel::Family::bspline || spec.kernel[a].taps() < 3) {
      refuse("second derivatives need a B-spline of order 2 or more, not ", kernel_names(spec));
    }
  }
}

}  // namespace

Job grid_job(const Spec& spec, const AffineMap& to_index, const Transform& transform,
             const ImageView& output) {
  const Array array = shaped_output(output, output.size(), output_channels(spec, output), "output");
  Job job = grid_plan(spec, to_index, transform, output.geometry);
  job.output = array;
  check_apart(job);
  return job;
}

Job grid_plan(const Spec& spec, const AffineMap& to_index, const Transform& transform,
              const Geometry& output) {
  const int rank = spec.domain.rank;
  const Size& size = output.size;
  Job job;
  job.output.size = {{size[0], size[1], size[2]}};
  if (size.rank() > rank) {
    reject("output has rank ", size.rank(), ", more than the image's rank of ", rank);
  }
  AffineMap to_point = index_to_point(output, rank, "output");
  for (auto& row : to_point.m) {
    std::fill(row + size.rank(), row + max_rank, 0.0);
  }
  lower_chain(to_point, transform, to_index, rank, job);
  if (spec.antialias && !job.steps.empty()) {
    refuse("antialias needs an affine transform, not a ", name_of(job.steps.front().kind));
  }
  if (spec.method != Method::spline || job.output.pixels() == 0) {
    return job;
  }
  if (job.steps.empty()) {
    job.separable = plan_separable(spec, job.mapping.affine, job.output.size);
    if (spec.area && !job.separable) {
      refuse("area resampling needs an axis-aligned grid");
    }
  }
  if (spec.may_low_pass() && !job.separable) {
    const std::optional<AffineMap> affine = affine_part(job);
    job.smoothing = affine ? plan_smoothing(spec, *affine) : std::nullopt;
  }
  return job;
}

bool needs_double(const Spec& spec, const Job& job) {
  const auto is_long = [](const Separable& plan) {
    return std::ranges::max(plan.pass.at, {}, &Pass::taps).taps > most_taps_in_float;
  };
  return !spec.is_wide() && ((job.separable && is_long(*job.separable)) ||
                             (job.smoothing && is_long(job.smoothing->passes)));
}

Job batch_job(const Spec& spec, const AffineMap& to_index, const Points& points,
              const BatchOutputs& outputs) {
  const int rank = spec.domain.rank;
  const Index channels = output_channels(spec, outputs.values);
  Job job;
  take_points(job, points);
  if (points.rank != rank) {
    reject("points have rank ", points.rank, " but the image has rank ", rank);
  }
  if (spec.antialias) {
    refuse("antialias needs an affine grid, not a batch of points");
  }
  job.mapping.affine = points.indices ? identity_map : to_index;
  job.output = shaped_output(outputs.values, {points.count}, channels, "values");
  if (outputs.gradients != nullptr) {
    Derivatives& derivatives = job.derivatives;
    derivatives.order = outputs.hessians != nullptr ? 2 : 1;
    check_differentiable(spec, derivatives.order);
    derivatives.gradients =
        real_output(*outputs.gradients, {rank, points.count}, channels, "gradients");
    if (outputs.hessians != nullptr) {
      derivatives.hessians =
          real_output(*outputs.hessians, {rank, rank, points.count}, channels, "hessians");
    }
  }
  check_apart(job);
  return job;
}

Job transform_job(const Transform& transform, const Points& points, const ImageView& moved) {
  Job job;
  take_points(job, points);
  job.output = real_output(moved, {points.rank, points.count}, 1, "moved");
  lower_chain(identity_map, transform, identity_map, points.rank, job);
  check_apart(job);
  return job;
}

std::vector<Array> arrays_of(const Job& job) {
  std::vector<Array> arrays{job.output, job.derivatives.gradients, job.derivatives.hessians};
  arrays.insert(arrays.end(), std::begin(job.mapping.points.at), std::end(job.mapping.points.at));
  for (const MapStep& step : job.steps) {
    arrays.insert(arrays.end(), std::begin(step.arrays.at), std::end(step.arrays.at));
  }
  std::erase_if(arrays, [](const Array& array) { return array.elements() == 0; });
  return arrays;
}

}  // namespace texwarp::detail
