// texwarp reslice
#include "messages.hpp"
#include "subcommand.hpp"

namespace texwarp::cli {

Subcommand reslice_subcommand() {
  return {"reslice", "Not written yet", "", {}, [] { throw UsageError("reslice is not written yet"); }};
}

}  // namespace texwarp::cli
