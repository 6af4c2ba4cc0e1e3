// This program's operator new, which counts what it gives out and fails when it is told to.
#pragma once

#include <cstdint>

namespace texwarp::test {

struct Usage {
  std::int64_t blocks;
  std::int64_t bytes;
  /// Since `reset_peak`.
  std::int64_t peak_bytes;
};

Usage usage();
void reset_peak();

/// While one exists, `spared` allocations succeed and the `failing` after them do not.
class Shortage {
 public:
  Shortage(std::int64_t spared, std::int64_t failing);
  Shortage(const Shortage&) = delete;
  Shortage& operator=(const Shortage&) = delete;
  ~Shortage();

  [[nodiscard]] bool was_felt() const;

 private:
  std::int64_t first_;
};

}  // namespace texwarp::test
