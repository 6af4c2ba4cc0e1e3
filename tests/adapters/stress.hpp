// Wild numbers, many rounds and little memory, for the tests of both adapters.
#pragma once

#include <malloc.h>
#include <sys/resource.h>

#include <cmath>
#include <cstddef>
#include <fstream>
#include <random>
#include <string>

#include "support/environment.hpp"

namespace texwarp::test {

inline int rounds(int everyday) {
  return is_set("TEXWARP_TEST_THOROUGH") ? 100 * everyday : everyday;
}

/// Zero, not finite, or of an absurd size. No two are equal in size, so none cancel.
inline double wild_number(std::mt19937_64& random) {
  constexpr double sizes[] = {0, NAN, INFINITY, 1e-310, 1e-30, 7e4, 0x1p31, 0x1p63, 1e30, 1e300};
  const double size = sizes[random() % std::size(sizes)];
  const double factor = std::uniform_real_distribution(0.5, 2.0)(random);
  return (random() % 2 == 0 ? size : -size) * factor;
}

/// How much the heap grows for each call of `cycle`, once it is warm. A leak is at least 32 bytes.
template <class Cycle>
double bytes_kept_by(Cycle cycle, int count) {
  const auto after_a_run = [&] {
    for (int i = 0; i < count; ++i) {
      cycle();
    }
    const struct mallinfo2 heap = mallinfo2();
    return static_cast<double>(heap.uordblks + heap.hblkhd);
  };
  const double warm = after_a_run();
  return (after_a_run() - warm) / count;
}

/// While one exists, the process can take only `spare` more bytes.
class MemoryCap {
 public:
  explicit MemoryCap(rlim_t spare) {
    std::ifstream status("/proc/self/status");
    for (std::string word; status >> word && word != "VmData:";) {
    }
    rlim_t kibibytes = 0;
    status >> kibibytes;
    getrlimit(RLIMIT_DATA, &before_);
    const rlimit capped{kibibytes * 1024 + spare, before_.rlim_max};
    setrlimit(RLIMIT_DATA, &capped);
  }
  MemoryCap(const MemoryCap&) = delete;
  MemoryCap& operator=(const MemoryCap&) = delete;
  ~MemoryCap() { setrlimit(RLIMIT_DATA, &before_); }

 private:
  rlimit before_{};
};

}  // namespace texwarp::test

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define TEXWARP_NEED_MEMORY_CAP() GTEST_SKIP() << "a sanitizer does not run under a memory cap"
#else
#define TEXWARP_NEED_MEMORY_CAP() malloc_trim(0)
#endif
