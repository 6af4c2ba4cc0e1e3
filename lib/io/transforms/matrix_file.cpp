#include "io/transforms/matrix_file.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "io/base/errors.hpp"
#include "io/base/grid.hpp"
#include "io/base/words.hpp"

namespace texwarp::io {
namespace {

// How far the last row may be from 0 0 0 1. Programs that use float32 write 0.99999988 for the 1.
constexpr double last_row_tolerance = 1e-5;

Affine to_affine(NumberRows rows, std::size_t rank) {
  for (std::size_t column = 0; rows.size() > rank && column <= rank; ++column) {
    if (std::abs(rows[rank][column] - (column == rank ? 1 : 0)) > last_row_tolerance) {
      throw Flaw("the last row of an affine matrix must be ", rank == 2 ? "" : "0 ",
                 "0 0 1; is it transposed", rank == 2 ? ", or meant for --homography?" : "?");
    }
  }
  rows.resize(rank);
  const Affine affine{Matrix(rows)};
  if (is_singular(affine)) {
    throw Flaw("the matrix is singular");
  }
  return affine;
}

/// Four rows of four that leave z alone, as some programs write the matrix of a 2-D image.
bool is_planar(const NumberRows& rows) {
  const auto keeps_z = [&](int other) { return rows[2][other] == 0 && rows[other][2] == 0; };
  return rows.size() == 4 && rows[0].size() == 4 && rows[2][2] == 1 &&
         std::ranges::all_of(std::array{0, 1, 3}, keeps_z);
}

/// mrregister notes the centre of its rotation: "# centre: 0 -4 6".
bool is_mrtrix_centre(std::string_view line) {
  if (!line.starts_with('#')) {
    return false;
  }
  const std::vector<std::string_view> parts = words(line.substr(1));
  return parts.size() == 4 && (parts[0] == "centre" || parts[0] == "centre:") &&
         to_number(parts[1]);
}

}  // namespace

void refuse_foreign_text(const fs::path& path, std::string_view content) {
  const std::string name = lower_case(path.filename().string());
  if (content.starts_with("MNI Transform File")) {
    throw Flaw("MINC transforms are not supported; `lta_convert --inmni` makes an .lta ",
               "of a linear one");
  }
  if (name.ends_with(".toml")) {
    throw Flaw("elastix's TOML files are not supported; `transformix -def all` makes a ",
               "displacement field of one");
  }
  if (name.ends_with(".head")) {
    throw Flaw("AFNI's own image format is not supported; `3dAFNItoNIFTI` converts a warp");
  }
  if (name.ends_with(".dat") && (holds(content, "\nround") || holds(content, "\ntkregister"))) {
    throw Flaw("FreeSurfer's register.dat is not supported; `lta_convert --inreg` ",
               "makes an .lta of it");
  }
  if (name.ends_with(".param.1d") || holds(content, "3dAllineate parameters")) {
    throw Flaw("holds AFNI's shifts and angles; give the matrix that -1Dmatrix_save writes");
  }
}

std::optional<Convention> convention_shown(const fs::path& path, std::string_view content) {
  // What a file says counts for more than its name.
  if (holds(content, "command_history:") || holds(content, "mrtrix_version:") ||
      std::ranges::any_of(split(content, '\n'), is_mrtrix_centre)) {
    return Convention::mrtrix;
  }
  const std::string name = lower_case(path.filename().string());
  if (holds(content, "DICOM-to-DICOM") || name.ends_with("aff12.1d")) {
    return Convention::afni;
  }
  // The extension .mat does not imply FSL: ITK-SNAP and Greedy write RAS matrices under it too.
  const bool from_mcflirt = name.size() >= 8 && path.filename().string().starts_with("MAT_") &&
                            name.find_first_not_of("0123456789", 4) == std::string::npos;
  return from_mcflirt || name.ends_with(".fsl") ? std::optional(Convention::fsl) : std::nullopt;
}

std::vector<Affine> affines_of(const NumberRows& rows, int rank) {
  if (rank == 2 && is_planar(rows)) {
    const auto in_plane = [&](int r) { return std::vector{rows[r][0], rows[r][1], rows[r][3]}; };
    return {to_affine({in_plane(0), in_plane(1), in_plane(3)}, rank)};
  }
  const auto height = static_cast<std::size_t>(rank);
  const std::size_t width = height + 1;
  const std::size_t found = rows[0].size();
  std::size_t rows_each = 0;
  if (found == width && (rows.size() == height || rows.size() % width == 0)) {
    rows_each = std::min(rows.size(), width);
  } else if (found == width * width || found == height * width) {
    rows_each = found / width;
  } else {
    throw Flaw("has ", rows.size(), " rows of ", found, " numbers, but a ", rank, "-D image needs ",
               width, " rows of ", width);
  }
  std::vector<Affine> affines;
  NumberRows matrix;
  for (const std::vector<double>& row : rows) {
    for (std::size_t first = 0; first < row.size(); first += width) {
      matrix.emplace_back(&row[first], &row[first] + width);
      if (matrix.size() == rows_each) {
        affines.push_back(to_affine(std::exchange(matrix, {}), height));
      }
    }
  }
  return affines;
}

}  // namespace texwarp::io
