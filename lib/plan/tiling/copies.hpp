// Planning runs on the host, so it brings there what it must read.
#pragma once

#include "core/host_array.hpp"
#include "plan/backend.hpp"

namespace texwarp::detail {

/// A back end, and where on it the work goes.
struct Place {
  const Backend& backend;
  Context context;

  [[nodiscard]] bool holds_on_gpu(const Array& array) const;
  /// Whether a job here takes a copy of the array.
  [[nodiscard]] bool stages(const Array& array) const;
};

/// The arrays have one type and shape, and their axes have one order in memory.
void copy_array(const Array& from, const Array& to, const Place& place);

cpu::HostArray host_copy(const Array& array, const Place& place);

/// `start`, widened by the finite elements.
Range range_of(const Array& array, Range start, const Place& place);

/// A job whose points and fields the host can read.
class ReadableJob {
 public:
  ReadableJob(Job job, const Place& place);

  [[nodiscard]] const Job& job() const { return job_; }

 private:
  Job job_;
  std::vector<cpu::HostArray> copies_;
};

}  // namespace texwarp::detail
