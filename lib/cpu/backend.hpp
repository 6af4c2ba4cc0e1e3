#pragma once

#include "core/backend.hpp"

namespace texwarp::detail::cpu {

const Backend& backend();
DeviceInfo describe();

}  // namespace texwarp::detail::cpu
