// What a running job asks of Python: scratch memory, and whether Ctrl-C was pressed.
#include <atomic>
#include <chrono>

#include "module.hpp"

namespace texwarp::python {
namespace {

/// Only the main thread runs Python's signal handlers, so other threads skip the check for signals
/// and its wait for the GIL.
std::atomic<unsigned long> main_thread;

std::shared_ptr<void> borrow(nb::handle lender, std::size_t bytes, Device device, Stream stream) {
  const nb::gil_scoped_acquire held;
  const nb::object lent = lender(bytes, device.ordinal, reinterpret_cast<Address>(stream));
  if (lent.is_none()) {
    return nullptr;
  }
  auto [address, owner] = nb::cast<std::pair<Address, nb::object>>(lent);
  return {pointer_at<void*>(address), [owner = owner.release()](void* /*memory*/) {
            const nb::gil_scoped_acquire again;
            owner.dec_ref();
          }};
}

}  // namespace

Options in_context(Options options, const Context& context) {
  options.stream = stream_of(context);
  if (!context.second.is_none()) {
    options.allocator = [lender = context.second](std::size_t bytes, Device device, Stream stream) {
      return borrow(lender, bytes, device, stream);
    };
  }
  return options;
}

bool check_signals(double done) {
  // Taking the GIL from a busy Python thread can take 5 ms, which is 5% of this interval.
  constexpr std::chrono::milliseconds interval{100};
  static std::chrono::steady_clock::time_point checked;
  if (done < 1 && PyThread_get_thread_ident() == main_thread &&
      std::chrono::steady_clock::now() - checked > interval) {
    checked = std::chrono::steady_clock::now();
    const nb::gil_scoped_acquire held;
    if (PyErr_CheckSignals() != 0) {
      throw nb::python_error();
    }
  }
  return true;
}

void watch_main_thread() {
  const nb::object thread = nb::module_::import_("threading").attr("main_thread")();
  main_thread = nb::cast<unsigned long>(thread.attr("ident"));
  const nb::object in_child = nb::cpp_function([] { main_thread = PyThread_get_thread_ident(); });
  nb::module_::import_("os").attr("register_at_fork")(nb::arg("after_in_child") = in_child);
}

}  // namespace texwarp::python
