// One call of each kind and path on the CPU, with all of its arguments made beforehand.
#pragma once

#include <functional>
#include <string>
#include <texwarp/texwarp.hpp>
#include <vector>

namespace texwarp::test {

class Calls {
 public:
  /// The image, the output and the points all have `size.count()` elements.
  explicit Calls(const Size& size);
  Calls(const Calls&) = delete;
  Calls& operator=(const Calls&) = delete;
  ~Calls() = default;

  struct Call {
    std::string name;
    /// Allocates only inside the library, and writes `output`.
    std::function<void()> run;
    /// Whether it first copies `image()` to `output`, and reads that.
    bool onto_itself = false;
  };
  std::vector<Call> all;
  /// Within [0, 1], but for overshoot.
  std::vector<float> output;

  [[nodiscard]] const std::vector<float>& image() const { return image_; }

 private:
  void add_grid(const std::string& name, const ImageView& from, const Transform& transform,
                Options options);
  /// Less than the coefficients of the whole image take, with their halo.
  [[nodiscard]] std::size_t tight_budget() const { return sizeof(float) * image_.size(); }
  void add_points();
  void add_splines();

  Size size_;
  std::vector<float> image_;
  /// Three an element.
  std::vector<float> points_;
  std::vector<float> gradients_;
  std::vector<double> knots_;
};

}  // namespace texwarp::test
