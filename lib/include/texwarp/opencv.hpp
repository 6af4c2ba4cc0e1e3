// OpenCV's warps under OpenCV's names: write `texwarp::opencv::` for `cv::`. See docs/opencv.md.
#pragma once

#include <texwarp/opencv/functions.hpp>
#include <texwarp/opencv/warper.hpp>
#include <texwarp/texwarp.hpp>
