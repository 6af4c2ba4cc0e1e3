#include "cli/ants/scene.hpp"

#include "cli/ants/itk_peer.hpp"

namespace texwarp::test {
namespace {

ItkImage with_centre(ItkImage image, double coordinate) {
  const Numbers points = image.points();
  const std::size_t rank = image.size.size();
  for (std::size_t row = 0; row < std::min<std::size_t>(rank, 3); ++row) {
    image.origin[row] += coordinate - (points[row] + points[points.size() - rank + row]) / 2;
  }
  return image;
}

}  // namespace

ItkImage centred(const std::vector<std::size_t>& size, const std::string& type, unsigned channels) {
  return with_centre(ItkImage::make_oblique(size, type, channels), 0);
}

ItkImage upright(const std::vector<std::size_t>& size, const std::string& type, unsigned channels) {
  // No point then lies on a tie between two voxels of a centred grid.
  return with_centre(ItkImage::make(size, type, channels), 0.0137);
}

void save_transform(const std::string& path, const std::string& type, const std::string& parameters,
                    const std::string& fixed) {
  write_bytes(path, "#Insight Transform File V1.0\n#Transform 0\nTransform: " + type +
                        "\nParameters: " + parameters + "\nFixedParameters: " + fixed + "\n");
}

void AntsScene::SetUp() {
  CommandTest::SetUp();
  for (double& shift : warp_.values) {
    shift = shift / 100 - 0.5;
  }
  input_.save("in.mha");
  reference_.save("ref.mha");
  warp_.save("warp.mha");
  save_transform("affine.txt", "AffineTransform_double_3_3",
                 "1.1 0.2 -0.1 -0.15 0.9 0.3 0.05 -0.25 1.05 0.7 -0.4 0.3", "1 -2 0.5");
  save_transform("rigid.txt", "Euler3DTransform_double_3_3", "0.3 -0.2 0.4 0.5 0.25 -0.6",
                 "0.5 1 -1 0");
}

ItkImage AntsScene::result(const std::string& flags) {
  std::filesystem::remove("out.mha");
  EXPECT_TRUE(succeeds("ants -r ref.mha -o out.mha " + flags));
  return ItkImage::load("out.mha");
}

Numbers AntsScene::warped_points() const {
  return itk_moved("affine.txt", itk_displaced(warp_, reference_.points()));
}

}  // namespace texwarp::test
