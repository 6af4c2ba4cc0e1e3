// The "key = value" lines of a MetaImage header.
//
// MetaIO, the format's own library, cannot be used. It prints its errors, reads "0,5" as 0, takes
// missing numbers from the next line, skips misspelt keys, and returns short or damaged compressed
// data as if it were whole.
#pragma once

#include <map>
#include <texwarp/geometry.hpp>
#include <vector>

#include "io/raw/header_lines.hpp"

namespace texwarp::io {

/// Look up a field that has synonyms by the name that ITK writes.
class MetaFields {
 public:
  /// Reads up to ElementDataFile, which is the last field.
  explicit MetaFields(HeaderLines& lines);

  /// Null if the field is absent.
  [[nodiscard]] const HeaderField* find(std::string_view name) const;
  [[nodiscard]] const HeaderField& required(std::string_view name) const;
  /// Returns `otherwise` if the field is absent. Throws unless it has as many numbers as that.
  [[nodiscard]] std::vector<double> numbers(std::string_view name,
                                            std::vector<double> otherwise) const;
  [[nodiscard]] std::vector<Index> lengths(std::string_view name, std::size_t count) const;
  [[nodiscard]] bool truth(std::string_view name, bool otherwise) const;

  /// The fields that say nothing about the array or its placement, in the file's order.
  [[nodiscard]] const std::vector<HeaderField>& others() const { return others_; }

 private:
  void add(HeaderField field);

  std::map<std::string_view, HeaderField> known_;
  std::vector<HeaderField> others_;
};

}  // namespace texwarp::io
