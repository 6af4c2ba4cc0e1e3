#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "io/file.hpp"
#include "io/integrity.hpp"
#include "io/tiff_description.hpp"
#include "messages.hpp"

namespace texwarp::cli {
namespace {

// The tags that say how a page's samples are laid out, with their defaults.
struct TiffLayout {
  std::uint64_t width = 0;
  std::uint64_t height = 0;
  std::uint64_t bits = 1;
  std::uint64_t photometric = 1;
  std::uint64_t samples = 1;
  std::uint64_t sample_format = 1;
  /// Not 0 for a thumbnail or a mask, which ITK skips rightly only at the end.
  std::uint64_t subfile = 0;
  std::uint64_t orientation = 1;
  std::uint64_t planes = 1;
  std::uint64_t tile_width = 0;
  std::uint64_t alpha = 0;

  void set(std::uint64_t tag, std::uint64_t value) {
    const std::map<std::uint64_t, std::uint64_t*> fields{
        {254, &subfile},     {256, &width},       {257, &height},       {258, &bits},
        {262, &photometric}, {274, &orientation}, {277, &samples},      {284, &planes},
        {322, &tile_width},  {338, &alpha},       {339, &sample_format}};
    if (const auto field = fields.find(tag); field != fields.end()) {
      // Bit 1 of the subfile type only says that the page is one of several.
      *field->second = field->second == &subfile ? value & ~std::uint64_t{2} : value;
    }
  }
  bool operator==(const TiffLayout&) const = default;

  /// In strips, interleaved, and with rows that run from left to right.
  [[nodiscard]] bool is_plain() const {
    return tile_width == 0 && planes == 1 && (orientation == 1 || orientation == 4);
  }
};

constexpr std::uint64_t black_is_zero = 1;

// ITK reads every page as if it were the first, and any grey page as if it had one sample a pixel.
void check_layout(const std::filesystem::path& path, const TiffLayout& page,
                  const TiffLayout& first) {
  constexpr std::uint64_t inks = 5;
  if (page != first) {
    throw FileError(path, "its pages differ in size or type, so they are no volume");
  }
  if (page.photometric <= black_is_zero && page.samples > 1) {
    throw FileError(path, "cannot read a grey TIFF with ", page.samples, " samples a pixel");
  }
  if (page.photometric == inks) {
    throw FileError(path, "cannot read CMYK; convert it to RGB");
  }
}

// What ITK has no code for, it has libtiff paint as 8-bit RGBA. That suits only a picture.
void check_values(const std::filesystem::path& path, const TiffLayout& page,
                  const ImageHeader& seen) {
  constexpr std::uint64_t palette = 3;
  constexpr std::uint64_t floating = 3;
  const bool as_stored = std::cmp_equal(seen.channels, page.samples) &&
                         8 * size_of(seen.type) == page.bits &&
                         is_integer(seen.type) == (page.sample_format != floating);
  const bool picture = page.bits == 1 || page.photometric == palette ||
                       (page.bits == 8 && page.photometric > black_is_zero);
  if (!as_stored && !picture) {
    throw FileError(path, "its ", page.bits, "-bit samples would be read as ", seen.summary(),
                    "; save it in strips, not tiles or planes, upright, and as 8- or 16-bit ",
                    "integers or float32");
  }
  if (constexpr std::uint64_t not_multiplied = 2;
      page.alpha == not_multiplied && !page.is_plain()) {
    throw FileError(path, "its colours would be multiplied by their alpha; save it in strips, ",
                    "not tiles or planes, and upright");
  }
}

}  // namespace

// ITK takes a stack whose chain of pages breaks for a shorter stack.
std::optional<std::string> check_tiff(const std::filesystem::path& path, const ImageHeader& seen) {
  InputFile file(path);
  const ByteOrder order = file.read_up_to(1) == "I" ? ByteOrder::little : ByteOrder::big;
  const bool big_tiff = integer_at(file, 2, 2, order) == 43;
  const std::size_t offset_width = big_tiff ? 8 : 4;
  const std::size_t count_width = big_tiff ? 8 : 2;
  const std::size_t entry_width = 4 + 2 * offset_width;
  // The bytes in one value of each field type.
  constexpr std::array<std::uint64_t, 19> type_width{0, 1, 1, 2, 4, 8, 1, 1, 2, 4,
                                                     8, 4, 8, 4, 0, 0, 8, 8, 8};
  std::set<std::uint64_t> pages;
  std::optional<TiffLayout> first;
  std::string description;
  Index images = 0;
  for (std::uint64_t page = integer_at(file, offset_width, offset_width, order); page != 0;) {
    if (!pages.insert(page).second) {
      throw FileError(file.path(), "the file is damaged: its pages form a loop");
    }
    TiffLayout layout;
    std::uint64_t entry = page + count_width;
    for (auto left = integer_at(file, page, count_width, order); left > 0; --left) {
      const std::uint64_t type = integer_at(file, entry + 2, 2, order);
      const std::uint64_t width = type < type_width.size() ? type_width[type] : 0;
      const std::uint64_t bytes = width * integer_at(file, entry + 4, offset_width, order);
      // Values that fit in the entry stand in the place of their offset.
      std::uint64_t values = entry + 4 + offset_width;
      if (bytes > offset_width) {
        values = integer_at(file, values, offset_width, order);
        integer_at(file, values + bytes - 1, 1);
      }
      const std::uint64_t tag = integer_at(file, entry, 2, order);
      layout.set(tag, integer_at(file, values, width, order));
      if (constexpr std::uint64_t description_tag = 270; tag == description_tag && !first) {
        file.seek(values);
        description = file.read_up_to(std::min<std::uint64_t>(bytes, 100000));
        description.resize(std::min(description.find('\0'), description.size()));
      }
      entry += entry_width;
    }
    if (layout.subfile == 0) {
      first = first.value_or(layout);
      check_layout(path, layout, *first);
      if (++images != std::ssize(pages)) {
        throw FileError(path, "cannot read a TIFF with a thumbnail or a mask before an image");
      }
    }
    page = integer_at(file, entry, offset_width, order);
  }
  if (images != seen.geometry().size[2]) {
    throw FileError(path, "its ", images, " pages would be read as ", seen.summary());
  }
  const TiffLayout page = first.value_or(TiffLayout{});
  check_values(path, page, seen);
  TiffPages stored{static_cast<double>(images), static_cast<double>(page.width),
                   static_cast<double>(page.height), static_cast<double>(page.samples)};
  stored.room = 8 * static_cast<double>(file.size()) /
                (stored.width * stored.height * stored.samples * static_cast<double>(page.bits));
  return check_tiff_description(path, description, stored);
}

}  // namespace texwarp::cli
