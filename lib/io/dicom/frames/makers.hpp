// Reads the private tags of MR scanner vendors.
#pragma once

#include <map>

#include "io/image/image_header.hpp"

namespace texwarp::io::dicom {

class Tags;
struct Frame;

/// The numbers in Siemens' "CSA" header of an image, by name. Empty if there is none.
std::map<std::string, std::vector<double>> read_csa_header(const Tags& tags);

/// Reads the b-value and direction from the standard tags, or else those of Siemens, Philips or GE.
Gradient read_diffusion(const Tags& tags);

/// A Siemens mosaic holds the slices of a volume side by side in one image. Returns a frame for
/// each slice, or `frames` unchanged if the file is not a mosaic.
std::vector<Frame> split_mosaic(const Tags& tags, std::vector<Frame> frames);

}  // namespace texwarp::io::dicom
