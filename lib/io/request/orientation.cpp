#include "io/request/orientation.hpp"

#include <algorithm>
#include <cmath>

#include "io/base/words.hpp"

namespace texwarp::io {

std::vector<Heading> parse_orientation(const std::string& letters) {
  constexpr std::string_view names = "lpsrai";
  std::vector<Heading> wanted;
  std::array<int, max_rank> uses{};
  for (const char letter : lower_case(letters)) {
    if (const std::size_t at = names.find(letter); at != std::string_view::npos) {
      wanted.push_back({static_cast<int>(at % max_rank), at >= max_rank});
      ++uses.at(at % max_rank);
    }
  }
  if (wanted.size() != letters.size() || uses[0] != 1 || uses[1] != 1 || uses[2] > 1) {
    throw UsageError(text("'", letters, "' is not one each of R or L, A or P, and S or I"));
  }
  return wanted;
}

Geometry oriented(const Geometry& grid, const std::vector<Heading>& wanted) {
  const int rank = grid.size.rank();
  if (std::ssize(wanted) != rank) {
    throw UsageError(text("--orient: ", wanted.size(), " letters for a ", rank, "-D image"));
  }
  const std::array<Heading, max_rank> old = headings(grid);
  const Vector centre = centre_of(grid);

  Geometry result = grid;
  std::array<Index, max_rank> lengths{1, 1, 1};
  for (int axis = 0; axis < rank; ++axis) {
    const int world = wanted[axis].world_axis;
    const double sign = wanted[axis].reversed ? -1 : 1;
    double span = 0;
    for (int from = 0; from < rank; ++from) {
      span += std::abs(grid.direction[world][from]) * grid.spacing[from] *
              static_cast<double>(grid.size[from]);
      result.direction[from][axis] = from == world ? sign : 0;
      if (old[from].world_axis == world) {
        result.spacing[axis] = grid.spacing[from];
      }
    }
    const double spacing = result.spacing[axis];
    lengths[axis] = axis_length(std::ceil(span / spacing - lattice_tolerance), spacing);
    result.origin[world] =
        centre[world] - sign * spacing * static_cast<double>(lengths[axis] - 1) / 2;
  }
  result.size = Size::of_rank(rank, lengths);
  return result;
}

}  // namespace texwarp::io
