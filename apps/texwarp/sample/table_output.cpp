#include "sample/table_output.hpp"

#include <unistd.h>

#include <algorithm>
#include <iostream>

#include "io/base/words.hpp"
#include "io/files/text_file.hpp"
#include "io/points/csv.hpp"

namespace texwarp::cli {

void write_table(const PointTable& table, const fs::path& output, const Paths& inputs) {
  if (is_one_of(extension_of(output), ".xlsx .xls .ods .fcsv") ||
      lower_case(output.string()).ends_with(".mrk.json")) {
    throw UsageError(text(output.string(), ": the table is plain text, so name it .csv or .tsv"));
  }
  const bool is_shown = output.empty() && isatty(STDOUT_FILENO) == 1;
  const auto line_of = [&](std::vector<std::string> cells) {
    if (is_shown) {
      std::ranges::transform(cells, cells.begin(), printable);
    }
    return csv_line(cells, extension_of(output) == ".tsv" ? '\t' : ',');
  };
  std::string content = line_of(table.names);
  for (const std::vector<std::string>& row : table.rows) {
    content += line_of(row);
  }
  if (output.empty()) {
    clear_progress();
    std::cout << content;
    return;
  }
  // Keep the input's byte-order mark. Without it, Excel would read the text in the local code page.
  content.insert(0, table.had_byte_order_mark ? byte_order_mark : "");
  write_whole_file(output, content, inputs);
}

}  // namespace texwarp::cli
