#include "platform/gpu_driver.hpp"

#include <dlfcn.h>
#include <link.h>

#include <atomic>
#include <cstdint>

namespace texwarp::detail {
namespace {

// From the driver's ABI: cuPointerGetAttributes, cuDeviceGetCount and their constants.
using GetAttributes = int (*)(unsigned count, int* attributes, void** values, std::uint64_t at);
using GetCount = int (*)(int* count);
constexpr int attribute_memory_type = 2;
constexpr int attribute_is_managed = 8;
constexpr int attribute_device_ordinal = 9;
constexpr unsigned memory_type_device = 2;

struct Driver {
  GetAttributes get_attributes;
  GetCount get_count;
};

unsigned long long libraries_ever_loaded() {
  unsigned long long count = 0;
  dl_iterate_phdr(
      [](dl_phdr_info* info, std::size_t /*size*/, void* result) {
        *static_cast<unsigned long long*>(result) = info->dlpi_adds;
        return 1;
      },
      &count);
  return count;
}

/// Returns null until other code in the process has loaded the driver.
const Driver* loaded_driver() {
  static std::atomic<const Driver*> found{nullptr};
  static std::atomic<unsigned long long> looked_at{0};
  if (found != nullptr) {
    return found;
  }
  // A failed dlopen searches the file system, so retry only after another library has been loaded.
  const unsigned long long loads = libraries_ever_loaded();
  if (loads != looked_at) {
    if (void* count = driver_function("cuDeviceGetCount")) {
      static const Driver driver{
          reinterpret_cast<GetAttributes>(driver_function("cuPointerGetAttributes")),
          reinterpret_cast<GetCount>(count)};
      found = driver.get_attributes != nullptr ? &driver : nullptr;
    }
    looked_at = loads;
  }
  return found;
}

}  // namespace

void* driver_function(const char* name) {
  void* library = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  return library != nullptr ? dlsym(library, name) : nullptr;
}

bool cuda_is_started() {
  const Driver* driver = loaded_driver();
  int count = 0;
  return driver != nullptr && driver->get_count(&count) == 0 && count > 0;
}

Residence residence_of(const void* pointer) {
  const Driver* driver = loaded_driver();
  unsigned type = 0;
  unsigned managed = 0;
  int device = -1;
  int attributes[] = {attribute_memory_type, attribute_is_managed, attribute_device_ordinal};
  void* values[] = {&type, &managed, &device};
  if (driver == nullptr ||
      driver->get_attributes(3, attributes, values, reinterpret_cast<std::uint64_t>(pointer)) !=
          0 ||
      (type != memory_type_device && managed == 0)) {
    return {};
  }
  return {true, managed != 0, max_of(device, 0)};
}

}  // namespace texwarp::detail
