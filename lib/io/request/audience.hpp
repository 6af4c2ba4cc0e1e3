// Whom a request tells how it goes. This library never prints.
#pragma once

#include "io/base/errors.hpp"

namespace texwarp::io {

struct Audience {
  Tell warn = tell_nobody;
  /// Says what was chosen where the user named nothing.
  Tell note = tell_nobody;
  /// `done` is from 0 to 1. The activity takes it `length` further, as the `listener` is told.
  std::function<void(double done, std::string_view activity, double length)> show =
      [](double, std::string_view, double) {};
  /// For `Options::progress`.
  std::function<bool(double)> listener;
};

}  // namespace texwarp::io
