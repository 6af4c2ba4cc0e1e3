// texwarp for ITK 5.2 and later. Link `texwarp::texwarp` and your own ITK; see docs/itk.md.
#pragma once

#include <texwarp/itk/factory.hpp>
#include <texwarp/itk/filter.hpp>
