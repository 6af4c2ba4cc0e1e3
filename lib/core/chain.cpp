#include "core/chain.hpp"

#include <algorithm>

#include "core/affine_map.hpp"
#include "core/arrays.hpp"
#include "core/fail.hpp"

namespace texwarp::detail {
namespace {

using Kind = MapStep::Kind;

class Lowering {
 public:
  Lowering(Index item, const ChainEnds& ends, std::vector<MapStep>& steps)
      : item_(item),
        ends_(ends),
        rank_(ends.rank),
        steps_(steps),
        first_step_(steps.size()),
        head_(ends.first) {}

  [[nodiscard]] const AffineMap& head() const { return head_; }

  void append(const AffineMap& map) {
    AffineMap& tail = steps_.size() == first_step_ ? head_ : steps_.back().after;
    tail = compose(tail, map);
    if (!is_finite(tail)) {
      reject("the product of the transform's matrices and the geometries is not finite");
    }
  }

  void operator()(const Affine& affine) {
    check_rank(affine.rank() == 0 ? rank_ : affine.rank(), "affine transform");
    append(restrict_to(map_of(affine), rank_));
  }

  void operator()(const Projective& projective) {
    const Matrix& matrix = projective.matrix;
    if (matrix.rows() != rank_ + 1 || matrix.columns() != rank_ + 1) {
      reject("projective matrix is ", matrix.rows(), " x ", matrix.columns(), ", but rank ", rank_,
             " needs ", rank_ + 1, " x ", rank_ + 1);
    }
    MapStep step{.kind = Kind::divide, .after = identity_map};
    for (int r = 0; r <= rank_; ++r) {
      double* row = r < rank_ ? step.before.m[r] : step.numbers;
      for (int c = 0; c <= rank_; ++c) {
        row[c < rank_ ? c : max_rank] = matrix(r, c);
      }
    }
    steps_.push_back(step);
  }

  template <class Matrices>
  void operator()(const PerItem<Matrices>& step) {
    (*this)(step.each[step.each.size() > 1 ? item_ : 0]);
  }

  void operator()(const DisplacementField& step) { add(Kind::displacement, step.field); }
  void operator()(const BSplineDeformation& step) { add(Kind::bspline, step.control_points); }
  void operator()(const CoordinateMap& step) { add(Kind::coordinates, step.map); }

  void operator()(const SlicePositions& slices) {
    const std::vector<double>& z = slices.positions;
    check_rank(3, name_of(Kind::slices));
    if (z.size() < 2) {
      reject("slice positions number ", z.size(), "; there must be at least 2");
    }
    for (std::size_t i = 1; i < z.size(); ++i) {
      if (!(z[i] > z[i - 1]) || !is_finite(z[i] - z[i - 1])) {
        reject("slice positions must be finite and increase, but position ", i, " is ", z[i],
               " after ", z[i - 1]);
      }
    }
    const Array positions = input_array({z, {z.size()}}, "slice positions");
    steps_.push_back({.kind = Kind::slices, .arrays = {{positions}}, .after = identity_map});
  }

  void operator()(const PixelMap& map) {
    const AffineMap& before = head_;
    const bool on_indices = before.m[0][0] == 1 && before.m[1][1] == 1 && before.m[0][1] == 0 &&
                            before.m[1][0] == 0 && before.m[0][3] == 0 && before.m[1][3] == 0;
    if (steps_.size() > first_step_ || ends_.grid[2] == 0 || !on_indices) {
      reject("a pixel map must be the first step, on an output with no geometry");
    }
    MapStep& step = add_planar(Kind::pixel_map, map.relative);
    using enum ElementType;
    step.arrays[0] = pixel_array(map.x, {float32, float64, int16});
    step.arrays[1] = pixel_array(map.y, {float32, float64, int16});
    if (map.fractions.rank() > 0) {
      step.arrays[2] = pixel_array(map.fractions, {uint16, int16});
    }
  }

  void operator()(const Lens& lens) {
    const Kind kind = lens.model == Lens::Model::pinhole ? Kind::pinhole : Kind::fisheye;
    std::ranges::copy(lens.coefficients, add_planar(kind, false).numbers);
  }
  void operator()(const Polar& polar) {
    add_planar(polar.to == Polar::To::polar ? Kind::to_polar : Kind::to_cartesian,
               polar.radius == Polar::Radius::logarithmic);
  }
  void operator()(const RoundToEven& /*step*/) { add_planar(Kind::round, false); }

  void operator()(const DeformationAndField& step) {
    const bool comes_first = steps_.size() == first_step_ && is_identity(restrict_to(head_, rank_));
    add(Kind::bspline, step.control_points);
    add(Kind::displacement, step.field);
    const Array field = steps_.back().arrays[0];
    if (!comes_first || !std::ranges::equal(field.size.at, ends_.grid.at)) {
      reject(
          "a deformation with a field must be the first step, and the field of the output's size");
    }
    steps_.pop_back();
    steps_.back().kind = Kind::summed;
    steps_.back().arrays[1] = field;
  }

  void operator()(const HeldAffine& step) {
    const Array matrix = item_of(step.matrix, "affine matrix");
    if (step.matrix.size() != Size{rank_ + 1, rank_}) {
      reject("affine matrix has size ", step.matrix.size(), ", which does not suit rank ", rank_);
    }
    if (!matrix.residence.on_gpu && is_finite(held_map(matrix))) {
      append(held_map(matrix));
    } else {
      steps_.push_back({.kind = Kind::held_affine, .arrays = {{matrix}}, .after = identity_map});
    }
  }

