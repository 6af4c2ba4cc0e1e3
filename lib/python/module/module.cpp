// The module's entry point, its translation of errors, and its functions for devices and threads.
#include "module.hpp"

namespace texwarp::python {
namespace {

void raise_in_python(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    const nb::object types = nb::module_::import_("texwarp._errors").attr("BY_CODE");
    const nb::object type = types[static_cast<int>(error.code())];
    PyErr_SetString(type.ptr(), error.what());
  }
}

auto list_devices() {
  std::vector<std::tuple<std::string, std::string, std::size_t>> list;
  for (const DeviceInfo& info : devices()) {
    list.emplace_back(info.device.name(), info.description, info.memory_bytes);
  }
  return list;
}

void bind_module(nb::module_& module) {
  // Daemon threads may still hold objects when the interpreter ends.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(raise_in_python);
  watch_main_thread();
  module.attr("version") = std::string(version());
  module.def("devices", list_devices);
  module.def("why_no_gpu", why_no_gpu, WithoutGil());
  module.def("release_cached_memory", release_cached_memory, WithoutGil());
  module.def("set_num_threads", set_num_threads);
  module.def("get_num_threads", get_num_threads);
  module.def("path", path);
  module.def("kernel_name", [](const std::string& name) { return Kernel::named(name).name(); });
  bind_arrays(module);
  bind_options(module);
  bind_transforms(module);
  bind_jobs(module);
  bind_gradients(module);
  bind_chunks(module);
  bind_peers(module);
  bind_splines(module);
}

}  // namespace

void raise(const char* type, const nb::str& message) {
  PyErr_SetObject(nb::module_::import_("texwarp._errors").attr(type).ptr(), message.ptr());
  throw nb::python_error();
}

}  // namespace texwarp::python

NB_MODULE(_core, module) { texwarp::python::bind_module(module); }
