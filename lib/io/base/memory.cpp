#include "io/base/memory.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <texwarp/detail/environment.hpp>

#include "io/base/errors.hpp"

namespace texwarp::io {
namespace {

// Less than this is not worth the system calls.
constexpr double least_checked = 1e6;

double soft_limit(int resource) {
  rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(resource, &limit);
  return static_cast<double>(limit.rlim_cur);
}

struct Room {
  double bytes;
  const char* limit;
};

Room least_room() {
  // The first six fields of /proc/self/statm, converted from pages to bytes.
  std::array<double, 6> held{};
  std::ifstream pages("/proc/self/statm");
  for (double& bytes : held) {
    pages >> bytes;
    bytes *= static_cast<double>(sysconf(_SC_PAGESIZE));
  }
  // Resident pages that are backed by a file can be evicted, so they count as free.
  const auto [mapped, resident, of_files, code, unused, data] = held;
  const auto machine = static_cast<double>(detail::host_memory_limit());
  return std::ranges::min(
      {Room{machine - resident + of_files, "on this machine or in its container"},
       Room{soft_limit(RLIMIT_AS) - mapped, "under ulimit -v"},
       Room{soft_limit(RLIMIT_DATA) - data, "under ulimit -d"}},
      {}, &Room::bytes);
}

}  // namespace

void expect_memory(double bytes, const std::string& what) {
  if (bytes < least_checked) {
    return;
  }
  if (const Room room = least_room(); bytes > room.bytes) {
    throw std::runtime_error(text(what, " needs ", size_text(bytes), " of memory, but ",
                                  size_text(std::max(room.bytes, 0.0)), " is left ", room.limit));
  }
}

}  // namespace texwarp::io
