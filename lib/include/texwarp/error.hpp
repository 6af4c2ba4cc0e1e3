#pragma once

#include <stdexcept>
#include <string>
#include <texwarp/detail/export.hpp>

namespace texwarp {

enum class ErrorCode {
  invalid_argument,  ///< An argument is invalid, whatever the device.
  unsupported,       ///< Each argument is valid, but their combination is not supported.
  no_device,         ///< The requested device is absent or unusable.
  out_of_memory,
  device_failure,  ///< The CUDA runtime reported a fault.
  cancelled,       ///< `Options::progress` returned false.
};

/// The only exception that the library throws. `what()` names the argument and its value.
class TEXWARP_API Error : public std::runtime_error {
 public:
  Error(ErrorCode code, const std::string& message) : std::runtime_error(message), code_(code) {}
  [[nodiscard]] ErrorCode code() const noexcept { return code_; }

 private:
  ErrorCode code_;
};

}  // namespace texwarp
