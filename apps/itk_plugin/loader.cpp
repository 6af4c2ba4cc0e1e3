// The library that ITK finds on ITK_AUTOLOAD_PATH. It does not link to ITK. It loads the factory in
// plugin.cpp only for the ITK that the factory was built against, since any other would crash.
//
// ITK uses whatever `itkLoad` returns, but skips a library that has no such symbol. So `itkLoad` is
// an indirect function (ifunc), which `dlsym` resolves at each look-up and may return as null.
#include <dlfcn.h>
#include <execinfo.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <string>
#include <string_view>

namespace {

using Load = void* (*)();
using Library = std::unique_ptr<void, int (*)(void*)>;

Dl_info library_at(const void* address) {
  Dl_info library{};
  dladdr(address, &library);
  return library;
}

/// Whether `library` is on the call stack. The ITK that we were built against may be loaded while a
/// different one is looking for plugins, as when a script also imports SimpleITK.
bool is_called_from(const Dl_info& library) {
  // `dlsym` uses about seven stack frames, and ITK's wrappers around it use two more.
  std::array<void*, 16> frames{};
  const int count = backtrace(frames.data(), frames.size());
  return std::any_of(frames.begin(), frames.begin() + count, [&](const void* frame) {
    return library_at(frame).dli_fbase == library.dli_fbase;
  });
}

bool our_itk_asks() {
  const Library common(dlopen(TEXWARP_ITK_SONAME, RTLD_LAZY | RTLD_NOLOAD), dlclose);
  // itk::Version::GetITKVersion()
  void* version = common ? dlsym(common.get(), "_ZN3itk7Version13GetITKVersionEv") : nullptr;
  return version != nullptr && is_called_from(library_at(version)) &&
         std::string_view(reinterpret_cast<const char* (*)()>(version)()) == TEXWARP_ITK_VERSION;
}

Load decline(const char* why) {
  if (const char* log = std::getenv("TEXWARP_ITK_LOG"); log != nullptr && *log == '1') {
    std::fprintf(stderr, "texwarp: the ITK plugin is not used: %s\n", why);
  }
  return nullptr;
}

}  // namespace

extern "C" {

__attribute__((visibility("hidden"))) Load texwarp_resolve_itk_load() {
  if (!our_itk_asks()) {
    return decline("it serves only the shared libraries of ITK " TEXWARP_ITK_VERSION);
  }
  const std::string own = library_at(reinterpret_cast<void*>(&decline)).dli_fname;
  const std::string path = own.substr(0, own.rfind('/') + 1) + TEXWARP_ITK_FACTORY;
  // Never closed: filters and the library's threads may outlive the factory.
  void* factory = dlopen(path.c_str(), RTLD_NOW);
  return factory != nullptr ? reinterpret_cast<Load>(dlsym(factory, "itkLoad"))
                            : decline(dlerror());
}

__attribute__((visibility("default"), ifunc("texwarp_resolve_itk_load"))) void* itkLoad();

}  // extern "C"
