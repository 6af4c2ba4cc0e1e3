// The planning of tiles, for arrays that are fetched in chunks.
#include <nanobind/stl/pair.h>
#include <nanobind/stl/tuple.h>

#include <texwarp/detail/scipy_modes.hpp>

#include "module.hpp"

namespace texwarp::python {
namespace {

using Runs = std::vector<std::tuple<Index, Index, bool>>;

Geometry grid_of(const std::vector<Index>& shape) {
  std::array<Index, max_rank> lengths{};
  for (int a = 0; a < std::ssize(shape) && a < max_rank; ++a) {
    lengths[a] = shape[shape.size() - 1 - a];
  }
  return {Size::of_rank(static_cast<int>(shape.size()), lengths)};
}

/// For each axis, its origin and its runs.
template <auto Plan>
std::vector<std::pair<Index, Runs>> plan(const std::vector<Index>& image, const Transform& chain,
                                         const std::vector<Index>& output, const Options& options,
                                         int type) {
  const detail::Region region =
      Plan(grid_of(image), chain, grid_of(output), options, static_cast<ElementType>(type));
  std::vector<std::pair<Index, Runs>> axes;
  for (auto a = std::ssize(image) - 1; a >= 0; --a) {
    Runs& runs = axes.emplace_back(region[a].origin, Runs{}).second;
    for (const detail::SampleRun& run : region[a].runs) {
      runs.emplace_back(run.first, run.count, run.backward);
    }
  }
  return axes;
}

}  // namespace

void bind_regions(nb::module_& module) {
  module.def("input_region", plan<detail::input_region>);
  module.def("input_region_repeating", plan<detail::compat::input_region_repeating>);
}

}  // namespace texwarp::python
