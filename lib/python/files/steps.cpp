// Converts between a `Transform` and the tuples from which Python builds its transform objects.
#include "files.hpp"

namespace texwarp::python {

Transform transform_of(const std::vector<StepParts>& steps) {
  Transform chain;
  for (const auto& [kind, samples, rank, rows] : steps) {
    if (!samples) {
      std::vector matrix(rank, std::vector<double>(rank + 1));
      for (int r = 0; r < rank; ++r) {
        std::copy_n(rows.at(r).begin(), rank, matrix[r].begin());
        matrix[r][rank] = rows.at(r).back();
      }
      chain.append(Affine(matrix));
      continue;
    }
    const Geometry grid = grid_of(*samples, rank, rows);
    const ImageView field = ImageView(samples->data(), type_of(*samples), grid.size,
                                      static_cast<Index>(samples->shape(4)))
                                .with_geometry(grid);
    chain.append(kind == "DisplacementField" ? Transform(DisplacementField{field})
                 : kind == "CoordinateMap"   ? Transform(CoordinateMap{field})
                                             : Transform(BSplineDeformation{field}));
  }
  return chain;
}

nb::list steps_to_python(const std::shared_ptr<const io::TransformChain>& chain) {
  nb::list steps;
  const auto add = [&](const char* kind, const ImageView& field) {
    steps.append(nb::make_tuple(kind, array_of(field, chain), rows_of(field.geometry)));
  };
  for (const detail::Step& step : detail::steps_of(chain->transform())) {
    if (const auto* displacements = std::get_if<DisplacementField>(&step)) {
      add("DisplacementField", displacements->field);
    } else if (const auto* positions = std::get_if<CoordinateMap>(&step)) {
      add("CoordinateMap", positions->map);
    } else if (const auto* spline = std::get_if<BSplineDeformation>(&step)) {
      add("BSplineDeformation", spline->control_points);
    } else {
      steps.append(nb::make_tuple("Affine", nb::none(), std::get<Affine>(step).matrix()));
    }
  }
  return steps;
}

}  // namespace texwarp::python
