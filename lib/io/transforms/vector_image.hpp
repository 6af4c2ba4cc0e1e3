// The vectors of a warp that is stored as an image, whatever they mean.
#pragma once

#include "io/base/grid.hpp"
#include "io/image/image_file.hpp"

namespace texwarp::io {

struct VectorImage {
  /// float32 or float64, with a channel for each axis.
  ImageView view;
  std::shared_ptr<const Buffer> storage;

  /// Reads the whole image, whose channels or frames are the components. Errors name `path`.
  static VectorImage read(const fs::path& path, ImageReader& reader, int rank);

  [[nodiscard]] Vector at(const std::array<Index, max_rank>& index) const;

  /// Replaces each vector by `change(its point, the vector)`.
  void change_each(const std::function<Vector(const Vector&, const Vector&)>& change) const;
};

}  // namespace texwarp::io
