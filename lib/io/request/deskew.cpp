#include "io/request/deskew.hpp"

#include <cmath>

#include "io/base/grid.hpp"
#include "io/base/words.hpp"
#include "io/request/fitting.hpp"

namespace texwarp::io {

Flag deskew_flag(Deskew& deskew) {
  return {"--deskew", "DEGREES",
          "Straighten a light-sheet scan, whose planes lie at this angle to the\n"
          "stage's travel and whose z spacing is the stage's step",
          [&deskew](const std::string& value) {
            deskew.degrees = to_number(value).value_or(0);
            if (!(deskew.degrees > 0 && deskew.degrees < 180)) {
              throw UsageError(text("'", value,
                                    "' is not an angle between 0 and 180; for a stage that ",
                                    "runs the other way, give 180 less the angle"));
            }
          }};
}

Flag deskew_axis_flag(Deskew& deskew) {
  return {"--deskew-axis", "AXIS", "Along which the planes slide: y (default) or x",
          [&deskew](const std::string& value) {
            if (value != "x" && value != "y") {
              throw UsageError(text("'", value, "' is not y or x"));
            }
            deskew.axis = value == "x" ? 0 : 1;
          }};
}

ImageHeader sheared(const Deskew& deskew, ImageHeader stack) {
  if (stack.rank() != max_rank) {
    throw std::runtime_error(text("--deskew needs a stack of planes, not ", stack.summary()));
  }
  if (stack.space.scale != Scale::physical || stack.space.lacks_slice_spacing) {
    throw std::runtime_error(
        "--deskew needs the size of a pixel and the stage's step, which the file lacks; give "
        "--input-spacing X,Y,STEP in millimetres");
  }
  Geometry& grid = stack.space.geometry;
  const double radians = to_radians(deskew.degrees);
  Geometry upright = grid;
  upright.spacing[2] *= std::sin(radians);
  set_axis(grid, 2,
           std::sin(radians) * axis_of(grid, 2) +
               std::cos(radians) * axis_of(grid, deskew.axis.value_or(1)));
  stack.regular_grid = around_samples(upright, grid);
  return stack;
}

}  // namespace texwarp::io
