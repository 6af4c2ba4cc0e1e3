// Tensors that arrive as DLPack capsules.
#include <nanobind/ndarray.h>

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

/// Keeps a tensor from its producer's allocator. A capsule that is refused still owns its tensor.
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
      // What is written to a copy never reaches the caller's array.
      writable_ = (head->flags & (read_only_flag | copied_flag)) == 0;
    }
    if (!nb::try_cast(capsule, array_)) {
      throw Error(ErrorCode::invalid_argument, "it gave no capsule with an unused tensor");
    }
  }

  /// The address; the type's code, bits and lanes; the shape; the strides in elements; and whether
  /// it may be written.
  [[nodiscard]] nb::tuple describe() const {
    std::vector<Index> shape;
    std::vector<Index> strides;
    for (std::size_t a = 0; a < array_.ndim(); ++a) {
      shape.push_back(static_cast<Index>(array_.shape(a)));
      strides.push_back(array_.stride(a));
    }
    const nb::dlpack::dtype type = array_.dtype();
    return nb::make_tuple(reinterpret_cast<Address>(array_.data()),
                          nb::make_tuple(int{type.code}, int{type.bits}, int{type.lanes}), shape,
                          strides, writable_);
  }

 private:
  nb::ndarray<nb::ro> array_;
  bool writable_ = true;
};

}  // namespace

void bind_dlpack(nb::module_& module) {
  nb::class_<Tensor>(module, "Tensor")
      .def(nb::init<nb::handle>())
      .def("describe", &Tensor::describe);
}

}  // namespace texwarp::python
