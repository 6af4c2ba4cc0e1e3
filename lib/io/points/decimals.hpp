// Numbers in cells, written with a decimal point or a decimal comma.
#pragma once

#include <optional>
#include <string_view>

namespace texwarp::io {

enum class DecimalMark : char { point = '.', comma = ',' };

/// Empty unless the cell is a finite number. It may have a typographic minus, thousands set
/// apart by spaces, apostrophes or the other mark, and a unit of length, which is not applied.
std::optional<double> cell_number(std::string_view cell, DecimalMark mark);

/// Whether the cell is a number with either decimal mark.
bool is_number(std::string_view cell);

/// The mark, if the cell is a number under only one: "1,5" is, but "15" and "1,234" are not.
std::optional<DecimalMark> mark_shown_by(std::string_view cell);

}  // namespace texwarp::io
