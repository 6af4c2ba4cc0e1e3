// Affine algebra, and chains of steps.
#include <functional>
#include <span>

#include "module.hpp"

namespace texwarp::python {
namespace {

using Matrices = nb::ndarray<nb::numpy, double>;

/// One affine, or one per item of a batch. Products and inverses work in either axis order, so
/// `each` stays in NumPy's, and only `chain` is in the library's.
struct Affines {
  std::vector<Affine> each;
  bool per_item = false;
  Transform chain;
};

/// Calls `make(i)` for each item, and names the item in an error.
template <class Make>
auto for_items(std::size_t count, bool per_item, const Make& make) {
  std::vector<decltype(make(0))> each;
  try {
    while (each.size() < count) {
      each.push_back(make(each.size()));
    }
  } catch (const Error& error) {
    const std::string item = per_item ? "item " + std::to_string(each.size()) + ": " : "";
    throw Error(error.code(), item + error.what());
  }
  return each;
}

/// Calls `make` with the one matrix of `given`, or with each along its first axis.
template <class Make>
auto for_matrices(const Doubles& given, const Make& make) {
  const std::size_t axes = given.ndim();
  if ((axes != 2 && axes != 3) || given.size() == 0) {
    const std::vector shape(given.shape_ptr(), given.shape_ptr() + axes);
    raise("ArgumentError", nb::str("matrix has the shape {}; it must be one matrix, or one an item")
                               .format(nb::tuple(nb::cast(shape))));
  }
  const std::size_t columns = given.shape(axes - 1);
  std::vector<std::span<const double>> rows(given.shape(axes - 2));
  return for_items(axes == 3 ? given.shape(0) : 1, axes == 3, [&](std::size_t item) {
    for (std::size_t r = 0; r < rows.size(); ++r) {
      rows[r] = {given.data() + (item * rows.size() + r) * columns, columns};
    }
    return make(Matrix(rows));
  });
}

/// An entry of the affine's homogeneous matrix, which is (rank + 1) x (rank + 1).
double entry_of(const Affine& affine, int row, int column) {
  if (row == affine.rank()) {
    return column == row ? 1 : 0;
  }
  return affine.matrix()[row][column == affine.rank() ? max_rank : column];
}

auto array_of(const Affines& affines) {
  const int rank = affines.each.front().rank();
  std::vector<double> entries;
  for (const Affine& affine : affines.each) {
    for (int k = 0; k < (rank + 1) * (rank + 1); ++k) {
      entries.push_back(entry_of(affine, k / (rank + 1), k % (rank + 1)));
    }
  }
  const auto side = static_cast<std::size_t>(rank) + 1;
  const std::array shape{affines.each.size(), side, side};
  const std::size_t axes = affines.per_item ? 3 : 2;
  return Matrices(entries.data(), axes, &shape[3 - axes]).cast(nb::rv_policy::copy);
}

auto product_of(const Affines& first, const Affines& next) {
  const std::size_t ours = first.each.size();
  const std::size_t theirs = next.each.size();
  if (ours != theirs && ours != 1 && theirs != 1) {
    raise("ArgumentError", nb::str("{} items cannot follow {}").format(theirs, ours));
  }
  const auto product = [&](std::size_t i) {
    return first.each[i % ours].then(next.each[i % theirs]);
  };
  const bool per_item = first.per_item || next.per_item;
  return array_of({for_items(std::max(ours, theirs), per_item, product), per_item});
}

auto inverse_of(const Affines& affines) {
  const auto inverse = [&](std::size_t i) { return affines.each[i].inverse(); };
  return array_of({for_items(affines.each.size(), affines.per_item, inverse), affines.per_item});
}

Vector padded(std::vector<double> values) {
  values.resize(max_rank);
  return {values[0], values[1], values[2]};
}

auto from_linear(const Doubles& linear, const std::vector<double>& offset,
                 const std::vector<double>& centre) {
  if (linear.ndim() != 2) {
    raise("ArgumentError",
          nb::str("linear has {} axes; it must be a matrix").format(linear.ndim()));
  }
  return array_of({for_matrices(linear, [&](const Matrix& matrix) {
    return Affine::from_linear(matrix, padded(offset), padded(centre));
  })});
}

auto rotation(double radians, const std::vector<double>& centre,
              const std::optional<Vector>& axis) {
  return array_of({{axis ? Affine::rotation(*axis, radians, padded(centre))
                         : Affine::rotation(radians, padded(centre))}});
}

/// Reverses the axes of a homogeneous matrix; its last row and column stay last.
template <class Entry>
Matrix reversed(int rows, int columns, const Entry& entry) {
  const auto from = [](int i, int count) { return i == count - 1 ? i : count - 2 - i; };
  std::vector entries(rows, std::vector<double>(columns));
  for (int r = 0; r < rows; ++r) {
    for (int c = 0; c < columns; ++c) {
      entries[r][c] = entry(from(r, rows), from(c, columns));
    }
  }
  return entries;
}

template <class Step>
Transform step_of(std::vector<Step> each) {
  return each.size() == 1 ? Transform(each.front()) : PerItem{std::move(each)};
}

void make_affines(Affines* affines, const Doubles& given) {
  std::vector each = for_matrices(given, [](const Matrix& matrix) { return Affine(matrix); });
  Transform chain = step_of(for_items(each.size(), false, [&](std::size_t i) {
    const int side = each[i].rank() + 1;
    return Affine(reversed(side, side, std::bind_front(entry_of, each[i])));
  }));
  new (affines) Affines{std::move(each), given.ndim() == 3, std::move(chain)};
}

void add_projectives(Transform& chain, const Doubles& matrices) {
  chain.append(step_of(for_matrices(matrices, [](const Matrix& matrix) {
    return Projective{reversed(matrix.rows(), matrix.columns(), matrix)};
  })));
}

template <class Field>
void add_field(Transform& chain, const ImageView& field) {
  chain.append(Field{with_x_first(field)});
}

}  // namespace

void bind_transforms(nb::module_& module) {
  nb::class_<Transform>(module, "Chain")
      .def(nb::init<>())
      .def("append", [](Transform& chain, const Transform& next) { chain.append(next); })
      .def("add_projectives", add_projectives)
      .def("add_displacements", add_field<DisplacementField>)
      .def("add_control_points", add_field<BSplineDeformation>)
      .def("add_coordinates", add_field<CoordinateMap>)
      .def("add_summed",
           [](Transform& chain, const ImageView& control_points, const ImageView& field) {
             chain.append(
                 detail::DeformationAndField{with_x_first(control_points), with_x_first(field)});
           })
      .def("add_held_affine",
           [](Transform& chain, const ImageView& matrix) {
             chain.append(detail::HeldAffine{matrix});
           })
      .def("add_slices", [](Transform& chain, const std::vector<double>& positions) {
        chain.append(SlicePositions{positions});
      });
  nb::class_<Affines>(module, "Affines")
      .def("__init__", make_affines)
      .def_ro("chain", &Affines::chain)
      .def_static("from_linear", from_linear)
      .def_static("rotation", rotation, nb::arg(), nb::arg(), nb::arg().none())
      .def_prop_ro("items", [](const Affines& all) { return all.per_item ? all.each.size() : 0; })
      .def("matrix", array_of)
      .def("then", product_of)
      .def("inverse", inverse_of);
}

}  // namespace texwarp::python
