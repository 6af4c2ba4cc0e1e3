#include "cpu/blocks.hpp"
#include "cpu/paths.hpp"

namespace texwarp::detail::cpu {
namespace {

std::string_view run(const Request& request, const Queue& queue) {
  Mapping mapping = request.mapping;
  mapping.steps = request.steps.data();
  if (!queue.is_rehearsal()) {
    for_each_output({{request.output.size[1], 1, 1}}, queue.threads, [&](const Triple<Index>& at) {
      write_position(mapping, at[0], request.output);
    });
  }
  return {};
}

}  // namespace

const Path move_points{
    .name = "transform of points", .fit = always, .run = run, .purpose = Purpose::move_points};

}  // namespace texwarp::detail::cpu
