// `CubicSpline` and `SplineSet`, which are both thin wrappers of `detail::Splines`.
#include "core/guarded.hpp"
#include "splines/splines.hpp"

namespace texwarp {
namespace {

using detail::guarded;
using detail::Splines;

const Splines& alive(const std::shared_ptr<const Splines>& splines) {
  if (!splines) {
    detail::reject("this spline has been moved from");
  }
  return *splines;
}

const detail::SplineTable& table_with(const Splines& splines, Index spline) {
  if (spline < 0 || spline >= splines.table().size()) {
    detail::reject("spline is ", spline, ", but the set has ", splines.table().size());
  }
  return splines.table();
}

}  // namespace

CubicSpline::CubicSpline(const ImageView& knots, const ImageView& values,
                         const SplineOptions& options)
    : splines_(guarded([&] { return std::make_shared<Splines>(knots, values, options); })) {}

void CubicSpline::sample(const ImageView& queries, const ImageView& values,
                         const SplineCall& call) const {
  guarded([&] { alive(splines_).sample(queries, values, call); });
}

template <class T>
SplineSampler<T> CubicSpline::sampler() const {
  SplineSampler<T> made{};
  const char* table = guarded([&] { return alive(splines_).lend(element_type_of<T>()); });
  made.state_ = decltype(made.state_)::of({table, splines_->table().curve<T>(0)});
  return made;
}
template SplineSampler<float> CubicSpline::sampler() const;
template SplineSampler<double> CubicSpline::sampler() const;

std::vector<double> CubicSpline::knots() const {
  return guarded([&] { return alive(splines_).table().knots(0); });
}

std::vector<double> CubicSpline::coefficients() const {
  return guarded([&] { return alive(splines_).table().coefficients(0); });
}

Index CubicSpline::channels() const { return alive(splines_).columns(); }

ElementType CubicSpline::type() const { return alive(splines_).table().type(); }

SplineSet::SplineSet(const std::vector<Member>& members, const std::vector<Index>& targets,
                     const SplineOptions& options)
    : splines_(guarded([&] { return std::make_shared<Splines>(members, targets, options); })) {}

void SplineSet::sample(const ImageView& queries, const ImageView& values,
                       const SplineCall& call) const {
  guarded([&] { alive(splines_).sample(queries, values, call); });
}

template <class T>
SplineSetSampler<T> SplineSet::sampler() const {
  SplineSetSampler<T> made{};
  const char* table = guarded([&] { return alive(splines_).lend(element_type_of<T>()); });
  made.state_ = decltype(made.state_)::of({table, size()});
  return made;
}
template SplineSetSampler<float> SplineSet::sampler() const;
template SplineSetSampler<double> SplineSet::sampler() const;

std::vector<double> SplineSet::knots(Index spline) const {
  return guarded([&] { return table_with(alive(splines_), spline).knots(spline); });
}

std::vector<double> SplineSet::coefficients(Index spline) const {
  return guarded([&] { return table_with(alive(splines_), spline).coefficients(spline); });
}

Index SplineSet::size() const { return alive(splines_).table().size(); }

Index SplineSet::columns() const { return alive(splines_).columns(); }

ElementType SplineSet::type() const { return alive(splines_).table().type(); }

}  // namespace texwarp
