// Decides how a request runs: whole by one path, as groups of items, or in tiles.
#pragma once

#include <cmath>

#include "plan/backend.hpp"

namespace texwarp::detail {

struct Group;

struct Route {
  enum class Form { nothing, whole, groups, tiles, bricks };
  Form form = Form::nothing;
  /// The number of parts that run at once. Each has a lane: its own `lane_bytes` of the workspace.
  int lanes = 1;
  std::size_t lane_bytes = 0;
  std::size_t texture_bytes = 0;
  /// The parts write to a temporary array on the host, which is copied to the output at the end.
  /// This is for jobs that read the memory of their output.
  bool by_way_of_host = false;

  // For `Form::whole`.
  const Path* path = nullptr;
  bool insists = false;
  std::string_view detail;

  // For tiles and bricks: how many channels run at a time, and the size of a tile. That is unset if
  // the transform is not affine, since it may then depend on a field's values.
  Index channels = 0;
  std::optional<Triple<Index>> tile;

  std::vector<Group> groups;
  /// If not 0, the groups share the coefficients of their one image, which take this many bytes.
  std::size_t store_bytes = 0;

  [[nodiscard]] std::size_t workspace_bytes() const {
    return store_bytes + (lanes - 1) * Scratch::aligned(lane_bytes, block_alignment) + lane_bytes;
  }
  /// A double, for comparison with memory limits, which can be infinite.
  [[nodiscard]] double total_bytes() const {
    return static_cast<double>(workspace_bytes() + texture_bytes);
  }
};

struct Group {
  std::vector<Index> items;
  Route route;
};

struct Room {
  /// For workspace and textures together.
  double total = HUGE_VAL;
  double workspace = HUGE_VAL;
};

/// The best path that does the whole request within `room`, if there is one.
std::optional<Route> choose_path(const Request& request, const Queue& queue, const Room& room = {});

/// Plans a route within `limit` bytes, and throws if even the smallest tiles need more. For a
/// request that cannot be cut into tiles, the route may exceed the limit.
Route plan_route(const Request& request, const Queue& queue, double limit);

/// What will run, for `path()`.
std::string describe(const Route& route, const Request& request);

/// Runs the route, and appends what ran to `path` if that is not null. The queue's scratch must
/// hold the route's workspace.
void run_route(const Route& route, const Request& request, const Queue& queue, std::string* path);

}  // namespace texwarp::detail
