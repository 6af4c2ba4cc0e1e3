#pragma once

namespace texwarp::detail::cpu {

/// Of the instruction set that Highway dispatches to.
const char* target_name();

}  // namespace texwarp::detail::cpu
