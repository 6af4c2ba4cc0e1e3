#include "sample/point_flags.hpp"

#include "io/base/words.hpp"
#include "io/request/flags.hpp"

namespace texwarp::cli {

std::vector<Flag> point_flags(PointOptions& options) {
  options.warn = print_warning;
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
           }},
          {"--first-row", "KIND", "names or point, for a file that starts with 0,1,2 as pandas' do",
           [&options](const std::string& value) {
             if (value != "names" && value != "point") {
               throw UsageError(text("'", value, "' is not names or point"));
             }
             options.first_row = value == "names" ? FirstRow::names : FirstRow::point;
           }}};
}

}  // namespace texwarp::cli
