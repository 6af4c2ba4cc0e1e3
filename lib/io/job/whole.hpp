// Converts and writes whole images, for programs that hold them in memory.
#pragma once

#include "io/image/named_image.hpp"

namespace texwarp::io {

struct WholeImage {
  ImageHeader header;
  Buffer frames;
};

/// Applies the image's scaling, and puts NaN where data is missing.
WholeImage with_real_values(WholeImage image);

/// Writes the image, converting its values as the format needs. If `format` is null, the extension
/// selects it.
void write_whole(const fs::path& path, const NamedImage& image, const Format* format,
                 const Tell& warn);

/// Returns `call()`, and turns its `std::runtime_error` or `std::bad_alloc` into an `Error`.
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
