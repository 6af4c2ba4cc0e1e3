#include "cli/planes/scene.hpp"

#include <algorithm>
#include <iomanip>
#include <sstream>

namespace texwarp::test {
namespace {

NiftiFile volume(int side, Rows rows, const Formula& formula) {
  for (auto& row : rows) {
    row[3] = -(row[0] + row[1] + row[2]) * (side - 1) / 2;
  }
  NiftiFile file = NiftiFile::make({side, side, side});
  file.set_sform(rows);
  file.values = evaluated(file, formula);
  return file;
}

std::vector<std::string> cells(const std::string& line) {
  std::vector<std::string> row;
  std::istringstream stream(line);
  for (std::string cell; std::getline(stream, cell, ',');) {
    row.push_back(cell);
  }
  return row;
}

}  // namespace

double ramp(const Point& p) {
  return 100 + ramp_slope[0] * p[0] + ramp_slope[1] * p[1] + ramp_slope[2] * p[2];
}

NiftiFile skewed_volume(const Formula& formula) {
  return volume(64, {{{-0.9, 0.2, 0.1}, {0.15, 1.0, -0.3}, {0.05, 0.25, 1.2}}}, formula);
}

NiftiFile cube(const Formula& formula) {
  return volume(21, {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}}, formula);
}

Point point_of(const NiftiFile& file, const Point& index) {
  const auto along = [&](const float* row) {
    return row[0] * index[0] + row[1] * index[1] + row[2] * index[2] + row[3];
  };
  return {-along(file.header.srow_x), -along(file.header.srow_y), along(file.header.srow_z)};
}

std::vector<double> evaluated(const NiftiFile& file, const Formula& formula) {
  std::vector<double> values;
  for (int k = 0; k < file.header.dim[3]; ++k) {
    for (int j = 0; j < file.header.dim[2]; ++j) {
      for (int i = 0; i < file.header.dim[1]; ++i) {
        values.push_back(formula(point_of(file, {1.0 * i, 1.0 * j, 1.0 * k})));
      }
    }
  }
  return values;
}

std::vector<double> column(const std::string& table, const std::string& name) {
  std::istringstream lines(table);
  std::string line;
  std::getline(lines, line);
  const std::vector<std::string> names = cells(line);
  const std::size_t at = std::ranges::find(names, name) - names.begin();
  std::vector<double> values;
  while (std::getline(lines, line)) {
    values.push_back(std::stod(cells(line).at(at)));
  }
  return values;
}

std::string as_csv(const std::vector<Point>& points) {
  std::ostringstream table;
  table << "x,y,z\n" << std::setprecision(17);
  for (const Point& p : points) {
    table << p[0] << ',' << p[1] << ',' << p[2] << '\n';
  }
  return table.str();
}

NiftiFile CutTest::reslice(const std::string& arguments) {
  std::filesystem::remove("out.nii");
  const Outcome outcome = run("reslice -v -o out.nii --device " + GetParam() + " " + arguments);
  EXPECT_EQ(outcome.status, 0) << arguments << "\n" << outcome.err;
  EXPECT_THAT(outcome.out, testing::HasSubstr(" ms  " + GetParam()));
  return NiftiFile::load("out.nii");
}

std::string CutTest::sample(const std::string& arguments) {
  std::filesystem::remove("out.csv");
  const Outcome outcome = run("sample -v -o out.csv --device " + GetParam() + " " + arguments);
  EXPECT_EQ(outcome.status, 0) << arguments << "\n" << outcome.err;
  EXPECT_THAT(outcome.out, testing::HasSubstr(" ms  " + GetParam()));
  return read_bytes("out.csv");
}

}  // namespace texwarp::test
