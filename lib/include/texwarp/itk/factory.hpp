// Makes `itk::ResampleImageFilter<...>::New()` return a `TexwarpResampleImageFilter`.
#pragma once

#include <itkObjectFactoryBase.h>
#include <itkVersion.h>

#include <texwarp/itk/filter.hpp>
#include <typeinfo>

namespace texwarp::detail::itk_bridge {

/// `Type` is texwarp's replacement for the filter type `T`. If `T` is an image type, it replaces
/// the filter from `T` to `T`.
template <class T>
struct ReplacementOf {
  using Type = itk::TexwarpResampleImageFilter<T, T>;
};
template <class In, class Out, class InterpolatorReal, class TransformReal>
struct ReplacementOf<itk::ResampleImageFilter<In, Out, InterpolatorReal, TransformReal>> {
  using Type = itk::TexwarpResampleImageFilter<In, Out, InterpolatorReal, TransformReal>;
};

/// An object factory that starts empty. `RegisterTexwarp` makes, fills and registers one.
class Factory : public itk::ObjectFactoryBase {
 public:
  ITK_DISALLOW_COPY_AND_MOVE(Factory);

  using Self = Factory;
  using Pointer = itk::SmartPointer<Self>;

  itkFactorylessNewMacro(Self);
  const char* GetNameOfClass() const override { return "TexwarpFactory"; }
  const char* GetITKSourceVersion() const override { return ITK_SOURCE_VERSION; }
  const char* GetDescription() const override { return "Resampling by texwarp"; }

  /// The arguments are those of `RegisterTexwarp`.
  template <class... Types>
  void Override() {
    (Add<typename ReplacementOf<Types>::Type>(), ...);
    if constexpr (sizeof...(Types) == 0) {
      // The ranks depend on `Types` so that these are instantiated only if this branch is taken.
      AddCommonTypes<2 + sizeof...(Types)>();
      AddCommonTypes<3 + sizeof...(Types)>();
    }
  }

 protected:
  Factory() = default;
  ~Factory() override = default;

 private:
  template <class Filter>
  void Add() {
    RegisterOverride(typeid(typename Filter::Superclass).name(), typeid(Filter).name(),
                     GetDescription(), true, itk::CreateObjectFunction<Filter>::New());
  }

  template <unsigned Rank>
  void AddCommonTypes() {
    using Floats = itk::Image<float, Rank>;
    Override<itk::Image<unsigned char, Rank>, itk::Image<short, Rank>,
             itk::Image<unsigned short, Rank>, itk::Image<int, Rank>, itk::Image<unsigned, Rank>,
             Floats, itk::Image<double, Rank>, itk::Image<itk::RGBPixel<unsigned char>, Rank>,
             itk::Image<itk::Vector<float, Rank>, Rank>,
             itk::Image<itk::Vector<double, Rank>, Rank>, itk::VectorImage<float, Rank>,
             itk::ResampleImageFilter<itk::Image<short, Rank>, Floats>,
             itk::ResampleImageFilter<Floats, Floats, float>>();
  }
};

}  // namespace texwarp::detail::itk_bridge

namespace itk {

/// Registers an object factory, so that `New()` of each listed `ResampleImageFilter` type returns
/// texwarp's filter. An image type stands for the filter from and to that type. With no template
/// arguments, it registers the common types in 2-D and 3-D. Each type takes some seconds to
/// compile, so list only those that you use.
///
/// To undo the call, pass the result to `ObjectFactoryBase::UnRegisterFactory`.
template <class... Types>
ObjectFactoryBase::Pointer RegisterTexwarp() {
  const auto factory = texwarp::detail::itk_bridge::Factory::New();
  factory->Override<Types...>();
  ObjectFactoryBase::RegisterFactory(factory);
  return factory;
}

}  // namespace itk
