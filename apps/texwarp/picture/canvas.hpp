#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <string_view>
#include <vector>

#include "io/image/image_file.hpp"
#include "messages.hpp"

namespace texwarp::cli {

/// Red, green and blue, from 0 to 1.
using Colour = std::array<float, 3>;

constexpr Colour caption_colour{0.88F, 0.89F, 0.91F};
constexpr Colour remark_colour{0.58F, 0.62F, 0.68F};

struct Pixel {
  int x = 0;
  int y = 0;
};

/// An RGB picture with a dark background; y runs down. Drawing outside it is ignored.
class Canvas {
 public:
  Canvas(int width, int height);

  void blend(Pixel pixel, const Colour& colour, float opacity = 1);
  /// One line of text; `corner` is its top left.
  void write(Pixel corner, std::string_view line, const Colour& colour);
  static constexpr int letter_width = 9;
  static constexpr int line_height = 20;

  /// Writes the picture as a PNG, which appears at `path` once the caller calls `commit`.
  [[nodiscard]] std::unique_ptr<ImageWriter> stage(const std::filesystem::path& path,
                                                   const Paths& inputs = {}) const;

 private:
  int width_;
  int height_;
  std::vector<Colour> pixels_;
};

/// Throws a `UsageError` unless the name ends in .png.
std::filesystem::path picture_path(const std::string& name);

}  // namespace texwarp::cli
