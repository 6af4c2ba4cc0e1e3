// The implementation of both `CubicSpline` and `SplineSet`: a table, its copies on GPUs, and
// options.
#pragma once

#include <map>
#include <mutex>
#include <texwarp/spline_set.hpp>

#include "plan/backend.hpp"
#include "splines/lookup.hpp"
#include "splines/table.hpp"

namespace texwarp::detail {

class Splines {
 public:
  Splines(const ImageView& knots, const ImageView& values, const SplineOptions& options);
  Splines(const std::vector<SplineSet::Member>& members, const std::vector<Index>& targets,
          const SplineOptions& options);

  void sample(const ImageView& queries, const ImageView& values, const SplineCall& call) const;
  /// Returns the table's address in device memory, for a sampler of `type`.
  [[nodiscard]] const char* lend(ElementType type) const;

  [[nodiscard]] const SplineTable& table() const { return table_; }
  [[nodiscard]] Index columns() const { return columns_; }

 private:
  void check_arrays(const ImageView& queries, const ImageView& values,
                    const SplineLookup& lookup) const;
  /// Returns the table's copy on the queue's GPU, which is uploaded on first use.
  Block& copy_for(const Queue& queue) const;
  std::string_view sample_on_gpu(const SplineLookup& lookup, const Queue& queue) const;

  /// Only the device, threads, stream and paths are set.
  Options placement_;
  SplineTable table_;
  bool is_set_;
  /// The number of channels of each spline.
  Index channels_ = 1;
  Index columns_ = 0;
  /// Whether spline i writes column i, for every i.
  bool in_order_ = true;
  mutable std::mutex mutex_;
  mutable std::map<const Backend*, std::shared_ptr<Block>> copies_;
};

}  // namespace texwarp::detail
