// The 1-D splines.

#include <span>
#include <texwarp/spline_set.hpp>

#include "module.hpp"

namespace texwarp::python {
namespace {

using End = std::pair<SplineEnd::Kind, std::vector<double>>;

void make_ends(SplineEnds* ends, const End& first, const End& last) {
  new (ends) SplineEnds({first.first, first.second}, {last.first, last.second});
}

/// The device and the threads come from `placement`.
void make_options(SplineOptions* options, std::optional<SplineOutside> outside, double fill,
                  int type, const Options& placement) {
  new (options) SplineOptions{.outside = outside,
                              .fill = fill,
                              .type = static_cast<ElementType>(type),
                              .device = placement.device,
                              .threads = placement.threads};
}

template <class Splines>
void sample_splines(const Splines& splines, const ImageView& queries, const ImageView& values,
                    int derivative, std::optional<SplineOutside> outside, const Context& context) {
  splines.sample(queries, values, {derivative, outside, stream_of(context), check_signals});
}

template <class T, class Splines>
nb::bytes sampler_bytes(const Splines& splines) {
  const auto sampler = without_gil([&] { return splines.template sampler<T>(); });
  return bytes_of(std::span(&sampler, 1));
}

template <class Splines>
nb::class_<Splines> bind_splines_as(nb::module_& module, const char* name) {
  return nb::class_<Splines>(module, name)
      .def("sample", sample_splines<Splines>, nb::arg(), nb::arg(), nb::arg(), nb::arg().none(),
           nb::arg(), WithoutGil())
      .def("sampler", [](const Splines& splines) {
        return splines.type() == ElementType::float32 ? sampler_bytes<float>(splines)
                                                      : sampler_bytes<double>(splines);
      });
}

void make_spline(CubicSpline* spline, const ImageView& knots, const ImageView& values,
                 const SplineEnds& ends, SplineOptions options) {
  options.ends = ends;
  without_gil([&] { new (spline) CubicSpline(knots, values, options); });
}

void make_set(SplineSet* set, const std::vector<ImageView>& knots,
              const std::vector<ImageView>& values, const std::vector<SplineEnds>& ends,
              const std::vector<Index>& targets, const SplineOptions& options) {
  std::vector<SplineSet::Member> members;
  members.reserve(knots.size());
  for (std::size_t i = 0; i < knots.size(); ++i) {
    members.push_back({knots[i], values.at(i), ends.at(i)});
  }
  without_gil([&] { new (set) SplineSet(members, targets, options); });
}

}  // namespace

void bind_splines(nb::module_& module) {
  nb::enum_<SplineEnd::Kind>(module, "EndKind")
      .value("first_derivative", SplineEnd::Kind::first_derivative)
      .value("second_derivative", SplineEnd::Kind::second_derivative)
      .value("not_a_knot", SplineEnd::Kind::not_a_knot)
      .value("periodic", SplineEnd::Kind::periodic);
  nb::enum_<SplineOutside>(module, "SplineOutside")
      .value("extrapolate", SplineOutside::extrapolate)
      .value("clamp", SplineOutside::clamp)
      .value("fill", SplineOutside::fill)
      .value("periodic", SplineOutside::periodic);
  nb::class_<SplineEnds>(module, "SplineEnds").def("__init__", make_ends);
  nb::class_<SplineOptions>(module, "SplineOptions")
      .def("__init__", make_options, nb::arg().none(), nb::arg(), nb::arg(), nb::arg());

  bind_splines_as<CubicSpline>(module, "CubicSpline")
      .def("__init__", make_spline)
      .def("knots", [](const CubicSpline& spline) { return bytes_of(spline.knots()); })
      .def("coefficients",
           [](const CubicSpline& spline) { return bytes_of(spline.coefficients()); });
  bind_splines_as<SplineSet>(module, "SplineSet")
      .def("__init__", make_set)
      .def("columns", &SplineSet::columns)
      .def("knots", [](const SplineSet& set, Index i) { return bytes_of(set.knots(i)); })
      .def("coefficients",
           [](const SplineSet& set, Index i) { return bytes_of(set.coefficients(i)); });
}

}  // namespace texwarp::python
