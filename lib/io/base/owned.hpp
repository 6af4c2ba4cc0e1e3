#pragma once

#include <memory>
#include <new>

namespace texwarp::io {

/// An object of a C library, with the function that frees it.
template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

/// Throws `std::bad_alloc` for a null pointer.
template <class T>
Owned<T> owned(T* made, void (*release)(T*)) {
  if (made == nullptr) {
    throw std::bad_alloc();
  }
  return {made, release};
}

}  // namespace texwarp::io
