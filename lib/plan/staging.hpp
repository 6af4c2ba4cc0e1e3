// Brings a call's host arrays to its device, and its results back.
#pragma once

#include <map>

#include "plan/backend.hpp"

namespace texwarp::detail {

/// Whether a job needs the values that its output held.
enum class Earlier { are_lost, count };

/// Arrays that the back end reads where they lie pass through. The copies are in the scratch.
class Staging {
 public:
  explicit Staging(const Queue& queue) : queue_(queue) {}

  Array input(const Array& array);
  /// With `Outside::keep`, elements that the job does not write must keep their values.
  Array output(const Array& array, Earlier values);
  /// All its arrays. The result lives as long as this object and `request` do.
  const Request& stage(const Request& request);

  /// Copies the inputs, runs `work`, and waits for the outputs if any are staged.
  void around(FunctionRef<void(const Queue&)> work) const;

 private:
  struct Transfer {
    Array host;
    Array packed;
  };
  Array place(const Array& array, std::vector<Transfer>& transfers);

  const Queue& queue_;
  std::vector<Transfer> inputs_;
  std::vector<Transfer> outputs_;
  bool outputs_are_read_ = false;
  bool overwrites_image_ = false;
  /// By address, so that many crops of one image upload it once.
  std::map<const void*, Transfer> seen_;
  std::unique_ptr<Request> staged_;
};

}  // namespace texwarp::detail
