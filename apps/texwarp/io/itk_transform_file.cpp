#include "io/itk_transform_file.hpp"

#include <itkHDF5TransformIO.h>
#include <itkTransformFactoryBase.h>

#include <algorithm>
#include <cmath>

#include "io/file.hpp"
#include "io/format.hpp"
#include "io/itk_call.hpp"
#include "io/transform_record.hpp"
#include "messages.hpp"

namespace texwarp::cli {
namespace {

namespace fs = std::filesystem;
using Pointer = itk::TransformBase::Pointer;

void replace(std::string& name, std::string_view from, std::string_view to) {
  if (const std::size_t at = name.find(from); at != std::string::npos) {
    name.replace(at, from.size(), to);
  }
}

Pointer create(const fs::path& path, const std::string& type) {
  std::string name = type;
  replace(name, "_float_", "_double_");
  // ANTs writes affines under the name of their base class, which ITK does not register.
  replace(name, "MatrixOffsetTransformBase", "AffineTransform");
  itk::TransformFactoryBase::RegisterDefaultTransforms();
  const itk::LightObject::Pointer object = itk::ObjectFactoryBase::CreateInstance(name.c_str());
  Pointer transform = dynamic_cast<itk::TransformBase*>(object.GetPointer());
  if (!transform) {
    throw FileError(path, "ITK has no transform of type '", type.substr(0, 80), "'");
  }
  // The factory hands an object over with one reference too many.
  transform->UnRegister();
  return transform;
}

bool is_composite(const itk::TransformBase& transform) {
  return std::string_view(transform.GetNameOfClass()) == "CompositeTransform";
}

// ITK reads as many numbers as it expects, however many there are.
void check_counts(const fs::path& path, const TransformRecord& record,
                  const itk::TransformBase& transform) {
  using Category = itk::TransformBase::TransformCategoryEnum;
  const Category category = transform.GetTransformCategory();
  if (category == Category::VelocityField) {
    throw FileError(path, record.type, " is not supported; save its displacement field");
  }
  const std::vector<double>& fixed = record.fixed_parameters;
  const std::size_t rank = transform.GetInputSpaceDimension();
  const bool on_grid = category == Category::BSpline || category == Category::DisplacementField;
  // A grid is a size, an origin, a spacing and a direction.
  std::size_t wanted_fixed = on_grid ? rank * (3 + rank) : transform.GetFixedParameters().size();
  // The fourth, for the order of the rotations, is missing from older files.
  if (record.type.starts_with("Euler3DTransform") && fixed.size() == 3) {
    wanted_fixed = 3;
  }
  if (fixed.size() != wanted_fixed) {
    throw FileError(path, record.type, " needs ", wanted_fixed, " fixed parameters, not ",
                    fixed.size());
  }
  auto wanted = static_cast<double>(on_grid ? rank : transform.GetNumberOfParameters());
  for (std::size_t axis = 0; on_grid && axis < rank; ++axis) {
    const double least = category == Category::BSpline ? 4 : 1;
    if (fixed[axis] < least || fixed[axis] != std::floor(fixed[axis])) {
      throw FileError(path, record.type, " cannot have a grid of length ", fixed[axis]);
    }
    wanted *= fixed[axis];
  }
  if (static_cast<double>(record.parameters.size()) != wanted) {
    throw FileError(path, record.type, " needs ", wanted, " parameters, not ",
                    record.parameters.size());
  }
}

template <class Numbers>
void check_finite(const fs::path& path, const Numbers& numbers) {
  if (!std::all_of(numbers.begin(), numbers.end(), [](double x) { return std::isfinite(x); })) {
    throw FileError(path, "a parameter is not finite");
  }
}

Pointer instantiate(const fs::path& path, const TransformRecord& record) {
  Pointer transform = create(path, record.type);
  if (is_composite(*transform)) {
    return transform;
  }
  check_finite(path, record.parameters);
  check_finite(path, record.fixed_parameters);
  check_counts(path, record, *transform);
  const auto to_itk = [](const std::vector<double>& numbers) {
    itk::TransformBase::ParametersType parameters(numbers.size());
    std::ranges::copy(numbers, parameters.begin());
    return parameters;
  };
  transform->SetFixedParameters(to_itk(record.fixed_parameters));
  transform->SetParametersByValue(to_itk(record.parameters));
  return transform;
}

std::vector<Pointer> read_as_listed(const fs::path& path) {
  std::vector<Pointer> list;
  if (InputFile(path).read_up_to(4) == "\x89HDF") {
    call_itk(path, "is cut off, or is not an ITK transform file", [&] {
      const auto io = itk::HDF5TransformIO::New();
      io->SetFileName(path.string());
      io->Read();
      list.assign(io->GetTransformList().begin(), io->GetTransformList().end());
    });
    for (const Pointer& transform : list) {
      if (!is_composite(*transform)) {
        check_finite(path, transform->GetParameters());
      }
    }
    return list;
  }
  const std::string extension = extension_of(path);
  if (extension == ".h5" || extension == ".hdf5") {
    throw FileError(path, "does not start as an HDF5 file does");
  }
  for (const TransformRecord& record :
       extension == ".mat" ? read_matlab_transforms(path) : read_text_transforms(path)) {
    call_itk(path, "ITK refuses the parameters",
             [&] { list.push_back(instantiate(path, record)); });
  }
  return list;
}

}  // namespace

std::vector<Pointer> read_itk_transforms(const fs::path& path) {
  std::vector<Pointer> list = read_as_listed(path);
  const unsigned rank = list.empty() ? 0 : list.front()->GetInputSpaceDimension();
  if (!list.empty() && is_composite(*list.front())) {
    list.erase(list.begin());
    std::ranges::reverse(list);
  } else if (list.size() > 1) {
    throw FileError(path, "holds ", list.size(),
                    " transforms, but no CompositeTransform that gives their order");
  }
  if (list.empty()) {
    throw FileError(path, "holds no transform");
  }
  for (const Pointer& member : list) {
    if (is_composite(*member) || member->GetInputSpaceDimension() != rank ||
        member->GetOutputSpaceDimension() != rank) {
      throw FileError(path, member->GetTransformTypeAsString(), " cannot be a step of a ", rank,
                      "-D transform");
    }
  }
  return list;
}

}  // namespace texwarp::cli
