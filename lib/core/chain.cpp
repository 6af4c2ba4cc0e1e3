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
  Lowering(Job& job, int rank) : job_(job), rank_(rank) {}

  void append(const AffineMap& map) {
    AffineMap& tail = job_.steps.empty() ? job_.mapping.affine : job_.steps.back().after;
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
    job_.steps.push_back(step);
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
    job_.steps.push_back({.kind = Kind::slices, .arrays = {{positions}}, .after = identity_map});
  }

  void operator()(const PixelMap& map) {
    const AffineMap& before = job_.mapping.affine;
    const bool on_indices = before.m[0][0] == 1 && before.m[1][1] == 1 && before.m[0][1] == 0 &&
                            before.m[1][0] == 0 && before.m[0][3] == 0 && before.m[1][3] == 0;
    if (!job_.steps.empty() || job_.is_batch() || !on_indices) {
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

 private:
  MapStep& add_planar(Kind kind, bool variant) {
    check_rank(2, name_of(kind));
    return job_.steps.emplace_back(
        MapStep{.kind = kind, .variant = variant, .after = identity_map});
  }

  [[nodiscard]] Array pixel_array(const ImageView& view,
                                  std::initializer_list<ElementType> types) const {
    const Array array = input_array(view, "pixel map");
    const Size expected{job_.output.size[0], job_.output.size[1]};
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
    const Array field = input_array(view, what);
    check_rank(view.rank(), what);
    if (view.channels != rank_) {
      reject(what, " has ", view.channels, " channel(s), but rank ", rank_, " needs ", rank_);
    }
    if (view.type != ElementType::float32 && view.type != ElementType::float64) {
      reject(what, " is ", name(view.type), "; it must be float32 or float64");
    }
    const Index least = kind == Kind::bspline ? 4 : 1;
    for (int a = 0; a < rank_; ++a) {
      if (view.size()[a] < least) {
        reject(what, " has size ", view.size(), "; it needs at least ", least, " on each axis");
      }
    }
    job_.steps.push_back({.kind = kind,
                          .before = point_to_index(view.geometry, what),
                          .arrays = {{field}},
                          .after = identity_map});
  }

  Job& job_;
  int rank_;
};

double widest_gap(const Array& slices) {
  const auto* z = static_cast<const double*>(slices.data);
  double widest = 0;
  for (Index i = 1; i < slices.size[0]; ++i) {
    widest = std::max(widest, z[i] - z[i - 1]);
  }
  return widest;
}

}  // namespace

void lower_chain(const AffineMap& first, const Transform& transform, const AffineMap& last,
                 int rank, Job& job) {
  job.mapping.affine = first;
  Lowering lowering(job, rank);
  for (const Step& step : steps_of(transform)) {
    std::visit(lowering, step);
  }
  lowering.append(last);
  job.mapping.step_count = static_cast<int>(job.steps.size());
}

std::optional<AffineMap> affine_part(const Job& job) {
  AffineMap product = job.mapping.affine;
  for (const MapStep& step : job.steps) {
    if (step.kind == Kind::slices) {
      AffineMap to_slices = identity_map;
      to_slices.m[2][2] = 1 / widest_gap(step.arrays[0]);
      product = compose(product, to_slices);
    } else if (step.kind != Kind::displacement && step.kind != Kind::bspline) {
      return std::nullopt;
    }
    product = compose(product, step.after);
  }
  return product;
}

std::string_view name_of(MapStep::Kind kind) {
  switch (kind) {
    case Kind::divide:
      return "projective transform";
    case Kind::displacement:
      return "displacement field";
    case Kind::bspline:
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
