// A test image as ITK's filters take it.
#pragma once

#include <itkImage.h>

#include <algorithm>

#include "cli/itk_files.hpp"

namespace texwarp::test {

using Volume = itk::Image<double, 3>;

inline Volume::Pointer to_volume(const ItkImage& image) {
  Volume::Pointer volume = Volume::New();
  volume->SetRegions(Volume::SizeType{{image.size[0], image.size[1], image.size[2]}});
  volume->SetSpacing(image.spacing.data());
  volume->SetOrigin(image.origin.data());
  Volume::DirectionType direction;
  for (unsigned i = 0; i < 9; ++i) {
    direction(i % 3, i / 3) = image.axes[i];
  }
  volume->SetDirection(direction);
  volume->Allocate();
  std::ranges::copy(image.values, volume->GetBufferPointer());
  return volume;
}

}  // namespace texwarp::test
