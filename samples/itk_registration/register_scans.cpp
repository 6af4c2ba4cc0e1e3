// Registers one scan rigidly to another with ITK, and applies the result with texwarp.
//
//   register_scans FIXED MOVING OUTPUT
#include <itkCenteredTransformInitializer.h>
#include <itkEuler3DTransform.h>
#include <itkImageFileReader.h>
#include <itkImageFileWriter.h>
#include <itkImageRegistrationMethodv4.h>
#include <itkMattesMutualInformationImageToImageMetricv4.h>
#include <itkRegistrationParameterScalesFromPhysicalShift.h>
#include <itkRegularStepGradientDescentOptimizerv4.h>

#include <exception>
#include <iostream>
#include <texwarp/itk.hpp>

namespace {

using Scan = itk::Image<float, 3>;
using Rigid = itk::Euler3DTransform<double>;

/// Plain ITK: mutual information on a sample of the voxels, from coarse to fine.
Rigid::Pointer register_rigidly(const Scan* fixed, const Scan* moving) {
  auto rigid = Rigid::New();
  const auto initializer = itk::CenteredTransformInitializer<Rigid, Scan, Scan>::New();
  initializer->SetTransform(rigid);
  initializer->SetFixedImage(fixed);
  initializer->SetMovingImage(moving);
  initializer->MomentsOn();
  initializer->InitializeTransform();

  using Metric = itk::MattesMutualInformationImageToImageMetricv4<Scan, Scan>;
  const auto metric = Metric::New();
  metric->SetUseFixedImageGradientFilter(false);
  metric->SetUseMovingImageGradientFilter(false);
  const auto scales = itk::RegistrationParameterScalesFromPhysicalShift<Metric>::New();
  scales->SetMetric(metric);
  const auto optimizer = itk::RegularStepGradientDescentOptimizerv4<double>::New();
  optimizer->SetScalesEstimator(scales);
  optimizer->SetDoEstimateLearningRateOnce(false);
  optimizer->SetLearningRate(1);  // millimetres
  optimizer->SetMinimumStepLength(1e-3);
  optimizer->SetNumberOfIterations(100);

  using Registration = itk::ImageRegistrationMethodv4<Scan, Scan, Rigid>;
  const auto registration = Registration::New();
  registration->SetFixedImage(fixed);
  registration->SetMovingImage(moving);
  registration->SetMetric(metric);
  registration->SetOptimizer(optimizer);
  registration->SetMetricSamplingStrategy(Registration::MetricSamplingStrategyEnum::RANDOM);
  registration->SetMetricSamplingPercentage(0.02);
  registration->MetricSamplingReinitializeSeed(1);
  registration->SetInitialTransform(rigid);
  registration->InPlaceOn();
  registration->Update();
  return rigid;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 4) {
    std::cerr << "usage: register_scans FIXED MOVING OUTPUT\n";
    return 2;
  }
  const Scan::Pointer fixed = itk::ReadImage<Scan>(argv[1]);
  const Scan::Pointer moving = itk::ReadImage<Scan>(argv[2]);
  const Rigid::Pointer rigid = register_rigidly(fixed, moving);

  // The one line that differs from a program without texwarp:
  const auto resample = itk::TexwarpResampleImageFilter<Scan, Scan>::New();
  resample->SetInput(moving);
  resample->SetTransform(rigid);
  resample->SetInterpolator(itk::BSplineInterpolateImageFunction<Scan>::New());
  resample->SetOutputParametersFromImage(fixed);
  resample->Update();
  itk::WriteImage(resample->GetOutput(), argv[3]);

  std::cout << "angles (radians) and translation (mm): " << rigid->GetParameters() << '\n'
            << "resampled on " << resample->GetPath() << '\n';
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
