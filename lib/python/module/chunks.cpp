// Bindings for chunked arrays (Dask and Zarr): finding the region of the input that a block of
// output reads, and guessing whether an image is a label map.
#include "api/scipy_modes.hpp"
#include "core/label_census.hpp"
#include "module.hpp"

namespace texwarp::python {
namespace {

using detail::LabelCensus;
using Runs = std::vector<std::tuple<Index, Index, bool>>;

/// The region that `Find` gives, as an origin and runs of indices for each axis in NumPy's order.
template <auto Find>
std::vector<std::pair<Index, Runs>> runs_of(const std::vector<Index>& image, const Transform& chain,
                                            const std::vector<Index>& output,
                                            const Options& options, int type) {
  const detail::Region region =
      Find({size_from(image)}, chain, {size_from(output)}, options, static_cast<ElementType>(type));
  std::vector<std::pair<Index, Runs>> axes;
  for (auto a = std::ssize(image) - 1; a >= 0; --a) {
    Runs& runs = axes.emplace_back(region[a].origin, Runs{}).second;
    for (const detail::SampleRun& run : region[a].runs) {
      runs.emplace_back(run.first, run.count, run.backward);
    }
  }
  return axes;
}

void add_box(LabelCensus& census, const Doubles& box) {
  const std::vector<Index> shape(box.shape_ptr(), box.shape_ptr() + box.ndim());
  census.add(Size::of_rank(max_rank, x_first(shape, Index{1})),
             [values = box.data()](Index i) { return values[i]; });
}

}  // namespace

void bind_chunks(nb::module_& module) {
  module.def("input_region", runs_of<detail::input_region>);
  module.def("input_region_repeating", runs_of<detail::compat::input_region_repeating>);
  nb::class_<LabelCensus>(module, "LabelCensus")
      .def(nb::init<>())
      .def("add", add_box)
      .def("is_settled", &LabelCensus::is_settled)
      .def("are_regions", &LabelCensus::are_regions);
}

}  // namespace texwarp::python