 private:
  /// This item's part of a view of float32 or float64.
  [[nodiscard]] Array item_of(const ImageView& view, std::string_view what) const {
    const Array first = first_input(view, what);
    if (view.type != ElementType::float32 && view.type != ElementType::float64) {
      reject(what, " is ", name(view.type), "; it must be float32 or float64");
    }
    return moved_by(first, view.items > 1 ? item_ * view.item_stride : 0);
  }

  MapStep& add_planar(Kind kind, bool variant) {
    check_rank(2, name_of(kind));
    return steps_.emplace_back(MapStep{.kind = kind, .variant = variant, .after = identity_map});
  }

  [[nodiscard]] Array pixel_array(const ImageView& view,
                                  std::initializer_list<ElementType> types) const {
    const Array array = input_array(view, "pixel map");
    const Size expected{ends_.grid[0], ends_.grid[1]};
    if (view.size() != expected || view.channels != 1 ||
        std::ranges::count(types, view.type) == 0) {
      reject("pixel map has size ", view.size(), ", ", view.channels, " channel(s) and type ",
             name(view.type), ", but needs size ", expected, ", one channel and a type such as ",
             name(*types.begin()));
    }
    return array;
  }

  void check_rank(int rank, std::string_view what) const {
    if (rank != rank_) {
      reject(what, " has rank ", rank, ", but the points that it moves have rank ", rank_);
    }
  }

  void add(MapStep::Kind kind, const ImageView& view) {
    const std::string_view what = name_of(kind);
    const Array field = item_of(view, what);
    check_rank(view.rank(), what);
    if (view.channels != rank_) {
      reject(what, " has ", view.channels, " channel(s), but rank ", rank_, " needs ", rank_);
    }
    const Index least = kind == Kind::bspline ? 4 : 1;
    for (int a = 0; a < rank_; ++a) {
      if (view.size()[a] < least) {
        reject(what, " has size ", view.size(), "; it needs at least ", least, " on each axis");
      }
    }
    steps_.push_back({.kind = kind,
                      .before = point_to_index(view.geometry, what),
                      .arrays = {{field}},
                      .after = identity_map});
  }

  Index item_;
  const ChainEnds& ends_;
  int rank_;
  std::vector<MapStep>& steps_;
  std::size_t first_step_;
  AffineMap head_;
};

struct Summing {
  template <class Matrices>
  StepSummary operator()(const PerItem<Matrices>& step) const {
    return {(*this)(Matrices{}).kind, std::ssize(step.each)};
  }
  StepSummary operator()(const Affine& /*step*/) const { return {}; }
  StepSummary operator()(const Projective& /*step*/) const { return {Kind::divide}; }
  StepSummary operator()(const DisplacementField& step) const {
    return {Kind::displacement, step.field.items, &step.field};
  }
  StepSummary operator()(const BSplineDeformation& step) const {
    return {Kind::bspline, step.control_points.items, &step.control_points};
  }
  StepSummary operator()(const CoordinateMap& step) const {
    return {Kind::coordinates, step.map.items, &step.map};
  }
  StepSummary operator()(const SlicePositions& /*step*/) const { return {Kind::slices}; }
  // Only the adapters make the steps below, and a `Plan` never gets them.
  StepSummary operator()(const DeformationAndField& step) const {
    return {Kind::summed, step.field.items != 1 ? step.field.items : step.control_points.items};
  }
  StepSummary operator()(const HeldAffine& step) const {
    return {Kind::held_affine, step.matrix.items};
  }
  StepSummary operator()(const auto& /*step*/) const { return {Kind::pixel_map}; }
};

}  // namespace

StepSummary summary_of(const Step& step) { return std::visit(Summing{}, step); }

bool differs_by_item(const Transform& transform, Index items) {
  bool differs = false;
  for (const Step& step : steps_of(transform)) {
    const auto [kind, count, field] = summary_of(step);
    if (count != 1 && count != items) {
      reject(kind ? name_of(*kind) : "affine transform", " has ", count,
             " items, but the output has ", items);
    }
    differs = differs || count != 1;
  }
  return differs;
}

AffineMap lower_chain(const Transform& transform, Index item, const ChainEnds& ends,
                      std::vector<MapStep>& steps) {
  Lowering lowering(item, ends, steps);
  for (const Step& step : steps_of(transform)) {
    std::visit(lowering, step);
  }
  lowering.append(ends.last);
  return lowering.head();
}

bool same_step(const MapStep& a, const MapStep& b) {
  const auto same = [](const AffineMap& x, const AffineMap& y) {
    return std::ranges::equal(x.m, y.m, std::ranges::equal);
  };
  return a.kind == b.kind && a.variant == b.variant && same(a.before, b.before) &&
         same(a.after, b.after) && std::ranges::equal(a.numbers, b.numbers) &&
         std::ranges::equal(a.arrays.at, b.arrays.at, same_array);
}

std::string_view name_of(MapStep::Kind kind) {
  switch (kind) {
    case Kind::divide:
      return "projective transform";
    case Kind::displacement:
      return "displacement field";
    case Kind::held_affine:
      return "affine matrix";
    case Kind::bspline:
    case Kind::summed:
      return "B-spline deformation";
    case Kind::coordinates:
      return "coordinate map";
    case Kind::slices:
      return "list of slice positions";
    case Kind::pixel_map:
      return "pixel map";
    case Kind::pinhole:
    case Kind::fisheye:
      return "lens model";
    case Kind::round:
      return "rounding of coordinates";
    default:
      return "polar transform";
  }
}

}  // namespace texwarp::detail
