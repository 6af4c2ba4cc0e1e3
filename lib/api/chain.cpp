#include "api/chain.hpp"

#include "core/affine_map.hpp"
#include "core/arrays.hpp"
#include "core/fail.hpp"

namespace texwarp::detail {
namespace {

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
    MapStep step{.kind = MapStep::Kind::divide, .after = identity_map};
    for (int r = 0; r <= rank_; ++r) {
      auto& row = r < rank_ ? step.before.m[r] : step.probe.m[0];
      for (int c = 0; c <= rank_; ++c) {
        row[c < rank_ ? c : max_rank] = matrix(r, c);
      }
    }
    job_.steps.push_back(step);
  }

  void operator()(const DisplacementField& step) { add(MapStep::Kind::displacement, step.field); }
  void operator()(const BSplineDeformation& step) {
    add(MapStep::Kind::bspline, step.control_points);
  }
  void operator()(const CoordinateMap& step) { add(MapStep::Kind::coordinates, step.map); }

 private:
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
    const Index least = kind == MapStep::Kind::bspline ? 4 : 1;
    for (int a = 0; a < rank_; ++a) {
      if (view.size()[a] < least) {
        reject(what, " has size ", view.size(), "; it needs at least ", least, " on each axis");
      }
    }
    job_.steps.push_back({kind, point_to_index(view.geometry, what), {}, field, identity_map});
  }

  Job& job_;
  int rank_;
};

}  // namespace

void lower_chain(const AffineMap& first, const Transform& transform, const AffineMap& last,
                 int rank, Job& job) {
  job.mapping.affine = first;
  Lowering lowering(job, rank);
  for (const Transform::Step& step : transform.steps()) {
    std::visit(lowering, step);
  }
  lowering.append(last);
  job.mapping.step_count = static_cast<int>(job.steps.size());
}

std::string_view name_of(MapStep::Kind kind) {
  switch (kind) {
    case MapStep::Kind::divide:
      return "projective transform";
    case MapStep::Kind::displacement:
      return "displacement field";
    case MapStep::Kind::bspline:
      return "B-spline deformation";
    default:
      return "coordinate map";
  }
}

}  // namespace texwarp::detail
