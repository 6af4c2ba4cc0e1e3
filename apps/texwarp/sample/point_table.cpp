#include "sample/point_table.hpp"

#include "flags.hpp"
#include "io/text_file.hpp"
#include "messages.hpp"
#include "sample/markups.hpp"
#include "sample/point_csv.hpp"
#include "words.hpp"

namespace texwarp::cli {

Vector as_lps(const Vector& vector, PatientAxes axes) {
  return axes == PatientAxes::ras ? Vector{-vector[0], -vector[1], vector[2]} : vector;
}

std::vector<Flag> point_flags(PointOptions& options) {
  return {switch_flag("--ras",
                      "Coordinates are RAS, as in NIfTI and FSLeyes (default: LPS, as in\n"
                      "DICOM and ITK). Slicer's files say which they are",
                      options.ras),
          {"--columns", "X,Y,Z", "The columns of the coordinates, by name or by number from 1",
           [&options](const std::string& value) {
             for (const std::string_view word : split(value, ',')) {
               options.columns.emplace_back(word);
             }
           }},
          {"--decimal", "MARK", "point or comma, for a file that leaves it open",
           [&options](const std::string& value) {
             if (value != "point" && value != "comma") {
               throw UsageError(text("'", value, "' is not point or comma"));
             }
             options.decimal = value == "point" ? DecimalMark::point : DecimalMark::comma;
           }}};
}

PointTable read_points(const std::filesystem::path& path, int rank, const PointOptions& options) {
  if (!options.columns.empty() && std::ssize(options.columns) != rank) {
    throw UsageError(text("--columns: ", options.columns.size(), " for a ", rank, "-D image"));
  }
  const TextFile file = read_text_file(path);
  const bool json =
      lower_case(path.extension().string()) == ".json" || trimmed(file.content).starts_with('{');
  PointTable table =
      json ? read_markups(path, file.content) : read_point_csv(path, file.content, rank, options);
  if (table.points.empty()) {
    throw FileError(path, "holds no points");
  }
  table.had_byte_order_mark = file.had_byte_order_mark;
  return table;
}

}  // namespace texwarp::cli
