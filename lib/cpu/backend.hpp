#pragma once

#include "plan/backend.hpp"

namespace texwarp::detail::cpu {

const Backend& backend();
DeviceInfo describe();

}  // namespace texwarp::detail::cpu
