// The layouts that a Plan was made for, against which it checks the arguments of each run.
#pragma once

#include <texwarp/transform.hpp>

namespace texwarp::detail {

/// A step that is not affine, and its field if it has one.
struct StepLayout {
  std::string_view kind;
  ImageView field;
};

class Layouts {
 public:
  Layouts(const ImageView& image, const Transform& transform, const ImageView& output);

  /// Throws if a layout differs from the planned one, and says which.
  void check(const ImageView& image, const Transform& transform, const ImageView& output) const;

 private:
  ImageView image_;
  ImageView output_;
  std::vector<StepLayout> steps_;
};

}  // namespace texwarp::detail
