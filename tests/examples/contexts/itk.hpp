// What the manual's examples for ITK take for granted.
#pragma once

#include <itkEuler3DTransform.h>

#include <texwarp/itk.hpp>

using Scan = itk::Image<float, 3>;
using Shorts = itk::Image<short, 3>;
using Floats = itk::Image<float, 3>;

extern Scan::Pointer fixed, moving;
extern itk::Euler3DTransform<double>::Pointer rigid;
