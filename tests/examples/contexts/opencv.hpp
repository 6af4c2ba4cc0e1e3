// What the manual's examples for OpenCV take for granted.
#pragma once

#include <texwarp/opencv.hpp>
#include <vector>

extern cv::Mat frame, warped, photo, thumbnail, H;
extern std::vector<cv::Matx23d> matrices;
extern texwarp::opencv::Camera camera;
extern texwarp::Stream stream;

// In device memory.
extern void *src_pointer, *dst_pointer;
extern std::size_t src_pitch, dst_pitch;

// The reader's own.
extern struct Video {
  bool read(cv::Mat& next);
} video;
extern struct Stabiliser {
  cv::Matx33d next();
} stabiliser;
void show(const cv::Mat& picture);
