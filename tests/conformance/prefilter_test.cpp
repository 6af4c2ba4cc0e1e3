// The coefficients themselves, against the direct solution of the spline system.
#include <algorithm>
#include <cmath>
#include <sstream>
#include <texwarp/texwarp.hpp>

#include "conformance/harness/fixtures.hpp"
#include "conformance/harness/gpu.hpp"
#include "reference/function.hpp"

namespace texwarp::test {
namespace {

enum class Destination { with_halo, without_halo, in_place };

Coefficients run_prefilter(const Job& job, const Array& storage, Destination kind) {
  std::optional<DeviceArray> input;
  std::optional<DeviceArray> output;
  const ImageView to = job.placement.outputs == Memory::device
                           ? output.emplace(storage, nullptr).view()
                           : storage.view;
  const ImageView from = job.placement.image == Memory::device
                             ? input.emplace(job.image, nullptr).view()
                             : job.image.view;
  Coefficients coefficients = prefilter(kind == Destination::in_place ? to : from, to, job.options);
  if (output) {
    output->download(nullptr);
  }
  return coefficients;
}

testing::AssertionResult solves_the_system(const Job& job, Destination kind) {
  const ElementType type = job.output_type;
  const Size size = kind == Destination::with_halo
                        ? coefficient_size(job.image.size(), type, job.options)
                        : job.image.size();
  const Array storage = kind == Destination::in_place ? job.image.clone()
                                                      : Array(size, type, job.image.view.channels,
                                                              job.output_layout, Guards::around);
  const std::array<Index, max_rank> halo = run_prefilter(job, storage, kind).halo;

  const reference::Function function(job.image.view, job.options);
  double largest = reference::range_of(job.image.view, job.options.fill);
  double worst = 0;
  std::stringstream where;
  reference::for_each_cell(size, [&](const Cell& cell) {
    for (Index channel = 0; channel < storage.view.channels; ++channel) {
      const double expected =
          function.coefficient({cell[0] - halo[0], cell[1] - halo[1], cell[2] - halo[2]}, channel);
      const auto got = static_cast<double>(storage.at(cell, channel));
      const double error = std::isnan(got) ? HUGE_VAL : std::abs(got - expected);
      largest = std::max(largest, std::abs(expected));
      if (error > worst) {
        worst = error;
        where = {};
        where << '(' << cell[0] << ' ' << cell[1] << ' ' << cell[2] << ") channel " << channel
              << ": got " << got << ", expected " << expected << ", off by " << error;
      }
    }
  });
  // The coefficients of noise have a wider range than its samples.
  const double share = type == ElementType::float64 ? double_tolerance : float_tolerance;
  bool centred = true;
  for (int axis = 0; axis < job.rank(); ++axis) {
    centred = centred && size[axis] == job.image.size()[axis] + 2 * halo[axis];
  }
  if (worst <= share * largest && centred && storage.damaged_guards() == 0) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure()
         << "storage " << static_cast<int>(kind) << ", halo " << halo[0] << ' ' << halo[1] << ' '
         << halo[2] << ", " << storage.damaged_guards() << " guard bytes written, worst "
         << where.str() << '\n'
         << describe(job);
}

TEST_P(EveryDevice, PrefilterSolvesTheSplineSystem) {
  const std::array sizes{Size{1},       Size{2},         Size{3},         Size{1301},
                         Size{331, 5},  Size{3, 310},    Size{67, 35},    Size{1, 9},
                         Size{9, 2, 7}, Size{305, 2, 3}, Size{3, 301, 2}, Size{2, 3, 307}};
  for (const int order : {2, 3, 4, 5}) {
    for (const Size& size : some_of(sizes, 3)) {
      for (int i = 0; i < repeats(2); ++i) {
        const auto kind = static_cast<Destination>(cases.integer(0, 2));
        const ElementType type = cases.one_in(2) ? ElementType::float32 : ElementType::float64;
        Job job = draw({.size = size,
                        .type = kind == Destination::in_place ? type : cases.any_of(all_types()),
                        .kernel = Kernel::bspline(order)});
        job.output_type = type;
        // A halo on all three axes of a long volume would be millions of coefficients.
        job.options.boundary[size[2] > 300 ? 0 : 2] =
            cases.one_in(2) ? Boundary::wrap : Boundary::reflect;
        ASSERT_TRUE(solves_the_system(job, kind));
      }
    }
  }
}

TEST_P(EveryDevice, PrefilterOfEachOrderAndBoundaryOnEachAxis) {
  for (const int order : some_of(std::array{2, 3, 4, 5})) {
    for (const Boundary boundary : some_of(all_boundaries, 2)) {
      for (int axis = 0; axis < max_rank; ++axis) {
        std::array<Index, max_rank> lengths{5, 4, 3};
        lengths[axis] = cases.integer(33, 140);
        Job job = draw({.size = Size::of_rank(3, lengths), .kernel = Kernel::linear()});
        job.options.kernel[axis] = Kernel::bspline(order);
        job.options.boundary[axis] = boundary;
        job.output_type = cases.one_in(2) ? ElementType::float32 : ElementType::float64;
        ASSERT_TRUE(solves_the_system(job, Destination::with_halo));
      }
    }
  }
}

}  // namespace
}  // namespace texwarp::test
