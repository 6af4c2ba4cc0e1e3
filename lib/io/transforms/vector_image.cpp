#include "io/transforms/vector_image.hpp"

#include "io/transforms/transform_chain.hpp"
#include "platform/thread_pool.hpp"

namespace texwarp::io {
namespace {

Index offset_of(const ImageView& view, const std::array<Index, max_rank>& index, Index channel) {
  Index offset = channel * view.channel_stride;
  for (int axis = 0; axis < view.rank(); ++axis) {
    offset += index[axis] * view.strides[axis];
  }
  return offset;
}

}  // namespace

VectorImage VectorImage::read(const fs::path& path, ImageReader& reader, int rank) {
  const ImageHeader& header = reader.header();
  const Index components = header.channels * header.frames();
  if (components < 2 || components > max_rank ||
      (components == 2 && header.geometry().size[2] > 1)) {
    throw FileError(path, "a displacement field needs one component for each axis; this is ",
                    header.summary());
  }
  if (components != rank) {
    throw FileError(path, rank_mismatch(text(components), rank));
  }
  expect_room(path, header, header.frames());
  const auto values = std::make_shared<Buffer>(reader.read(header.frames()));
  ElementType type = header.type;
  if (is_integer(type) || !header.scaling.is_identity()) {
    expect_room(path, {.space = header.space, .type = ElementType::float64}, rank);
    *values = real_values(*values, type, header.scaling, ElementType::float64);
    type = ElementType::float64;
  }
  const Geometry grid = with_rank(header.geometry(), rank);
  const ImageView view = ImageView(values->as<void>(), type, grid.size, rank).with_geometry(grid);
  return {header.frames() > 1 ? view.planar() : view, values};
}

Vector VectorImage::at(const std::array<Index, max_rank>& index) const {
  Vector vector{};
  visit_reals(view, [&](auto values) {
    for (Index c = 0; c < view.channels; ++c) {
      vector[c] = values[offset_of(view, index, c)];
    }
  });
  return vector;
}

void VectorImage::change_each(
    const std::function<Vector(const Vector&, const Vector&)>& change) const {
  const Size& size = view.size();
  const Affine to_point = index_to_point(view.geometry);
  const Vector step = step_along(view.geometry, 0);
  detail::parallel_for(size[1] * size[2], 0, [&](Index row, int /*worker*/) {
    std::array<Index, max_rank> index{0, row % size[1], row / size[1]};
    const Vector first =
        to_point({0, static_cast<double>(index[1]), static_cast<double>(index[2])});
    visit_reals(view, [&]<class T>(std::span<T> values) {
      for (; index[0] < size[0]; ++index[0]) {
        const Vector changed = change(first + static_cast<double>(index[0]) * step, at(index));
        for (Index c = 0; c < view.channels; ++c) {
          values[offset_of(view, index, c)] = static_cast<T>(changed[c]);
        }
      }
    });
  });
}

}  // namespace texwarp::io
