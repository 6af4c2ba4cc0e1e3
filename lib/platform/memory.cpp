#include "platform/memory.hpp"

#include <sys/sysinfo.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <limits>
#include <texwarp/detail/environment.hpp>

namespace texwarp::detail::cpu {

std::size_t cgroup_limit(const std::string& membership, const std::string& root) {
  std::size_t least = std::numeric_limits<std::size_t>::max();
  std::ifstream groups(membership);
  for (std::string number, controllers, group; std::getline(groups, number, ':') &&
                                               std::getline(groups, controllers, ':') &&
                                               std::getline(groups, group);) {
    // Under version 1, several controllers may share a folder, which is named after them all.
    const bool unified = controllers.empty();
    if (!unified && controllers.find("memory") == std::string::npos) {
      continue;
    }
    const std::string mount = std::filesystem::path(root) / controllers;
    // The limits of all ancestor groups apply too. A container can see only some of the groups.
    for (group += '/'; !group.empty();) {
      const std::string file = group + (unified ? "memory.max" : "memory.limit_in_bytes");
      if (std::size_t limit = 0; std::ifstream(mount + file) >> limit) {
        least = std::min(least, limit);
      }
      group.pop_back();
      group.erase(group.rfind('/') + 1);
    }
  }
  return least;
}

namespace {

std::size_t measure_total(bool with_swap) {
  const std::size_t limit = cgroup_limit("/proc/self/cgroup", "/sys/fs/cgroup");
  struct sysinfo machine{};
  if (sysinfo(&machine) != 0) {
    return limit;
  }
  return std::min<std::size_t>(
      limit, (machine.totalram + (with_swap ? machine.totalswap : 0)) * machine.mem_unit);
}

}  // namespace

std::size_t total_memory() {
  static const std::size_t total = measure_total(false);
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

std::size_t texwarp::detail::host_memory_limit() {
  static const std::size_t total = cpu::measure_total(true);
  return total;
}
