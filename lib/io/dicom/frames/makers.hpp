// What the makers of MR scanners say in tags of their own.
#pragma once

#include <map>

#include "io/image/image_header.hpp"

namespace texwarp::io::dicom {

class Tags;
struct Frame;

/// The numbers in Siemens' "CSA" header of an image, by name. Empty if there is none.
std::map<std::string, std::vector<double>> read_csa_header(const Tags& tags);

/// From the standard's tags, or else from those of Siemens, Philips or GE.
Gradient read_diffusion(const Tags& tags);

/// Siemens lays the slices of a volume side by side in one image. Gives a frame for each of them,
/// or else the frames as they are.
std::vector<Frame> split_mosaic(const Tags& tags, std::vector<Frame> frames);

}  // namespace texwarp::io::dicom
