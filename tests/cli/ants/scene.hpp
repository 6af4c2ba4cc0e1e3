// The files that the tests of `texwarp ants` start from.
#pragma once

#include <string>
#include <vector>

#include "cli/command.hpp"
#include "cli/itk_files.hpp"

namespace texwarp::test {

using Numbers = std::vector<double>;

// For values up to 100. ITK's B-spline prefilter stops at 1e-10, and amplifies that on each axis.
constexpr double value_tolerance = 1e-7;
// In millimetres: everything is in double.
constexpr double position_tolerance = 1e-9;

/// Noise on an oblique grid whose centre is the origin of space.
ItkImage centred(const std::vector<std::size_t>& size, const std::string& type = "float",
                 unsigned channels = 1);
/// The same on a grid whose axes are those of space, a little off centre.
ItkImage upright(const std::vector<std::size_t>& size, const std::string& type = "float",
                 unsigned channels = 1);

/// An ITK text file of one transform.
void save_transform(const std::string& path, const std::string& type, const std::string& parameters,
                    const std::string& fixed);

/// Makes in.mha, ref.mha (partly outside the input), affine.txt, rigid.txt and warp.mha.
class AntsScene : public CommandTest {
 protected:
  void SetUp() override;

  /// The output of `texwarp ants -r ref.mha FLAGS`, which must succeed without a word.
  ItkImage result(const std::string& flags);
  /// Where `-t warp.mha affine.txt` takes the points of the reference.
  [[nodiscard]] Numbers warped_points() const;

  ItkImage input_ = centred({14, 9, 8});
  ItkImage reference_ = upright({11, 10, 9});
  ItkImage warp_ = centred({12, 9, 7}, "double", 3);
};

}  // namespace texwarp::test
