#include "io/nifti/spm_matrix.hpp"

#include <matio.h>

#include <cmath>
#include <limits>

#include "io/files/decoder.hpp"
#include "io/nifti/names.hpp"
#include "io/nifti/nifti_space.hpp"

namespace texwarp::io {
namespace {

using MatFile = std::unique_ptr<mat_t, decltype([](mat_t* file) { Mat_Close(file); })>;
using MatVariable = std::unique_ptr<matvar_t, decltype([](matvar_t* v) { Mat_VarFree(v); })>;
/// 4 x 4, column by column, for indices that count from 1.
using MatlabMatrix = std::array<double, 16>;

// In millimetres. It allows for a matrix having been rounded to float32 in a header.
constexpr double matrix_tolerance = 1e-4;
// NIfTI-1 and Analyze count volumes in 16 bits.
constexpr std::size_t most_matrices = 32767;

bool are_alike(const nifti_dmat44& a, const nifti_dmat44& b) {
  for (int i = 0; i < 12; ++i) {
    if (!(std::abs(a.m[i / 4][i % 4] - b.m[i / 4][i % 4]) <= matrix_tolerance)) {
      return false;
    }
  }
  return true;
}

/// Converts to indices from 0. `x_sign` is -1 for `M`, which lacks the x flip of `mat`.
nifti_dmat44 from_matlab(const double* columns, double x_sign) {
  nifti_dmat44 matrix{};
  for (int row = 0; row < max_rank; ++row) {
    for (int column = 0; column < 4; ++column) {
      const double entry = columns[4 * column + row] * (row == 0 ? x_sign : 1);
      matrix.m[row][column] += entry;
      matrix.m[row][3] += column < max_rank ? entry : 0;
    }
  }
  return matrix;
}

MatlabMatrix to_matlab(const nifti_dmat44& matrix) {
  MatlabMatrix columns{};
  for (int row = 0; row < 4; ++row) {
    for (int column = 0; column < 4; ++column) {
      columns[4 * column + row] += matrix.m[row][column];
      columns[12 + row] -= column < max_rank ? matrix.m[row][column] : 0;
    }
  }
  return columns;
}

template <class T>
std::vector<double> read_numbers(mat_t& file, matvar_t& variable, int count) {
  // libmatio does not report every short read, so start with NaN to reveal unread values.
  std::vector<T> numbers(count, std::numeric_limits<T>::quiet_NaN());
  if (Mat_VarReadDataLinear(&file, &variable, numbers.data(), 0, 1, count) != 0) {
    return {};
  }
  return {numbers.begin(), numbers.end()};
}

/// Empty unless the variable is one or more 4 x 4 matrices, of which the first is affine.
std::vector<double> numbers_of(mat_t& file, matvar_t& variable) {
  const std::size_t matrices = variable.rank == 3 ? variable.dims[2] : 1;
  const bool is_single = variable.class_type == MAT_C_SINGLE;
  if ((variable.rank != 2 && variable.rank != 3) || variable.dims[0] != 4 ||
      variable.dims[1] != 4 || matrices > most_matrices || variable.isComplex != 0 ||
      (variable.class_type != MAT_C_DOUBLE && !is_single)) {
    return {};
  }
  const auto count = static_cast<int>(16 * matrices);
  std::vector<double> numbers = is_single ? read_numbers<float>(file, variable, count)
                                          : read_numbers<double>(file, variable, count);
  if (!numbers.empty() && !(std::abs(numbers[15] - 1) <= matrix_tolerance)) {
    numbers.clear();
  }
  return numbers;
}

std::optional<SpmMatrix> read_mat_file(const fs::path& path) {
  if (std::error_code absent; !is_present(path) || file_size(path, absent) == 0) {
    return std::nullopt;
  }
  // FLIRT's matrices have the same extension, and are text.
  const std::string start = InputFile(path).read_up_to(256);
  if (!start.starts_with("MATLAB") && start.find('\0') == std::string::npos) {
    return std::nullopt;
  }
  const MatFile file(Mat_Open(path.c_str(), MAT_ACC_RDONLY));
  if (!file || !MatVariable(Mat_VarReadNextInfo(file.get()))) {
    throw FileError(path, "this MATLAB file, which may place the image, is damaged");
  }
  for (const auto& [name, x_sign] : {std::pair{"mat", 1}, std::pair{"M", -1}}) {
    const MatVariable variable(Mat_VarReadInfo(file.get(), name));
    if (!variable) {
      continue;
    }
    const std::vector<double> numbers = numbers_of(*file, *variable);
    if (numbers.empty()) {
      throw FileError(path, "'", name, "', which places the image, is not a whole 4 x 4 matrix");
    }
    SpmMatrix spm{from_matlab(numbers.data(), x_sign)};
    for (std::size_t at = 0; at < numbers.size(); at += 16) {
      spm.varies |= !are_alike(from_matlab(&numbers[at], x_sign), spm.first);
    }
    return spm;
  }
  return std::nullopt;
}

// MATLAB compresses each variable by default, and libmatio stops before the checksum.
void check_checksums(const fs::path& path) {
  constexpr std::uint64_t header_bytes = 128;
  constexpr std::uint64_t tag_bytes = 8;
  InputFile file(path);
  const std::string header = file.read_up_to(header_bytes);
  if (!header.starts_with("MATLAB 5")) {
    return;
  }
  const std::endian order = header.ends_with("IM") ? std::endian::little : std::endian::big;
  for (std::uint64_t at = header_bytes; at < file.size();) {
    const bool is_compressed = integer_at(file, at, 4, order) == MAT_T_COMPRESSED;
    const std::uint64_t size = integer_at(file, at + 4, 4, order);
    if (is_compressed) {
      InputFile variable(path);
      variable.seek(at + tag_bytes);
      decoder_of(std::move(variable), Encoding::gzip)->skip_rest();
    }
    at += tag_bytes + size;
  }
}

bool has_other_variables(const fs::path& path) {
  const MatFile file(Mat_Open(path.c_str(), MAT_ACC_RDONLY));
  while (const MatVariable variable{Mat_VarReadNextInfo(file.get())}) {
    const std::string_view name = variable->name != nullptr ? variable->name : "";
    if (name != "mat" && name != "M") {
      return true;
    }
  }
  return false;
}

}  // namespace

std::optional<SpmMatrix> read_spm_matrix(const fs::path& image) {
  const fs::path path = beside(image, ".mat");
  if (std::error_code absent; is_present(path) && file_size(path, absent) > 0) {
    check_checksums(path);
  }
  return read_mat_file(path);
}

std::optional<SpmMatrix> find_spm_matrix(const fs::path& image) {
  try {
    return extension_of(image) == ".nii.gz" ? std::nullopt : read_mat_file(beside(image, ".mat"));
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

std::string varying_placement(const fs::path& image) {
  return text(beside(image, ".mat").filename().string(),
              " holds SPM's realignment of each volume, which is not applied");
}

void mend_spm_matrix(const Geometry& grid, const Destination& to) {
  const std::optional<SpmMatrix> old = find_spm_matrix(to.path);
  const nifti_dmat44 matrix = index_to_ras(grid);
  if (!old) {
    return;
  }
  const fs::path target = beside(to.path, ".mat");
  if (!old->varies && are_alike(old->first, matrix)) {
    to.staging.add(target, InputFile(target).read_rest());
    return;
  }
  if (old->varies || !is_present(to.path) || namesake_of(to.path) || has_other_variables(target)) {
    throw FileError(to.path, "SPM would misplace it by ", target.filename().string(),
                    "; remove that, or choose another name");
  }
  const fs::path staged = to.staging.add(target);
  MatlabMatrix columns = to_matlab(matrix);
  std::array<std::size_t, 2> shape{4, 4};
  // MAT version 4 stores no date, so the same job always gives the same bytes.
  if (const MatFile file{Mat_CreateVer(staged.c_str(), nullptr, MAT_FT_MAT4)}) {
    const MatVariable variable(
        Mat_VarCreate("mat", MAT_C_DOUBLE, MAT_T_DOUBLE, 2, shape.data(), columns.data(), 0));
    Mat_VarWrite(file.get(), variable.get(), MAT_COMPRESSION_NONE);
  }
  // libmatio does not report a full disk.
  if (std::error_code absent; file_size(staged, absent) < sizeof columns || absent) {
    throw FileError(target, "cannot write: ", system_cause());
  }
}

}  // namespace texwarp::io
