#include "io/job/modulation.hpp"

#include <cmath>

#include "io/base/errors.hpp"
#include "io/base/memory.hpp"
#include "io/transforms/jacobian.hpp"

namespace texwarp::io {

Modulation::Modulation(const ImageHeader& image, const TransformSteps& steps, const Geometry& grid,
                       const Options& options) {
  if (image.content == Content::labels || image.content == Content::colour || options.argmax) {
    throw UsageError("--modulate is for amounts, and not for labels or colours");
  }
  expect_memory(sizeof(float) * static_cast<double>(grid.size.count()), "--modulate");
  determinants_.resize(grid.size.count());
  jacobian_of(steps, ImageView(determinants_, grid.size).with_geometry(grid), options);
}

void Modulation::apply(const ImageView& frame, const Affine& own, const Buffer& inside) const {
  const auto column = [&](const Vector& axis) { return own(axis) - own({}); };
  const double shared = determinant({column({1, 0, 0}), column({0, 1, 0}), column({0, 0, 1})});
  visit_reals(frame, [&]<class T>(std::span<T> values) {
    for (std::size_t i = 0; i < determinants_.size(); ++i) {
      if (inside.data()[i] != std::byte{} && std::isfinite(determinants_[i])) {
        for (T& value : values.subspan(i * frame.channels, frame.channels)) {
          value *= static_cast<T>(std::abs(shared * determinants_[i]));
        }
      }
    }
  });
}

}  // namespace texwarp::io
