// The calls that take a transform and no image.
#include <texwarp/fields.hpp>
#include <texwarp/resample.hpp>

#include "core/guarded.hpp"
#include "plan/arguments.hpp"
#include "plan/engine.hpp"

namespace texwarp {
namespace {

using Kind = detail::Query::Kind;

template <class... Arguments>
void answer(const Options& options, const Arguments&... arguments) {
  detail::guarded([&] {
    Options relevant = options;
    relevant.precision = Precision::exact;
    detail::execute(detail::query_request(arguments...), {relevant});
  });
}

}  // namespace

void transform_points(const Transform& transform, const Points& points, const ImageView& moved,
                      const Options& options) {
  answer(options, Kind::position, transform, points, moved);
}

void inverse_points(const Transform& transform, const Points& points, const ImageView& found,
                    const Options& options) {
  answer(options, Kind::inverse, transform, points, found);
}

void displacement_field(const Transform& transform, const ImageView& field,
                        const Options& options) {
  answer(options, Kind::position, transform, field);
}

void inverse_field(const Transform& transform, const ImageView& field, const Options& options) {
  answer(options, Kind::inverse, transform, field);
}

void jacobian_determinant(const Transform& transform, const ImageView& determinant,
                          const Options& options) {
  answer(options, Kind::determinant, transform, determinant);
}

void jacobian_determinant(const Transform& transform, const Points& points,
                          const ImageView& determinant, const Options& options) {
  answer(options, Kind::determinant, transform, points, determinant);
}

}  // namespace texwarp
