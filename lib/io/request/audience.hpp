// The callbacks through which a request reports warnings and progress. This library never prints.
#pragma once

#include "io/base/errors.hpp"

namespace texwarp::io {

struct Audience {
  Tell warn = tell_nobody;
  /// Gets a note on each default that was chosen for the user.
  Tell note = tell_nobody;
  /// Reports that `activity` starts, with the fraction `done` (0 to 1) of the job complete.
  /// `length` is the further fraction that the `listener`'s reports then cover.
  std::function<void(double done, std::string_view activity, double length)> show =
      [](double, std::string_view, double) {};
  /// For `Options::progress`.
  std::function<bool(double)> listener;
};

}  // namespace texwarp::io
