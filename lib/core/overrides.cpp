#include "core/overrides.hpp"

namespace texwarp::detail {

Overrides& overrides() {
  thread_local Overrides forced;
  return forced;
}

}  // namespace texwarp::detail
