// Bindings for DLPack tensors, image views and geometries.
#include "module.hpp"

namespace texwarp::python {
namespace {

/// The start of DLPack's `DLManagedTensorVersioned`. nanobind neither checks its version nor shows
/// its flags.
struct VersionedHead {
  std::uint32_t major;
  std::uint32_t minor;
  void* manager;
  void* deleter;
  std::uint64_t flags;
};
constexpr const char* versioned_name = "dltensor_versioned";
constexpr std::uint64_t read_only_flag = 1;
constexpr std::uint64_t copied_flag = 2;

/// Owns a DLPack tensor, so that its producer cannot reuse the memory. If the constructor throws,
/// the capsule still owns the tensor.
class Tensor {
 public:
  explicit Tensor(nb::handle capsule) {
    if (PyCapsule_IsValid(capsule.ptr(), versioned_name) != 0) {
      const auto* head =
          static_cast<const VersionedHead*>(PyCapsule_GetPointer(capsule.ptr(), versioned_name));
      if (head->major != 1) {
        throw Error(ErrorCode::invalid_argument,
                    "its version is " + std::to_string(head->major) + ", not 1");
      }
      // If the producer made a copy, writing to it would not change the caller's array.
      writable_ = (head->flags & (read_only_flag | copied_flag)) == 0;
    }
    if (!nb::try_cast(capsule, array_)) {
      throw Error(ErrorCode::invalid_argument, "it gave no capsule with an unused tensor");
    }
  }

  /// The address; the type's code, bits and lanes; the shape; the strides in elements; and whether
  /// it may be written.
  [[nodiscard]] auto describe() const {
    const nb::dlpack::dtype type = array_.dtype();
    return std::tuple(reinterpret_cast<Address>(array_.data()),
                      std::tuple<int, int, int>(type.code, type.bits, type.lanes),
                      std::vector(array_.shape_ptr(), array_.shape_ptr() + array_.ndim()),
                      std::vector(array_.stride_ptr(), array_.stride_ptr() + array_.ndim()),
                      writable_);
  }

 private:
  nb::ndarray<nb::ro> array_;
  bool writable_ = true;
};

/// The address of a host array's data. Asking NumPy for it takes ten times as long.
Address address_of(nb::handle array) {
  Py_buffer buffer;
  if (PyObject_GetBuffer(array.ptr(), &buffer, PyBUF_STRIDES) != 0) {
    throw nb::python_error();
  }
  const auto address = reinterpret_cast<Address>(buffer.buf);
  PyBuffer_Release(&buffer);
  return address;
}

/// `strides` are in bytes. `axes` has a letter for each axis: s for space, c for channels and i for
/// items.
void make_image(ImageView* image, Address address, int type, const Lengths& shape,
                const Lengths& strides, const char* axes, const Geometry* geometry) {
  const auto element = static_cast<ElementType>(type);
  std::array<Index, max_rank> lengths{};
  std::array<Index, max_rank> steps{};
  std::pair<Index, Index> channels{1, 1};
  std::pair<Index, Index> items{1, 0};
  int rank = 0;
  for (auto a = static_cast<Index>(shape.size()) - 1; a >= 0; --a) {
    const std::pair axis{nb::cast<Index>(shape[a]),
                         nb::cast<Index>(strides[a]) / static_cast<Index>(size_of(element))};
    if (axes[a] == 'c') {
      channels = axis;
    } else if (axes[a] == 'i') {
      items = axis;
    } else {
      std::tie(lengths.at(rank), steps.at(rank)) = axis;
      ++rank;
    }
  }
  const ImageView view =
      ImageView(pointer_at<void*>(address), element, Size::of_rank(rank, lengths), channels.first)
          .with_strides(steps, channels.second)
          .batch(items.first, items.second);
  new (image) ImageView(geometry != nullptr ? view.with_geometry(*geometry) : view);
}

/// `direction` has a row for each coordinate of `origin`, and a column for each axis.
void make_geometry(Geometry* geometry, const std::vector<Index>& shape,
                   const std::vector<double>& spacing, const std::vector<double>& origin,
                   const Doubles& direction) {
  Geometry made{size_from(shape), x_first(spacing, 1.0), x_first(origin)};
  const double* entry = direction.data() + direction.size();
  for (std::size_t r = 0; r < origin.size(); ++r) {
    for (std::size_t a = 0; a < shape.size(); ++a) {
      made.direction.at(r)[a] = *--entry;
    }
  }
  // `point_at` is called only because it throws if the geometry is not valid.
  static_cast<void>(made.point_at({}));
  new (geometry) Geometry(made);
}

/// Returns the spacing, origin and direction in NumPy's axis order. `space` is the number of
/// coordinates of a point.
auto placing_of(const Geometry& geometry, int space) {
  const auto listed = [](const Vector& values, int count) {
    return std::vector(values.rend() - count, values.rend());
  };
  const int rank = geometry.size.rank();
  std::vector<std::vector<double>> direction;
  for (int r = space - 1; r >= 0; --r) {
    direction.push_back(listed(geometry.direction.at(r), rank));
  }
  return std::tuple(listed(geometry.spacing, rank), listed(geometry.origin, space), direction);
}

}  // namespace

ImageView with_x_first(ImageView vectors) {
  const Index last = vectors.size().count() > 0 ? vectors.channels - 1 : 0;
  vectors.data = static_cast<std::byte*>(vectors.data) +
                 last * vectors.channel_stride * static_cast<Index>(size_of(vectors.type));
  vectors.channel_stride = -vectors.channel_stride;
  return vectors;
}

Points points_of(const ImageView& table, bool indices) {
  const ImageView vectors = with_x_first(table);
  Points points;
  points.type = vectors.type;
  points.rank = static_cast<int>(vectors.channels);
  points.count = vectors.size()[0];
  points.stride = vectors.strides[0];
  points.indices = indices;
  for (int a = 0; a < points.rank && a < max_rank && points.count > 0; ++a) {
    points.axes[a] = static_cast<const std::byte*>(vectors.data) +
                     a * vectors.channel_stride * static_cast<Index>(size_of(vectors.type));
  }
  return points;
}

void bind_arrays(nb::module_& module) {
  module.def("address_of", address_of);
  nb::class_<Tensor>(module, "Tensor")
      .def(nb::init<nb::handle>())
      .def("describe", &Tensor::describe);
  nb::class_<Geometry>(module, "Geometry")
      .def("__init__", make_geometry)
      .def_static("from_extent",
                  [](const std::vector<Index>& shape, const std::vector<double>& first,
                     const std::vector<double>& last) {
                    return Geometry::from_extent(size_from(shape), x_first(first), x_first(last));
                  })
      .def("placing", placing_of);
  nb::class_<ImageView>(module, "Image")
      .def("__init__", make_image, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(),
           nb::arg().none())
      .def("at", [](ImageView image, Address address) {
        image.data = pointer_at<void*>(address);
        return image;
      });
}

}  // namespace texwarp::python
