// ITK calls `itkLoad` in every shared library that it finds on ITK_AUTOLOAD_PATH.
#include <texwarp/itk.hpp>

extern "C" __attribute__((visibility("default"))) itk::ObjectFactoryBase* itkLoad() {
  // ITK takes a reference of its own only after this function has returned.
  static const itk::TexwarpFactory::Pointer factory = [] {
    itk::TexwarpFactory::Pointer made = itk::TexwarpFactory::New();
    made->Override<>();
    return made;
  }();
  return factory.GetPointer();
}
