// The 1-D splines.
#include <span>
#include <texwarp/spline_set.hpp>

#include "module.hpp"

namespace texwarp::python {
namespace {

// Python passes enumerators as integers.
using End = std::pair<int, std::vector<double>>;
using Ends = std::pair<End, End>;
using Rule = std::optional<int>;
/// The outside rule, the fill value, the element type, and `Options` for the device and threads.
using How = std::tuple<Rule, double, int, Options>;

SplineEnds ends_of(const Ends& ends) {
  return {{static_cast<SplineEnd::Kind>(ends.first.first), ends.first.second},
          {static_cast<SplineEnd::Kind>(ends.second.first), ends.second.second}};
}

std::optional<SplineOutside> outside_of(Rule rule) {
  return rule ? std::optional(static_cast<SplineOutside>(*rule)) : std::nullopt;
}

SplineOptions options_of(const How& how, const SplineEnds& ends = {}) {
  const auto& [rule, fill, type, placement] = how;
  return {.ends = ends,
          .outside = outside_of(rule),
          .fill = fill,
          .type = static_cast<ElementType>(type),
          .device = placement.device,
          .threads = placement.threads,
          .progress = check_signals};
}

template <class Splines>
void sample_splines(const Splines& splines, const ImageView& queries, const ImageView& values,
                    int derivative, Rule rule, const Context& context) {
  splines.sample(queries, values,
                 {derivative, outside_of(rule), stream_of(context), check_signals});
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
                 const Ends& ends, const How& how) {
  without_gil([&] { new (spline) CubicSpline(knots, values, options_of(how, ends_of(ends))); });
}

void make_set(SplineSet* set, const std::vector<ImageView>& knots,
              const std::vector<ImageView>& values, const std::vector<Ends>& ends,
              const std::vector<Index>& targets, const How& how) {
  std::vector<SplineSet::Member> members;
  members.reserve(knots.size());
  for (std::size_t i = 0; i < knots.size(); ++i) {
    members.push_back({knots[i], values.at(i), ends_of(ends.at(i))});
  }
  without_gil([&] { new (set) SplineSet(members, targets, options_of(how)); });
}

}  // namespace

void bind_splines(nb::module_& module) {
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
