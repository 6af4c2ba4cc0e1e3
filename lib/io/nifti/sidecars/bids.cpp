#include "io/nifti/sidecars/sidecars.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "io/base/words.hpp"

namespace texwarp::io {
namespace {

using Bids = nlohmann::ordered_json;

// Limits on the input, because the JSON library finds keys by linear search, and copies and prints
// recursively.
constexpr int most_members = 20'000;
constexpr int most_depth = 100;

constexpr const char* phase_direction = "PhaseEncodingDirection";
constexpr const char* slice_direction = "SliceEncodingDirection";
constexpr const char* slice_timing = "SliceTiming";
constexpr const char* landmarks = "AnatomicalLandmarkCoordinates";
// dcm2niix writes this key when it does not know the sign of the phase-encoding direction.
constexpr const char* phase_axis = "PhaseEncodingAxis";
// MRtrix's tables: pe_scheme is along the grid's axes, and dw_scheme is in RAS.
constexpr const char* phase_table = "pe_scheme";
constexpr const char* diffusion_table = "dw_scheme";
constexpr std::array grid_keys{phase_direction, slice_direction, slice_timing,   landmarks,
                               phase_axis,      phase_table,     diffusion_table};

Bids parse_bids(const std::string& content) {
  int members = 0;
  const auto count = [&](int depth, Bids::parse_event_t event, Bids& /*value*/) {
    members += event == Bids::parse_event_t::key || event == Bids::parse_event_t::object_start;
    if (depth > most_depth || members > most_members) {
      throw std::runtime_error(
          text("it has over ", most_members, " members or ", most_depth, " levels"));
    }
    return true;
  };
  Bids root = Bids::parse(content, count, /*allow_exceptions=*/true, /*ignore_comments=*/true);
  if (!root.is_object()) {
    throw std::runtime_error("it is not a JSON object");
  }
  return root;
}

/// Parses a direction such as "i" or "j-". Older files use x, y and z.
std::optional<Movement::Axis> axis_named(const Bids& value) {
  const std::string word = value.is_string() ? value.get<std::string>() : "";
  const std::size_t letter = std::string_view("ijkxyz").find(word[0]);
  if (letter == std::string_view::npos || (word.size() > 1 && word.substr(1) != "-")) {
    return std::nullopt;
  }
  return Movement::Axis{static_cast<int>(letter % max_rank), word.size() > 1};
}

std::string name_of(const Movement::Axis& axis) {
  return text("ijk"[axis.axis], axis.reversed ? "-" : "");
}

void move_direction(Bids& root, const char* key, const Movement& movement) {
  const auto old = root.contains(key) ? axis_named(root[key]) : std::nullopt;
  if (!old || movement.keeps_axis(old->axis)) {
    return;
  }
  if (const auto now = movement.along(old->axis)) {
    const bool has_sign = std::string_view(key) != phase_axis;
    root[key] = name_of({now->axis, has_sign && now->reversed != old->reversed});
  } else {
    root.erase(key);
  }
}

/// Updates SliceTiming for the new grid, or returns false if that is impossible. A minus sign in
/// SliceEncodingDirection means that the list starts at the last slice. To flip the slices, the
/// list is reordered and the sign is kept, since many programs read only the list.
bool move_slice_timing(Bids& root, int slice_axis, const Movement& movement) {
  const auto named = root.contains(slice_direction) ? axis_named(root[slice_direction])
                                                    : Movement::Axis{slice_axis};
  const auto slices = named ? movement.slices(named->axis) : std::nullopt;
  if (!slices || !root.contains(slice_timing) || !root[slice_timing].is_array()) {
    return false;
  }
  const Bids& old = root[slice_timing];
  const Index old_count = movement.source_size()[named->axis];
  const Index last = slices->first + slices->step * (slices->count - 1);
  if (std::ssize(old) != old_count || std::min(slices->first, last) < 0 ||
      std::max(slices->first, last) >= old_count) {
    return false;
  }
  Bids times = Bids::array();
  for (Index entry = 0; entry < slices->count; ++entry) {
    const Index slice =
        slices->first + slices->step * (named->reversed ? slices->count - 1 - entry : entry);
    times.push_back(old[named->reversed ? old_count - 1 - slice : slice]);
  }
  root[slice_timing] = std::move(times);
  if (slices->axis != named->axis) {
    root[slice_direction] = name_of({slices->axis, named->reversed});
  }
  return true;
}

/// Landmarks are voxel indices, counted from 0.
void move_landmarks(Bids& root, const Movement& movement) {
  const auto is_point = [](const Bids& point) {
    return point.is_array() && point.size() == max_rank &&
           std::ranges::all_of(point, &Bids::is_number);
  };
  const std::optional<Affine> to_result = movement.to_result();
  if (!to_result || !root.contains(landmarks) || !root[landmarks].is_object() ||
      !std::ranges::all_of(root[landmarks], is_point)) {
    root.erase(landmarks);
    return;
  }
  for (Bids& point : root[landmarks]) {
    Vector moved = (*to_result)(point.get<Vector>());
    for (double& index : moved) {
      constexpr double steps_per_voxel = 1e4;
      index = std::round(index * steps_per_voxel) / steps_per_voxel + 0.0;
    }
    point = moved;
  }
}

void move_keys(Bids& root, int slice_axis, const Movement& movement) {
  move_direction(root, phase_direction, movement);
  move_direction(root, phase_axis, movement);
  if (!move_slice_timing(root, slice_axis, movement)) {
    root.erase(slice_timing);
    move_direction(root, slice_direction, movement);
  }
  move_landmarks(root, movement);
  if (!movement.keeps_axis(0) || !movement.keeps_axis(1) || !movement.keeps_axis(2)) {
    root.erase(phase_table);
  }
  if (!movement.keeps_coordinates()) {
    root.erase(diffusion_table);
  }
}

}  // namespace

std::string rewritten_bids(const Sidecar& sidecar, int slice_axis, const Movement& movement,
                           std::vector<std::string>& warnings) {
  Bids old;
  try {
    old = parse_bids(sidecar.content);
  } catch (const std::exception& error) {
    const auto is_named = [&](const char* key) { return holds(sidecar.content, key); };
    // Trim the JSON library's message, which starts with "[exception name]" and quotes the file.
    std::string_view cause = error.what();
    cause = cause.substr(0, cause.find("; last read"));
    cause.remove_prefix(cause.starts_with('[') ? cause.find(' ') + 1 : 0);
    cause = cause.substr(0, 200);
    if (!movement.keeps_grid() && std::ranges::any_of(grid_keys, is_named)) {
      throw FileError(sidecar.name,
                      "it must be rewritten for the new grid, but cannot be read: ", cause);
    }
    warnings.push_back(text(sidecar.name, " is copied as it is, since it cannot be read: ", cause));
    return sidecar.bytes;
  }
  Bids moved = old;
  if (!movement.keeps_grid()) {
    move_keys(moved, slice_axis, movement);
  }
  std::vector<const char*> dropped(grid_keys.begin(), grid_keys.end());
  std::erase_if(dropped, [&](auto key) { return !old.contains(key) || moved.contains(key); });
  if (!dropped.empty()) {
    warnings.push_back(
        text("its sidecar leaves out what held only on the old grid: ", joined(dropped, ", ")));
  }
  return moved == old ? sidecar.bytes : moved.dump(2) + '\n';
}

}  // namespace texwarp::io
