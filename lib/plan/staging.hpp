// Copies a call's host arrays to its device, and its results back.
#pragma once

#include <map>

#include "plan/backend.hpp"

namespace texwarp::detail {

/// Whether the job needs the values that its output held before the call.
enum class Earlier { are_lost, count };

/// Replaces arrays with copies in the scratch. Those that the back end can use directly are
/// returned unchanged.
class Staging {
 public:
  explicit Staging(const Queue& queue) : queue_(queue) {}

  Array input(const Array& array);
  /// With `Outside::keep`, elements that the job does not write must keep their values.
  Array output(const Array& array, Earlier values);
  /// Stages all arrays of the request. The result is valid while both this object and `request`
  /// live.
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
  /// The inputs staged so far, by address, so that an image that many items read is uploaded once.
  std::map<const void*, Transfer> seen_;
  std::unique_ptr<Request> staged_;
};

}  // namespace texwarp::detail
