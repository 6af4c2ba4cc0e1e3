// Makes a photographed page look as if it had been scanned, given its four corners.
#include <iostream>
#include <opencv2/imgcodecs.hpp>
#include <sstream>
#include <texwarp/opencv.hpp>

namespace {

float coordinate(const char* text) {
  std::istringstream in(text);
  float value = 0;
  if (!(in >> value) || !in.eof()) {
    throw std::runtime_error(std::string(text) + " is not a coordinate");
  }
  return value;
}

cv::Mat rectify(const cv::Mat& photo, const std::vector<cv::Point2f>& corners) {
  if (!cv::isContourConvex(corners)) {
    throw std::runtime_error("the corners must go round the page");
  }
  // The longer of each two opposite sides, so that the nearer one keeps its detail.
  const auto side = [&](int i) { return cv::norm(corners[i] - corners[(i + 1) % 4]); };
  const cv::Size size(cvRound(std::max(side(0), side(2))), cvRound(std::max(side(1), side(3))));
  const cv::Point2f last(size - cv::Size(1, 1));
  const std::vector<cv::Point2f> upright{{0, 0}, {last.x, 0}, last, {0, last.y}};

  texwarp::opencv::Extras extras;
  extras.kernel = texwarp::Kernel::bspline(3);
  cv::Mat page;
  texwarp::opencv::warpPerspective(photo, page, cv::getPerspectiveTransform(corners, upright), size,
                                   cv::INTER_CUBIC, cv::BORDER_REPLICATE, {}, extras);
  return page;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 11) {
    std::cerr << "usage: rectify_page PHOTO PAGE X Y X Y X Y X Y\n"
                 "The corners go clockwise from the page's top left, in pixels.\n";
    return 2;
  }
  try {
    std::vector<cv::Point2f> corners;
    for (int i = 3; i < argc; i += 2) {
      corners.emplace_back(coordinate(argv[i]), coordinate(argv[i + 1]));
    }
    const cv::Mat photo = cv::imread(argv[1]);
    if (photo.empty()) {
      throw std::runtime_error(std::string("cannot read ") + argv[1]);
    }
    const cv::Mat page = rectify(photo, corners);
    if (!cv::imwrite(argv[2], page)) {
      throw std::runtime_error(std::string("cannot write ") + argv[2]);
    }
    std::cout << "wrote " << argv[2] << ", " << page.cols << " x " << page.rows << " ("
              << texwarp::path() << ")\n";
  } catch (const std::exception& error) {
    std::cerr << "rectify_page: " << error.what() << '\n';
    return 1;
  }
}
