#include "cpu/memory.hpp"

#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <string>

namespace texwarp::detail::cpu {

std::size_t total_memory() {
  static const std::size_t total = [] {
    const auto physical = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
    std::size_t limit = 0;
    return std::ifstream("/sys/fs/cgroup/memory.max") >> limit ? std::min(limit, physical)
                                                               : physical;
  }();
  return total;
}

std::size_t available_memory() {
  std::ifstream table("/proc/meminfo");
  for (std::string word; table >> word;) {
    if (std::size_t kibibytes = 0; word == "MemAvailable:" && table >> kibibytes) {
      return std::min(kibibytes * 1024, total_memory());
    }
  }
  return total_memory();
}

}  // namespace texwarp::detail::cpu
