// texwarp sample
#include "messages.hpp"
#include "subcommand.hpp"

namespace texwarp::cli {

Subcommand sample_subcommand() {
  return {"sample", "Not written yet", "", {}, [] { throw UsageError("sample is not written yet"); }};
}

}  // namespace texwarp::cli
