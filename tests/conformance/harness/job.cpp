#include "conformance/harness/job.hpp"

#include <algorithm>
#include <texwarp/texwarp.hpp>
#include <variant>

#include "conformance/harness/gpu.hpp"

namespace texwarp::test {
namespace {

/// Puts the arrays of one job where it wants them, and brings its outputs back.
class Stage {
 public:
  explicit Stage(const Job& job)
      : job_(job), stream_(job.placement.own_stream ? make_stream() : nullptr) {}

  [[nodiscard]] Options options() const {
    Options options = job_.options;
    options.stream = stream_.get();
    return options;
  }

  ImageView input(const Array& array, Memory memory) {
    ImageView view =
        memory == Memory::host ? array.view : inputs_.emplace_back(array, stream_.get()).view();
    view.writable = false;
    return view;
  }

  ImageView output(const Array& array) {
    return job_.placement.outputs == Memory::host
               ? array.view
               : outputs_.emplace_back(array, stream_.get()).view();
  }

  Points points(const Array& array) {
    const Points points = points_of(input(array, job_.placement.positions));
    return job_.points_are_indices ? points.as_indices() : points;
  }

  Transform transform() {
    Transform staged;
    for (detail::Step step : detail::steps_of(job_.transform)) {
      if (ImageView* field = field_of(step)) {
        field->data = input(job_.owner_of(*field), job_.placement.positions).data;
      }
      staged.append(step);
    }
    return staged;
  }

  /// Host outputs get no wait: they must be complete when the library returns.
  void finish() const {
    for (const DeviceArray& array : outputs_) {
      array.download(stream_.get());
    }
  }

