#include "cli/ants/itk_peer.hpp"

#include <itkBSplineInterpolateImageFunction.h>
#include <itkConstantBoundaryCondition.h>
#include <itkLabelImageGaussianInterpolateImageFunction.h>
#include <itkLinearInterpolateImageFunction.h>
#include <itkNearestNeighborInterpolateImageFunction.h>
#include <itkTransform.h>
#include <itkTransformFileReader.h>
#include <itkWindowedSincInterpolateImageFunction.h>

#include <algorithm>
#include <map>
#include <set>

#include "cli/itk_volume.hpp"

namespace texwarp::test {
namespace {

using Interpolator = itk::InterpolateImageFunction<Volume>::Pointer;
using Numbers = std::vector<double>;

template <template <unsigned, class, class> class Window>
Interpolator sinc() {
  return itk::WindowedSincInterpolateImageFunction<Volume, 3, Window<3, double, double>,
                                                   itk::ConstantBoundaryCondition<Volume>>::New()
      .GetPointer();
}

template <class Kind>
Interpolator gaussian(Numbers sigma, double alpha) {
  const auto interpolator = Kind::New();
  interpolator->SetParameters(sigma.data(), alpha);
  return interpolator.GetPointer();
}

Interpolator make(const ItkInterpolator& wanted, const ItkImage& image) {
  const Numbers& sigma = wanted.sigma.empty() ? image.spacing : wanted.sigma;
  const auto spline = itk::BSplineInterpolateImageFunction<Volume>::New();
  spline->SetSplineOrder(wanted.order);
  const std::map<std::string, Interpolator> all{
      {"Linear", itk::LinearInterpolateImageFunction<Volume>::New().GetPointer()},
      {"NearestNeighbor", itk::NearestNeighborInterpolateImageFunction<Volume>::New().GetPointer()},
      {"BSpline", spline.GetPointer()},
      {"Gaussian", gaussian<itk::GaussianInterpolateImageFunction<Volume>>(sigma, wanted.alpha)},
      {"MultiLabel",
       gaussian<itk::LabelImageGaussianInterpolateImageFunction<Volume>>(sigma, wanted.alpha)},
      {"BlackmanWindowedSinc", sinc<itk::Function::BlackmanWindowFunction>()},
      {"CosineWindowedSinc", sinc<itk::Function::CosineWindowFunction>()},
      {"HammingWindowedSinc", sinc<itk::Function::HammingWindowFunction>()},
      {"LanczosWindowedSinc", sinc<itk::Function::LanczosWindowFunction>()},
      {"WelchWindowedSinc", sinc<itk::Function::WelchWindowFunction>()}};
  return all.at(wanted.name);
}

/// The label whose mask has the largest linear interpolant.
Numbers generic_label(const ItkImage& image, const Numbers& points, double outside) {
  Numbers winners(points.size() / 3, outside);
  Numbers best(winners.size());
  for (const double label : std::set(image.values.begin(), image.values.end())) {
    ItkImage mask = image;
    for (double& value : mask.values) {
      value = value == label ? 1 : 0;
    }
    const Numbers shares = itk_values(mask, points);
    for (std::size_t i = 0; i < shares.size(); ++i) {
      if (shares[i] > best[i]) {
        best[i] = shares[i];
        winners[i] = label;
      }
    }
  }
  return winners;
}

}  // namespace

Numbers itk_values(const ItkImage& image, const Numbers& points,
                   const ItkInterpolator& interpolator, double outside) {
  if (interpolator.name == "GenericLabel") {
    return generic_label(image, points, outside);
  }
  const Interpolator function = make(interpolator, image);
  function->SetInputImage(to_volume(image));
  Numbers values;
  for (std::size_t i = 0; i < points.size(); i += 3) {
    const Volume::PointType point(&points[i]);
    values.push_back(function->IsInsideBuffer(point) ? function->Evaluate(point) : outside);
  }
  return values;
}

Numbers itk_moved(const std::string& path, Numbers points) {
  register_itk_formats();
  const auto reader = itk::TransformFileReader::New();
  reader->SetFileName(path);
  reader->Update();
  const auto& transform =
      dynamic_cast<const itk::Transform<double, 3, 3>&>(*reader->GetTransformList()->front());
  for (std::size_t i = 0; i < points.size(); i += 3) {
    const Volume::PointType moved = transform.TransformPoint(Volume::PointType(&points[i]));
    std::copy(moved.Begin(), moved.End(), &points[i]);
  }
  return points;
}

Numbers itk_displaced(const ItkImage& field, Numbers points) {
  const Numbers start = points;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    ItkImage component = field;
    component.values.clear();
    for (std::size_t i = axis; i < field.values.size(); i += 3) {
      component.values.push_back(field.values[i]);
    }
    const Numbers shifts = itk_values(component, start);
    for (std::size_t i = 0; i < shifts.size(); ++i) {
      points[3 * i + axis] += shifts[i];
    }
  }
  return points;
}

}  // namespace texwarp::test
