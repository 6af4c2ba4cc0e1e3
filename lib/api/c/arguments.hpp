// Converts the structs of the C interface to the library's own types.
#pragma once

#include <texwarp/texwarp.h>

#include <string_view>
#include <texwarp/image_view.hpp>
#include <texwarp/options.hpp>
#include <texwarp/points.hpp>

#include "core/fail.hpp"

namespace texwarp::detail::c {

/// Dereferences the pointer, or throws if it is null. `what` names the argument in the message.
template <class T>
T& required(T* pointer, std::string_view what) {
  if (pointer == nullptr) {
    reject(what, " is null");
  }
  return *pointer;
}

ImageView view_of(const texwarp_image* given, std::string_view what);
Points points_of(const texwarp_points* given);
Options options_of(const texwarp_options* given);

}  // namespace texwarp::detail::c