 private:
  const Job& job_;
  OwnedStream stream_;
  std::vector<DeviceArray> inputs_;
  std::vector<DeviceArray> outputs_;
};

Array make_output(const Job& job, const Size& size, Index channels) {
  const Array one(size, job.output_type, channels, job.output_layout, Guards::around);
  return job.items == 1 ? one : one.batch_like(job.items, job.item_order, Guards::around);
}

Result make_outputs(const Job& job) {
  const Index channels = job.options.argmax ? 1 : job.image.view.channels;
  Result result;
  if (!job.points) {
    result.values = job.entry == Entry::in_place ? job.image.clone()
                                                 : make_output(job, job.grid.size, channels);
    result.values.view.geometry = job.grid;
    return result;
  }
  const Index count = job.points->size()[1];
  result.values = make_output(job, count, channels);
  if (job.derivatives >= 1) {
    result.gradients = make_output(job, {job.rank(), count}, channels);
  }
  if (job.derivatives >= 2) {
    result.hessians = make_output(job, {job.rank(), job.rank(), count}, channels);
  }
  return result;
}

/// Has another range, another geometry and a NaN, none of which may outlive an update.
Array earlier_frame(const Array& image) {
  Array frame(image.size(), image.view.type, image.view.channels);
  frame.generate([](const Vector& index, Index) { return 3 + index[0]; });
  frame.set({}, std::numeric_limits<Exact>::quiet_NaN());
  frame.view.geometry.origin[0] = 5;
  return frame;
}

Interpolant make_interpolant(const Job& job, Stage& stage, std::vector<Array>& borrowed) {
  const Options options = stage.options();
  const ImageView image = stage.input(job.image, job.placement.image);
  if (job.entry == Entry::updated) {
    borrowed.push_back(earlier_frame(job.image));
    Interpolant function(stage.input(borrowed.back(), job.placement.image), options);
    function.update(image);
    return function;
  }
  if (job.entry == Entry::coefficients) {
    const ElementType type = job.computes_in_double() ? ElementType::float64 : ElementType::float32;
    borrowed.emplace_back(coefficient_size(image.size(), type, options), type, image.channels,
                          job.output_layout);
    const Coefficients coefficients = prefilter(image, stage.output(borrowed.back()), options);
    // These must come from the coefficients.
    Options others = options;
    others.kernel = Kernel::mitchell();
    others.boundary = Boundary::wrap;
    others.fill = 77;
    return Interpolant(coefficients, others);
  }
  return Interpolant(image, options);
}

void run_interpolant(const Job& job, Stage& stage, Result& result) {
  std::vector<Array> borrowed;
  const Interpolant function = make_interpolant(job, stage, borrowed);
  const ImageView values = stage.output(result.values);
  if (!job.points) {
    function.resample(stage.transform(), values);
  } else if (job.derivatives == 0) {
    function.sample(stage.points(*job.points), values);
  } else if (job.derivatives == 1) {
    function.gradient(stage.points(*job.points), values, stage.output(result.gradients));
  } else {
    function.hessian(stage.points(*job.points), values, stage.output(result.gradients),
                     stage.output(result.hessians));
  }
  result.path = function.path();
}

void run_one_call(const Job& job, Stage& stage, Result& result) {
  const ImageView values = stage.output(result.values);
  const ImageView image = job.entry == Entry::in_place
                              ? values.with_geometry(job.image.view.geometry)
                              : stage.input(job.image, job.placement.image);
  if (job.points) {
    sample(image, stage.points(*job.points), values, stage.options());
  } else if (job.call) {
    job.call(image, stage.transform(), values, stage.options());
  } else {
    resample(image, stage.transform(), values, stage.options());
  }
  result.path = path();
}

}  // namespace

bool Job::uses_interpolant() const {
  return derivatives > 0 || (entry != Entry::one_call && entry != Entry::in_place);
}

bool Job::computes_in_double() const {
  return is_computed_in_double(image.view.type) ||
         (output_type == ElementType::float64 && !uses_interpolant());
}

const Array& Job::owner_of(const ImageView& field) const {
  const auto owner =
      std::ranges::find(fields, field.data, [](const Array& array) { return array.view.data; });
  return fields.at(owner - fields.begin());
}

ImageView* field_of(detail::Step& step) {
  if (auto* displacement = std::get_if<DisplacementField>(&step)) {
    return &displacement->field;
  }
  if (auto* deformation = std::get_if<BSplineDeformation>(&step)) {
    return &deformation->control_points;
  }
  auto* map = std::get_if<CoordinateMap>(&step);
  return map != nullptr ? &map->map : nullptr;
}

bool is_computed_in_double(ElementType input) {
  return reference::bytes_of(input) >= 4 && input != ElementType::float32;
}

Points points_of(const ImageView& view) {
  Points points;
  points.type = view.type;
  points.rank = static_cast<int>(view.size()[0]);
  points.count = view.size()[1];
  points.stride = view.strides[1];
  for (int axis = 0; axis < points.rank; ++axis) {
    points.axes[axis] = reference::address_of(view, {axis, 0, 0}, 0);
  }
  return points;
}

Result run(const Job& job) {
  Result result = make_outputs(job);
  Stage stage(job);
  if (job.uses_interpolant()) {
    run_interpolant(job, stage, result);
  } else {
    run_one_call(job, stage, result);
  }
  stage.finish();
  return result;
}

std::size_t least_budget(Job job) {
  job.options.memory_budget = 1;
  try {
    run(job);
  } catch (const Error& error) {
    constexpr std::string_view needs = "needs ";
    const std::string message = error.what();
    const std::size_t at = message.find(needs);
    if (error.code() != ErrorCode::out_of_memory || at == std::string::npos) {
      throw;
    }
    return std::stoull(message.substr(at + needs.size()));
  }
  return 0;
}

Result move_points(const Job& job) {
  const Array points = job.points.value_or(Array{});
  Result result{.values = make_output(job, points.size(), 1)};
  Stage stage(job);
  transform_points(stage.transform(), stage.points(points), stage.output(result.values),
                   stage.options());
  result.path = path();
  stage.finish();
  return result;
}

}  // namespace texwarp::test
