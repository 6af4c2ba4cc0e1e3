// Decides how a request runs: whole by one path, as groups of items, or in tiles.
#pragma once

#include <cmath>

#include "plan/backend.hpp"

namespace texwarp::detail {

struct Group;

struct Route {
  enum class Form { nothing, whole, groups, tiles, bricks };
  Form form = Form::nothing;
  /// So many parts run at once, each in a share of the workspace.
  int lanes = 1;
  std::size_t lane_bytes = 0;
  std::size_t texture_bytes = 0;
  /// The parts write to a copy, since they would overwrite what later ones read.
  bool by_way_of_host = false;

  // Of a whole job.
  const Path* path = nullptr;
  bool insists = false;
  std::string_view detail;

  // Of tiles and bricks: the channels at a time, and the tile unless it depends on a field's data.
  Index channels = 0;
  std::optional<Triple<Index>> tile;

  std::vector<Group> groups;
  /// If not 0, the groups share the coefficients of their one image, which take so much.
  std::size_t store_bytes = 0;

  [[nodiscard]] std::size_t workspace_bytes() const {
    return store_bytes + (lanes - 1) * Scratch::aligned(lane_bytes, block_alignment) + lane_bytes;
  }
  /// Limits are in double, so that they can be infinite.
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

/// The best path that does the whole request in that room.
std::optional<Route> choose_path(const Request& request, const Queue& queue, const Room& room = {});

/// Throws if even the smallest tiles need more than `limit` bytes. What cannot be cut may need
/// more.
Route plan_route(const Request& request, const Queue& queue, double limit);

/// What will run, for `path()`.
std::string describe(const Route& route, const Request& request);

/// Appends what ran to `path`, if that is not null. The queue's scratch has the route's workspace.
void run_route(const Route& route, const Request& request, const Queue& queue, std::string* path);

}  // namespace texwarp::detail
