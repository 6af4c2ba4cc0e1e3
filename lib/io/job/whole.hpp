// Whole images between files and memory, for programs that hold them.
#pragma once

#include "io/image/named_image.hpp"

namespace texwarp::io {

struct WholeImage {
  ImageHeader header;
  Buffer frames;
};

/// With its scaling applied, and NaN where data is missing.
WholeImage with_real_values(WholeImage image);

/// Converts the values as the format needs. `format` may be null.
void write_whole(const fs::path& path, const NamedImage& image, const Format* format,
                 const Tell& warn);

/// Returns `call()`, and makes any failure an `Error`.
template <class Call>
auto reporting(const Call& call) {
  try {
    return call();
  } catch (const Error&) {
    throw;
  } catch (const std::bad_alloc&) {
    throw Error(ErrorCode::out_of_memory, "out of memory");
  } catch (const std::runtime_error& error) {
    throw Error(ErrorCode::invalid_argument, error.what());
  }
}

}  // namespace texwarp::io
