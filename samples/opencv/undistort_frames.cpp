// Undistorts a sequence of frames. While one is read or written, the next ones are being warped.
#include <deque>
#include <filesystem>
#include <iostream>
#include <opencv2/imgcodecs.hpp>
#include <texwarp/opencv.hpp>

namespace fs = std::filesystem;
using texwarp::opencv::Warper;

namespace {

texwarp::opencv::Camera read_camera(const std::string& file) {
  const cv::FileStorage calibration(file, cv::FileStorage::READ);
  texwarp::opencv::Camera camera;
  if (calibration.isOpened()) {
    calibration["camera_matrix"] >> camera.matrix;
    calibration["distortion_coefficients"] >> camera.distortion;
  }
  if (camera.matrix.empty() || camera.distortion.empty()) {
    throw std::runtime_error(file + " has no camera_matrix and distortion_coefficients");
  }
  return camera;
}

struct Result {
  fs::path file;
  cv::Mat pixels;
};

void undistort(const std::string& calibration, const fs::path& folder,
               const std::vector<fs::path>& frames) {
  Warper warper = Warper::fromCamera(read_camera(calibration), {}, cv::INTER_CUBIC);
  fs::create_directories(folder);
  std::deque<Result> results;
  const auto write_oldest = [&] {
    const std::string path = warper.wait();
    const Result& result = results.front();
    if (!cv::imwrite(result.file.string(), result.pixels)) {
      throw std::runtime_error("cannot write " + result.file.string());
    }
    std::cout << "wrote " << result.file.string() << " (" << path << ")\n";
    results.pop_front();
  };

  for (const fs::path& file : frames) {
    const cv::Mat frame = cv::imread(file.string(), cv::IMREAD_UNCHANGED);
    if (frame.empty()) {
      throw std::runtime_error("cannot read " + file.string());
    }
    const fs::path target = folder / file.filename().replace_extension(".png");
    if (fs::exists(target) && fs::equivalent(target, file)) {
      throw std::runtime_error("the result would replace " + file.string());
    }
    results.push_back({target, {}});
    // A third argument, such as a stabiliser's matrix, would cost no second interpolation.
    warper.submit(frame, results.back().pixels);
    if (warper.pending() == Warper::depth) {
      write_oldest();
    }
  }
  while (warper.pending() > 0) {
    write_oldest();
  }
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 4) {
    std::cerr << "usage: undistort_frames CALIBRATION.yml OUTPUT_FOLDER FRAME...\n";
    return 2;
  }
  try {
    undistort(argv[1], argv[2], {argv + 3, argv + argc});
  } catch (const std::exception& error) {
    std::cerr << "undistort_frames: " << error.what() << '\n';
    return 1;
  }
}
