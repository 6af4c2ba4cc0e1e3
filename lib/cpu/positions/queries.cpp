// Positions, inverses and Jacobians of a transform, in double.
#include "core/math/answer.hpp"
#include "cpu/blocks.hpp"
#include "cpu/paths.hpp"

namespace texwarp::detail::cpu {
namespace {

template <Query::Kind Kind>
void answer_each(const Request& request, const Threads& threads) {
  Mapping mapping = request.mapping;
  mapping.steps = request.steps.data();
  for_each_output(request.output.size, threads, [&](const Triple<Index>& at) {
    write_answer<Kind>(request.query, mapping, request.output, at);
  });
}

std::string_view run(const Request& request, const Queue& queue) {
  using enum Query::Kind;
  constexpr std::array loops{answer_each<position>, answer_each<inverse>, answer_each<determinant>};
  if (!queue.is_rehearsal()) {
    loops.at(static_cast<int>(request.query.kind))(request, queue.threads);
  }
  return {};
}

}  // namespace

const Path queries{
    .name = "transform of points", .fit = always, .run = run, .purpose = Purpose::query};

}  // namespace texwarp::detail::cpu
