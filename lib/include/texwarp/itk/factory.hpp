// Makes `itk::ResampleImageFilter<...>::New()` return a `TexwarpResampleImageFilter`.
#pragma once

#include <itkObjectFactoryBase.h>
#include <itkVersion.h>

#include <texwarp/itk/filter.hpp>
#include <typeinfo>

namespace texwarp::detail::itk_bridge {

/// `Type` replaces the filter `T`, or for an image type `T` the filter from `T` to `T`.
template <class T>
struct ReplacementOf {
  using Type = itk::TexwarpResampleImageFilter<T, T>;
};
template <class In, class Out, class InterpolatorReal, class TransformReal>
struct ReplacementOf<itk::ResampleImageFilter<In, Out, InterpolatorReal, TransformReal>> {
  using Type = itk::TexwarpResampleImageFilter<In, Out, InterpolatorReal, TransformReal>;
};

}  // namespace texwarp::detail::itk_bridge

namespace itk {

/// An object factory that starts empty. `RegisterTexwarp` makes, fills and registers one.
class TexwarpFactory : public ObjectFactoryBase {
 public:
  ITK_DISALLOW_COPY_AND_MOVE(TexwarpFactory);

  using Self = TexwarpFactory;
  using Superclass = ObjectFactoryBase;
  using Pointer = SmartPointer<Self>;
  using ConstPointer = SmartPointer<const Self>;

  itkFactorylessNewMacro(Self);
  const char* GetNameOfClass() const override { return "TexwarpFactory"; }
  const char* GetITKSourceVersion() const override { return ITK_SOURCE_VERSION; }
  const char* GetDescription() const override { return "Resampling by texwarp"; }

  /// Each argument is a `ResampleImageFilter` type, or an image type, which stands for the filter
  /// from and to that type. No arguments stand for the common types, in 2-D and 3-D.
  template <class... Types>
  void Override() {
    (Add<typename texwarp::detail::itk_bridge::ReplacementOf<Types>::Type>(), ...);
    if constexpr (sizeof...(Types) == 0) {
      // The ranks depend on `Types` only so that no compiler instantiates these unasked.
      AddCommonTypes<2 + sizeof...(Types)>();
      AddCommonTypes<3 + sizeof...(Types)>();
    }
  }

 protected:
  TexwarpFactory() = default;
  ~TexwarpFactory() override = default;

 private:
  template <class Filter>
  void Add() {
    RegisterOverride(typeid(typename Filter::Superclass).name(), typeid(Filter).name(),
                     GetDescription(), true, CreateObjectFunction<Filter>::New());
  }

  template <unsigned Rank>
  void AddCommonTypes() {
    using Floats = Image<float, Rank>;
    Override<Image<unsigned char, Rank>, Image<short, Rank>, Image<unsigned short, Rank>,
             Image<int, Rank>, Image<unsigned, Rank>, Floats, Image<double, Rank>,
             Image<RGBPixel<unsigned char>, Rank>, Image<Vector<float, Rank>, Rank>,
             Image<Vector<double, Rank>, Rank>, VectorImage<float, Rank>,
             ResampleImageFilter<Image<short, Rank>, Floats>,
             ResampleImageFilter<Floats, Floats, float>>();
  }
};

/// Overrides the filters that `TexwarpFactory::Override` describes, from now on. Each costs some
/// seconds to compile, so name those that you use. `ObjectFactoryBase::UnRegisterFactory` takes
/// the result, and undoes the call.
template <class... Types>
TexwarpFactory::Pointer RegisterTexwarp() {
  TexwarpFactory::Pointer factory = TexwarpFactory::New();
  factory->Override<Types...>();
  ObjectFactoryBase::RegisterFactory(factory);
  return factory;
}

}  // namespace itk
