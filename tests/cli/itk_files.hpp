// Images as ITK itself writes and reads them.
#pragma once

#include <string>
#include <vector>

namespace texwarp::test {

struct ItkImage {
  std::vector<std::size_t> size;
  std::vector<double> spacing;
  std::vector<double> origin;
  /// One unit vector an axis, end to end.
  std::vector<double> axes;
  /// ITK's name: "unsigned_char", "short", "float", ...
  std::string type = "float";
  unsigned channels = 1;
  std::vector<double> values;

  /// Noise on a grid whose points are its indices.
  static ItkImage make(const std::vector<std::size_t>& size, const std::string& type = "float",
                       unsigned channels = 1);
  /// The same, on a grid that is anisotropic, oblique and away from the origin.
  static ItkImage make_oblique(const std::vector<std::size_t>& size,
                               const std::string& type = "float", unsigned channels = 1);
  static ItkImage load(const std::string& path);

  enum class Packing { raw, compressed };
  void save(const std::string& path, Packing packing = Packing::raw) const;

  /// The coordinates of every sample, end to end.
  [[nodiscard]] std::vector<double> points() const;
};

/// Lets ITK's readers and writers find each format. It may be called again.
void register_itk_formats();

}  // namespace texwarp::test
