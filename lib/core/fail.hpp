// Throws an Error whose message is its arguments, streamed.
#pragma once

#include <sstream>
#include <texwarp/error.hpp>
#include <texwarp/geometry.hpp>

namespace texwarp::detail {

inline std::ostream& operator<<(std::ostream& out, const Size& size) {
  for (int a = 0; a < size.rank(); ++a) {
    out << (a > 0 ? "x" : "") << size[a];
  }
  return size.rank() == 0 ? out << "(none)" : out;
}

inline char axis_name(int axis) { return "xyz"[axis]; }

template <class... Parts>
[[noreturn]] void fail(ErrorCode code, const Parts&... parts) {
  std::ostringstream message;
  message.precision(12);
  (message << ... << parts);
  throw Error(code, message.str());
}

template <class... Parts>
[[noreturn]] void reject(const Parts&... parts) {
  fail(ErrorCode::invalid_argument, parts...);
}

template <class... Parts>
[[noreturn]] void refuse(const Parts&... parts) {
  fail(ErrorCode::unsupported, parts...);
}

}  // namespace texwarp::detail
