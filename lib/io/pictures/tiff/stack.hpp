// Which page of a TIFF is which slice, channel and time point.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "io/pictures/tiff/page_layout.hpp"

namespace texwarp::io {

/// The pages of a file, excluding thumbnails, pyramid levels and masks.
struct Pages {
  std::filesystem::path path;
  PageLayout layout;
  /// The file offset of each page's directory.
  std::vector<std::uint64_t> directories;
  /// The index of each page among all the file's directories.
  std::vector<Index> numbers;
  /// How many uncompressed pages would fit between the first page's data and the end of the file.
  double room = 1;
  /// Pixels per `resolution_unit`, along x and y; 1 if the file does not say.
  std::array<double, 2> resolution{1, 1};
  /// "inch", "cm", "mm", "um" or empty.
  std::string resolution_unit;
  struct Mask {
    std::uint64_t directory = 0;
    PageLayout layout;
  };
  /// The first full-resolution mask.
  std::optional<Mask> mask;

  /// Leaves the file at the first page. Throws if the pages differ in layout or one is cut off.
  static Pages of(TiffFile& file);
  [[nodiscard]] Index count() const { return std::ssize(directories); }
};

/// Makes that directory the current one. Throws unless it still has that layout.
void turn_to_page(TiffFile& file, std::uint64_t directory, const PageLayout& layout);

/// The indices of a plane: its slice, channel and time point.
struct Plane {
  Index z = 0;
  Index c = 0;
  Index t = 0;

  /// By its letter: Z, C or T.
  Index& operator[](char axis) { return axis == 'Z' ? z : axis == 'C' ? c : t; }
  Index operator[](char axis) const { return axis == 'Z' ? z : axis == 'C' ? c : t; }
};

struct Stack {
  /// The length of each axis. One step along C is one page, which may have several samples.
  Plane size{1, 1, 1};
  /// The three axes, from the fastest to the slowest.
  std::string order = "CZT";
  /// The page of each plane, by plane number. Empty if the pages are already in that order.
  std::vector<Index> pages;

  [[nodiscard]] Index count() const { return size.z * size.c * size.t; }
  [[nodiscard]] Index number_of(const Plane& plane) const;
  [[nodiscard]] Plane plane_at(Index number) const;
};

/// Checks a length from a description. Throws unless it is an integer from 1 to 2^31 - 1.
Index stated_length(const Pages& pages, double length);

/// Reconciles a described stack with the file's pages, or throws. The result has more planes than
/// pages only if the data of all planes follows the first page's.
Stack fit_to_pages(Stack stated, const Pages& pages);

}  // namespace texwarp::io
