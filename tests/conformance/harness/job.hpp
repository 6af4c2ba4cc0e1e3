// One call of the library, as data that can be run, printed and given to the reference.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <texwarp/options.hpp>
#include <texwarp/points.hpp>
#include <texwarp/transform.hpp>
#include <vector>

#include "conformance/harness/array.hpp"

namespace texwarp::test {

enum class Entry {
  one_call,
  in_place,  ///< One call, whose output is the image.
  interpolant,
  updated,       ///< An `Interpolant` made from other data, and then updated.
  coefficients,  ///< An `Interpolant` made from the result of `prefilter`.
};

enum class Memory { host, device };

struct Placement {
  Memory image = Memory::host;
  Memory positions = Memory::host;
  Memory outputs = Memory::host;
  bool own_stream = false;
};

struct Job {
  Array image;
  Options options;

  /// Of size {rank, count}. Without them, the job is `grid` through `transform`.
  std::optional<Array> points;
  bool points_are_indices = false;
  /// 1 for gradients, 2 for Hessians too.
  int derivatives = 0;

  Geometry grid;
  Transform transform;
  /// What the steps of `transform` borrow.
  std::vector<Array> fields;

  ElementType output_type = ElementType::float32;
  Layout output_layout = Layout::interleaved;
  /// Of the output.
  Index items = 1;
  ItemOrder item_order = ItemOrder::outermost;
  Entry entry = Entry::one_call;
  /// If there is one, it takes the place of `resample` in one call.
  std::function<void(const ImageView&, const Transform&, const ImageView&, const Options&)> call;
  Placement placement;
  /// As a share of the range, in place of the tolerance of `Precision::exact`.
  std::optional<double> tolerance;

  [[nodiscard]] int rank() const { return image.size().rank(); }
  [[nodiscard]] bool uses_interpolant() const;
  [[nodiscard]] bool computes_in_double() const;
  /// The one of `fields` that a step borrows.
  [[nodiscard]] const Array& owner_of(const ImageView& field) const;
};

struct Result {
  Array values;
  Array gradients;
  Array hessians;
  std::string path;
};

bool is_computed_in_double(ElementType input);
/// Null if the step borrows none.
ImageView* field_of(detail::Step& step);
/// `view` has the size {rank, count}.
Points points_of(const ImageView& view);

/// Into new arrays full of poison.
Result run(const Job& job);
/// The least `memory_budget` that will do, which the error for one byte names; 0 if none is needed.
std::size_t least_budget(Job job);
/// Like `run`, `transform_points` of the job's points through its transform.
Result move_points(const Job& job);

/// All that is needed to write the job again.
std::string describe(const Job& job);

}  // namespace texwarp::test
