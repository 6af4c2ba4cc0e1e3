// Counts what the program holds of CUDA, and makes allocations fail.
#pragma once

#include <cstddef>
#include <map>
#include <string>

namespace texwarp::test {

/// How many of each kind of allocation and handle have been made and not yet given back.
std::map<std::string, long> holdings();

/// So far, whether or not they were given back: of memory of any kind on the device or pinned.
long allocations();
/// So far: for a stream, an event or the device.
long waits();

/// What the pools hold of their GPU, in use or not. For a process that has used only one GPU.
std::size_t bytes_in_pools();

/// While it lives, allocation number `first` fails, in whichever thread.
class Shortage {
 public:
  enum class Of {
    one_in_cuda,      ///< Memory of any kind, or a handle.
    all_in_cuda,      ///< And so does every later one.
    one_on_the_heap,  ///< `operator new`.
  };
  Shortage(Of what, long first);
  Shortage(const Shortage&) = delete;
  Shortage& operator=(const Shortage&) = delete;
  ~Shortage();

  /// Whether the latest shortage made anything fail.
  static bool struck();
};

}  // namespace texwarp::test
