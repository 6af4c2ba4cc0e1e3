// Parses Siemens' private CSA header. DCMTK cannot, and GDCM ends the process on a damaged one.
#include <dcmtk/dcmdata/dcelem.h>

#include "io/base/words.hpp"
#include "io/dicom/file/tags.hpp"
#include "io/dicom/frames/makers.hpp"
#include "io/files/byte_order.hpp"

namespace texwarp::io::dicom {

// The header is four 32-bit words: "SV10", one unused, the number of entries, and one unused. An
// entry is a 64-byte name, five words of which the fourth counts its values, and those values. A
// value is four words, of which the second is a length, then text padded to a whole word.
std::map<std::string, std::vector<double>> read_csa_header(const Tags& tags) try {
  DcmElement* element = tags.find(tags.key_of({"SIEMENS CSA HEADER", 0x0029, 0x10}));
  if (element == nullptr || !element->isLeaf()) {
    return {};
  }
  std::string content(element->getLengthField(), '\0');
  if (element->getPartialValue(content.data(), 0, content.size()).bad() ||
      !content.starts_with("SV10")) {
    return {};
  }
  std::string_view rest = content;
  const auto word_among = [&](std::size_t count, std::size_t wanted) {
    std::string_view from = take_bytes(rest, 4 * count).substr(4 * wanted);
    return take_number<std::uint32_t>(from, std::endian::little);
  };
  const auto text_of = [](std::string_view bytes) { return bytes.substr(0, bytes.find('\0')); };
  std::map<std::string, std::vector<double>> entries;
  for (std::uint32_t left = word_among(4, 2); left > 0; --left) {
    std::vector<double>& numbers = entries[std::string(text_of(take_bytes(rest, 64)))];
    for (std::uint32_t values = word_among(5, 3); values > 0; --values) {
      const std::size_t length = word_among(4, 1);
      const std::string_view value = take_bytes(rest, (length + 3) / 4 * 4).substr(0, length);
      if (const auto number = to_number(trimmed(text_of(value)));
          number && std::isfinite(*number)) {
        numbers.push_back(*number);
      }
    }
  }
  return entries;
} catch (const std::out_of_range&) {
  return {};
}

}  // namespace texwarp::io::dicom
