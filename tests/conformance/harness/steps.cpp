#include "conformance/harness/steps.hpp"

#include <cmath>
#include <utility>
#include <variant>

#include "reference/space.hpp"

namespace texwarp::test {
namespace {

/// Homogeneous; `perspective` bounds the last row.
std::vector<std::vector<double>> near_identity(Cases& cases, int rank, double perspective) {
  std::vector<std::vector<double>> rows(rank + 1, std::vector<double>(rank + 1));
  for (int row = 0; row <= rank; ++row) {
    for (int column = 0; column <= rank; ++column) {
      const double reach = row == rank ? perspective : column == rank ? 1.5 : 0.15;
      rows[row][column] = (row == column ? 1 : 0) + cases.uniform(-reach, reach);
    }
  }
  return rows;
}

/// On a tilted grid of its own that covers most of the image, so that its rim shows.
Array make_field(Cases& cases, const Size& image, Step step) {
  const int rank = image.rank();
  const Size size = cases.size(rank, step == Step::deformation ? 5 : 2, 9);
  Array field(size, cases.one_in(2) ? ElementType::float32 : ElementType::float64, rank,
              cases.any_of(all_layouts));
  Geometry& geometry = field.view.geometry;
  for (int axis = 0; axis < rank; ++axis) {
    const Index rim = step == Step::deformation ? 3 : 0;
    geometry.spacing[axis] = cases.uniform(0.9, 1.1) * static_cast<double>(image[axis]) /
                             static_cast<double>(size[axis] - rim);
    geometry.origin[axis] = geometry.spacing[axis] * (rim > 0 ? -1 : 0.5) + cases.uniform(-1, 0);
    geometry.direction[(axis + 1) % rank][axis] += cases.uniform(-0.1, 0.1);
  }
  const reference::Space space(geometry);
  field.generate([&](const Vector& index, Index axis) {
    return (step == Step::map ? space.point_at(index)[axis] : 0) + cases.uniform(-1.5, 1.5);
  });
  return field;
}

Affine nudged(Cases& cases, const Affine& affine, int rank) {
  reference::Linear linear{};
  Vector offset{};
  for (int row = 0; row < rank; ++row) {
    for (int column = 0; column < rank; ++column) {
      linear[row][column] = affine.matrix()[row][column] * cases.uniform(0.85, 1);
    }
    offset[row] = affine.matrix()[row][max_rank] + cases.uniform(-2, 2);
  }
  return affine_of(rank, linear, offset);
}

}  // namespace

void append(Cases& cases, Job& job, Step step) {
  if (step == Step::affine) {
    job.transform.append(Affine(Matrix(near_identity(cases, job.rank(), 0))));
  } else if (step == Step::projective) {
    job.transform.append(Projective{near_identity(cases, job.rank(), 0.004)});
  } else {
    const ImageView field = job.fields.emplace_back(make_field(cases, job.image.size(), step)).view;
    if (step == Step::displacement) {
      job.transform.append(DisplacementField{field});
    } else if (step == Step::deformation) {
      job.transform.append(BSplineDeformation{field});
    } else {
      job.transform.append(CoordinateMap{field});
    }
  }
}

Job with_new_image(Cases& cases, Job job) {
  const std::vector<Exact> samples = job.image.elements();
  job.image = job.image.batch_like(2, ItemOrder::padded).item(cases.integer(0, 1));
  job.image.generate([&](const Vector&, Index) { return cases.any_of(samples); });
  return job;
}

Job with_new_numbers(Cases& cases, Job job, StepSet which) {
  std::vector<detail::Step> steps = detail::steps_of(std::exchange(job.transform, {}));
  for (std::size_t i = 0; i < steps.size(); ++i) {
    if (!which[i]) {
      job.transform.append(steps[i]);
    } else if (ImageView* view = field_of(steps[i])) {
      const Array old = job.owner_of(*view);
      const Array& field = job.fields.emplace_back(old.clone());
      field.generate([&](const Vector& at, Index axis) {
        const Cell cell{std::lround(at[0]), std::lround(at[1]), std::lround(at[2])};
        return old.at(cell, axis) + cases.uniform(-1, 1);
      });
      view->data = field.view.data;
      job.transform.append(steps[i]);
    } else if (const auto* affine = std::get_if<Affine>(&steps[i])) {
      job.transform.append(nudged(cases, *affine, job.rank()));
    } else {
      append(cases, job, Step::projective);
    }
  }
  return job;
}

}  // namespace texwarp::test
