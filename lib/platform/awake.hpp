#pragma once

namespace texwarp::detail {

/// While one exists, the pool's threads spin for a moment before they sleep. It is for a series of
/// loops that are each over in about the time that it takes to wake the threads.
class KeepThreadsAwake {
 public:
  KeepThreadsAwake();
  KeepThreadsAwake(const KeepThreadsAwake&) = delete;
  KeepThreadsAwake& operator=(const KeepThreadsAwake&) = delete;
  ~KeepThreadsAwake();
};

}  // namespace texwarp::detail
