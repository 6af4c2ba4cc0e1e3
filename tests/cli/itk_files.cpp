#include "cli/itk_files.hpp"

#include <itkHDF5TransformIOFactory.h>
#include <itkImageIOFactory.h>
#include <itkJPEGImageIOFactory.h>
#include <itkMatlabTransformIOFactory.h>
#include <itkMetaImageIOFactory.h>
#include <itkNiftiImageIOFactory.h>
#include <itkNrrdImageIOFactory.h>
#include <itkPNGImageIOFactory.h>
#include <itkTIFFImageIOFactory.h>
#include <itkTransformFactoryBase.h>
#include <itkTxtTransformIOFactory.h>

#include <cstring>
#include <functional>
#include <mutex>
#include <numeric>

#include "cli/command.hpp"

namespace texwarp::test {
namespace {

template <class Action>
void with_type(const itk::ImageIOBase& io, const Action& action) {
  const auto offer = [&](auto... zero) {
    ((io.GetComponentTypeInfo() == typeid(zero) ? action(zero) : void()), ...);
  };
  offer(char{}, std::uint8_t{}, short{}, std::uint16_t{}, 0, 0U, 0L, 0UL, 0LL, 0ULL, 0.F, 0.0);
}

itk::ImageIOBase::Pointer io_for(const std::string& path, itk::IOFileModeEnum mode) {
  register_itk_formats();
  itk::ImageIOBase::Pointer io = itk::ImageIOFactory::CreateImageIO(path.c_str(), mode);
  if (!io) {
    throw std::runtime_error("ITK cannot open " + path);
  }
  io->SetFileName(path);
  return io;
}

void select_all(itk::ImageIOBase& io) {
  itk::ImageIORegion region(io.GetNumberOfDimensions());
  for (unsigned axis = 0; axis < io.GetNumberOfDimensions(); ++axis) {
    region.SetSize(axis, io.GetDimensions(axis));
  }
  io.SetIORegion(region);
}

}  // namespace

void register_itk_formats() {
  static std::once_flag once;
  std::call_once(once, [] {
    itk::JPEGImageIOFactory::RegisterOneFactory();
    itk::MetaImageIOFactory::RegisterOneFactory();
    itk::NiftiImageIOFactory::RegisterOneFactory();
    itk::NrrdImageIOFactory::RegisterOneFactory();
    itk::PNGImageIOFactory::RegisterOneFactory();
    itk::TIFFImageIOFactory::RegisterOneFactory();
    itk::HDF5TransformIOFactory::RegisterOneFactory();
    itk::MatlabTransformIOFactory::RegisterOneFactory();
    itk::TxtTransformIOFactory::RegisterOneFactory();
    itk::TransformFactoryBase::RegisterDefaultTransforms();
  });
}

ItkImage ItkImage::make(const std::vector<std::size_t>& size, const std::string& type,
                        unsigned channels) {
  const std::size_t rank = size.size();
  ItkImage image{
      size,
      std::vector<double>(rank, 1),
      std::vector<double>(rank),
      std::vector<double>(rank * rank),
      type,
      channels,
      noise(std::reduce(size.begin(), size.end(), std::size_t{channels}, std::multiplies()))};
  for (std::size_t axis = 0; axis < rank; ++axis) {
    image.axes[axis * rank + axis] = 1;
  }
  return image;
}

ItkImage ItkImage::make_oblique(const std::vector<std::size_t>& size, const std::string& type,
                                unsigned channels) {
  ItkImage image = make(size, type, channels);
  const std::size_t rank = size.size();
  for (std::size_t axis = 0; axis < rank; ++axis) {
    image.spacing[axis] = 0.75 + 0.5 * static_cast<double>(axis);
    image.origin[axis] = -3.5 + 1.25 * static_cast<double>(axis);
  }
  // ITK neither reads nor writes the start time of a NIfTI.
  if (rank == 4) {
    image.origin[3] = 0;
  }
  if (rank == 2) {
    image.axes = {0.8, 0.6, -0.6, 0.8};
  }
  const std::vector<double> turned{0.36, 0.48, -0.8, -0.8, 0.6, 0, 0.48, 0.64, 0.6};
  for (std::size_t i = 0; rank >= 3 && i < turned.size(); ++i) {
    image.axes[i / 3 * rank + i % 3] = turned[i];
  }
  return image;
}

ItkImage ItkImage::load(const std::string& path) {
  const auto io = io_for(path, itk::IOFileModeEnum::ReadMode);
  io->ReadImageInformation();
  ItkImage image;
  for (unsigned axis = 0; axis < io->GetNumberOfDimensions(); ++axis) {
    image.size.push_back(io->GetDimensions(axis));
    image.spacing.push_back(io->GetSpacing(axis));
    image.origin.push_back(io->GetOrigin(axis));
    const std::vector<double> direction = io->GetDirection(axis);
    image.axes.insert(image.axes.end(), direction.begin(), direction.end());
  }
  image.type = itk::ImageIOBase::GetComponentTypeAsString(io->GetComponentType());
  image.channels = io->GetNumberOfComponents();
  select_all(*io);
  with_type(*io, [&]<class T>(T) {
    std::vector<T> stored(io->GetImageSizeInComponents());
    io->Read(stored.data());
    image.values.assign(stored.begin(), stored.end());
  });
  return image;
}

void ItkImage::save(const std::string& path, Packing packing) const {
  const auto io = io_for(path, itk::IOFileModeEnum::WriteMode);
  const auto rank = static_cast<unsigned>(size.size());
  io->SetNumberOfDimensions(rank);
  for (unsigned axis = 0; axis < rank; ++axis) {
    io->SetDimensions(axis, size[axis]);
    io->SetSpacing(axis, spacing[axis]);
    io->SetOrigin(axis, origin[axis]);
    const double* first = axes.data() + std::size_t{axis} * rank;
    io->SetDirection(axis, std::vector<double>(first, first + rank));
  }
  io->SetComponentType(itk::ImageIOBase::GetComponentTypeFromString(type));
  io->SetNumberOfComponents(channels);
  io->SetPixelType(channels > 1 ? itk::IOPixelEnum::VECTOR : itk::IOPixelEnum::SCALAR);
  io->SetUseCompression(packing == Packing::compressed);
  select_all(*io);
  with_type(*io,
            [&]<class T>(T) { io->Write(std::vector<T>(values.begin(), values.end()).data()); });
}

std::vector<double> ItkImage::points() const {
  std::vector<double> all;
  for (std::size_t sample = 0; sample < values.size() / channels; ++sample) {
    std::vector<double> point = origin;
    for (std::size_t axis = 0, rest = sample; axis < size.size(); rest /= size[axis++]) {
      for (std::size_t row = 0; row < size.size(); ++row) {
        point[row] +=
            axes[axis * size.size() + row] * spacing[axis] * static_cast<double>(rest % size[axis]);
      }
    }
    all.insert(all.end(), point.begin(), point.end());
  }
  return all;
}

}  // namespace texwarp::test
