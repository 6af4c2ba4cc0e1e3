// Parses FreeSurfer's .lta files (linear transform arrays).
#include "io/transforms/matrix_file.hpp"

#include <algorithm>
#include <map>

#include "io/base/errors.hpp"
#include "io/base/grid.hpp"
#include "io/base/vectors.hpp"
#include "io/base/words.hpp"
#include "io/image/format.hpp"

namespace texwarp::io {
namespace {

constexpr double lta_vox_to_vox = 0;
constexpr double lta_ras_to_ras = 1;

/// The lines "key = numbers" of one part of the file.
using LtaFields = std::map<std::string, std::vector<double>>;

struct LtaEntry {
  NumberRows matrix;
  LtaFields source;
  LtaFields destination;
};

std::vector<double> lta_numbers(std::string_view list) {
  return to_numbers(words(list), to_typed_number);
}

bool has_finite(const std::vector<double>& numbers, std::size_t count) {
  return numbers.size() == count && all_finite(numbers);
}

Vector lta_field(const LtaFields& fields, const std::string& key, std::size_t count = max_rank) {
  const auto found = fields.find(key);
  if (found == fields.end() || !has_finite(found->second, count)) {
    throw Flaw("needs a line '", key, " =' with ", count, " number", count > 1 ? "s" : "");
  }
  Vector numbers{};
  std::ranges::copy(found->second, numbers.begin());
  return numbers;
}

Affine voxels_to_ras(const LtaFields& volume) {
  if (lta_field(volume, "valid", 1)[0] == 0) {
    throw Flaw("maps voxels to voxels, but its volume info is not valid");
  }
  Geometry grid{{1, 1, 1}, lta_field(volume, "voxelsize"), lta_field(volume, "cras")};
  for (int axis = 0; axis < max_rank; ++axis) {
    const Vector along = lta_field(volume, text("xyz"[axis], "ras"));
    for (int row = 0; row < max_rank; ++row) {
      grid.direction[row][axis] = along[row];
    }
  }
  if (const std::optional<std::string> cause = defect(grid)) {
    throw Flaw("in its volume info, ", *cause);
  }
  // `cras` is the point of index n / 2.
  return Affine::translation(-0.5 * lta_field(volume, "volume")).then(index_to_point(grid));
}

std::vector<LtaEntry> lta_entries(std::string_view content, LtaFields& head) {
  std::vector<LtaEntry> entries;
  LtaFields* fields = &head;
  int number = 0;
  for (const std::string_view whole : split(content, '\n')) {
    ++number;
    const std::string line = lower_case(trimmed(whole.substr(0, whole.find('#'))));
    const std::size_t equals = line.find('=');
    if (line.empty()) {
      continue;
    }
    if (!entries.empty() && entries.back().matrix.size() < 4) {
      if (!has_finite(entries.back().matrix.emplace_back(lta_numbers(line)), 4)) {
        throw Flaw("line ", number, " is not a row of four finite numbers");
      }
    } else if (equals != std::string::npos) {
      (*fields)[std::string(trimmed(line.substr(0, equals)))] =
          lta_numbers(line.substr(equals + 1));
    } else if (lta_numbers(line) == std::vector<double>{1, 4, 4}) {
      fields = &head;
      entries.emplace_back();
    } else if (!entries.empty() && holds(line, "volume info")) {
      fields = line.starts_with("src") ? &entries.back().source : &entries.back().destination;
    }
  }
  if (!entries.empty() && entries.back().matrix.size() < 4) {
    throw Flaw("the file is cut off");
  }
  return entries;
}

}  // namespace

bool shows_lta(const fs::path& path, std::string_view content) {
  return extension_of(path) == ".lta" || holds(content, "nxforms");
}

std::vector<Affine> parse_lta(std::string_view content) {
  LtaFields head;
  const std::vector<LtaEntry> entries = lta_entries(content, head);
  const double type = lta_field(head, "type", 1)[0];
  if (type != lta_vox_to_vox && type != lta_ras_to_ras) {
    throw Flaw("an .lta of type ", type, " is not supported; `lta_convert --outlta` ",
               "makes one of type 1, RAS to RAS");
  }
  const double count = lta_field(head, "nxforms", 1)[0];
  if (entries.empty() || count != static_cast<double>(entries.size())) {
    throw Flaw("holds ", entries.size(), " matrices, but nxforms is ", count);
  }
  std::vector<Affine> affines;
  for (const LtaEntry& entry : entries) {
    Affine& affine = affines.emplace_back(affines_of(entry.matrix, max_rank).front());
    if (type == lta_vox_to_vox) {
      affine =
          voxels_to_ras(entry.source).inverse().then(affine).then(voxels_to_ras(entry.destination));
    }
  }
  return affines;
}

}  // namespace texwarp::io
