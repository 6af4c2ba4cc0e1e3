#pragma once

#include <texwarp/transform.hpp>
#include <vector>

#include "ants/arguments.hpp"
#include "io/transforms/transform_chain.hpp"
#include "messages.hpp"

namespace texwarp::cli::ants {

/// All the transforms that `-t` names, read from their files and inverted where asked.
class TransformStack {
 public:
  struct Entry {
    TransformFile file;
    /// A kind of transform that the library lacks becomes a `CoordinateMap`, which also includes
    /// all the transforms before it.
    Transform transform;
  };

  /// The transform will be applied to the points of `grid`.
  TransformStack(const Arguments& arguments, const Geometry& grid);

  /// The entries in the order in which they act. `identity` has no entry.
  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }
  [[nodiscard]] const Transform& transform() const { return chain_.transform(); }

 private:
  /// Owns the fields that the entries' transforms point to.
  TransformChain chain_;
  std::vector<Entry> entries_;
};

}  // namespace texwarp::cli::ants
