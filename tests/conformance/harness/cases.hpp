// Draws seeded random jobs that suit a route. A test then sets whatever it is about.
#pragma once

#include <cstdint>
#include <iterator>
#include <string_view>

#include "conformance/harness/route.hpp"

namespace texwarp::test {

/// Whatever is left out is drawn.
struct Recipe {
  std::optional<int> rank;
  std::optional<Size> size;
  std::optional<ElementType> type;
  std::optional<Kernel> kernel;
  /// Drawn for each axis on its own.
  std::optional<Boundary> boundary;
  std::optional<Index> channels;
  std::optional<Layout> layout;
  std::optional<Pattern> pattern;
};

class Cases {
 public:
  Cases(Route route, std::string_view seed);

  /// In [low, high).
  double uniform(double low, double high);
  /// In [low, high].
  Index integer(Index low, Index high);
  bool one_in(Index n) { return integer(1, n) == 1; }
  template <class Choices>
  auto any_of(const Choices& choices) {
    return choices[integer(0, std::ssize(choices) - 1)];
  }

  /// White noise over the whole range of the type (or a few ids, for `label`), read in and around
  /// the image. The entry point, the kinds of memory and the stream are drawn too.
  Job draw(const Recipe& recipe = {});

  /// Each of `rank` lengths is in [low, high].
  Size size(int rank, Index low, Index high);
  /// Also draws a fill value in the same interval.
  void fill_with_noise(Job& job, Exact low, Exact high);

  /// New positions, as many as `output` has cells, that reach `margin` samples past the image.
  void cover(Job& job, Pattern pattern, const Size& output, double margin);
  /// The grid `output` through `affine`; on a route that takes only points, the same as points.
  void through(Job& job, const Affine& affine, const Size& output);
  /// Points of the given type.
  void at_points(Job& job, const std::vector<Vector>& points,
                 ElementType type = ElementType::float64);

  /// Anisotropic, and unless `pattern` is aligned also rotated, sheared and maybe left-handed.
  Geometry geometry(const Size& size, Pattern pattern);
  /// Gives the image and the grid such geometries, and moves the positions with them.
  void place_in_space(Job& job, Pattern pattern);

 private:
  std::uint64_t next();
  void fill_with_ids(const Job& job);
  void scatter(Job& job, Index count, double margin);

  Route route_;
  std::uint64_t state_ = 0;
};

/// The rows past `rank` are ignored.
Affine affine_of(int rank, const std::array<Vector, max_rank>& linear, const Vector& offset);
/// From the indices of a grid to its points.
Affine affine_of(const Geometry& geometry);
/// The middle of a grid, in indices.
Vector middle_of(const Size& size);
Size cube(int rank, Index length);

}  // namespace texwarp::test
