// Converts the keyword arguments of a Python call to `Options`.
#include <climits>
#include <cmath>
#include <string_view>

#include "module.hpp"

namespace texwarp::python {
namespace {

struct Keyword {
  nb::handle key;
  nb::handle value;

  [[noreturn]] void refuse(const char* type, const std::string& wanted) const {
    PyErr_Clear();
    raise(type, nb::str("{} is {!r}; it must be {}").format(key, value, wanted));
  }

  [[nodiscard]] std::string name() const {
    std::string text;
    if (!nb::try_cast(value, text)) {
      refuse("ArgumentTypeError", "a name");
    }
    return text;
  }

  [[nodiscard]] bool is_true() const { return static_cast<bool>(nb::bool_(value)); }

  [[nodiscard]] int count() const {
    const Py_ssize_t number = PyNumber_AsSsize_t(value.ptr(), nullptr);
    if (PyErr_Occurred() != nullptr) {
      refuse("ArgumentTypeError", "an integer");
    }
    return static_cast<int>(std::clamp<Py_ssize_t>(number, INT_MIN, INT_MAX));
  }

  [[nodiscard]] std::size_t bytes() const {
    const double number = PyFloat_AsDouble(value.ptr());
    if (!(number >= 0 && number < 0x1p63)) {
      refuse("ArgumentError", "0 or more bytes");
    }
    return static_cast<std::size_t>(std::ceil(number));
  }

  [[nodiscard]] Rounding rounding() const {
    const std::string text = name();
    if (text == "truncate" || text == "half-away") {
      return text == "truncate" ? Rounding::truncate : Rounding::half_away;
    }
    if (text != "nearest") {
      refuse("ArgumentError", "'nearest', 'half-away' or 'truncate'");
    }
    return Rounding::nearest;
  }

  /// Reads one name for all axes, or a list in NumPy's order. Axes past the rank get the list's
  /// first name.
  template <class T>
  [[nodiscard]] PerAxis<T> per_axis(int rank, T (*named)(std::string_view)) const {
    if (!nb::isinstance<nb::list>(value) && !nb::isinstance<nb::tuple>(value)) {
      return named(name());
    }
    if (nb::len(value) != static_cast<std::size_t>(rank)) {
      refuse("ArgumentError", "one name, or one for " + std::to_string(rank) + " axes");
    }
    const auto at = [&](int axis) {
      const nb::object each = value[std::max(rank - 1 - axis, 0)];
      return named(Keyword{key, each}.name());
    };
    return {at(0), at(1), at(2)};
  }
};

/// Ignores keywords that are not options of the library, since the Python code handles those.
void set(Options& options, int rank, const Keyword& given) {
  const std::string_view key = nb::cast<const char*>(given.key);
  if (key == "kernel") {
    options.kernel = given.per_axis(rank, Kernel::named);
  } else if (key == "boundary" && !given.value.is_none()) {
    options.boundary = given.per_axis(rank, boundary_named);
  } else if (key == "outside" && !given.value.is_none()) {
    options.outside = outside_named(given.name());
  } else if (key == "fill") {
    options.fill = nb::isinstance<nb::list>(given.value)
                       ? PerChannel(nb::cast<std::vector<double>>(given.value))
                       : PerChannel(nb::cast<double>(given.value));
  } else if (key == "precision") {
    options.precision = precision_named(given.name());
  } else if (key == "device") {
    options.device = Device::named(nb::str(given.value).c_str());
  } else if (key == "antialias") {
    options.antialias = given.is_true();
  } else if (key == "antialias_above") {
    options.antialias_above = nb::cast<double>(given.value);
  } else if (key == "clip") {
    options.clip = given.is_true();
  } else if (key == "argmax") {
    options.argmax = given.is_true();
  } else if (key == "prefilter") {
    options.prefilter = given.is_true();
  } else if (key == "rounding") {
    options.rounding = given.rounding();
  } else if (key == "threads") {
    options.threads = given.count();
  } else if (key == "memory_budget") {
    options.memory_budget = given.bytes();
  }
}

/// Calls the user's progress function. A complex array takes two jobs, so this reports the progress
/// of job `part` as a fraction of all `parts`.
struct Listener {
  nb::handle function;
  int part;
  int parts;

  bool operator()(double done) const {
    const nb::gil_scoped_acquire held;
    // Signals are checked here because a callback that is not written in Python would not do it.
    if (PyErr_CheckSignals() != 0) {
      throw nb::python_error();
    }
    return !function((part + done) / parts).is(Py_False);
  }
};

/// The options hold no reference to the function `progress`; the Python code keeps it alive.
void make_options(Options* options, int rank, const nb::dict& settings, int part, int parts) {
  Options made{.progress = check_signals};
  for (const auto [key, value] : settings) {
    set(made, rank, {key, value});
  }
  if (const nb::object function = settings.get("progress", nb::none()); !function.is_none()) {
    if (PyCallable_Check(function.ptr()) == 0) {
      Keyword{nb::str("progress"), function}.refuse("ArgumentTypeError", "a function");
    }
    made.progress = Listener{function, part, parts};
  }
  new (options) Options(std::move(made));
}

bool is_label(const Kernel& kernel) {
  return kernel.family() == Kernel::Family::label || kernel.family() == Kernel::Family::multi_label;
}

/// Whether the kernel only picks among the sample values on every axis, and never blends them.
bool carries_values(const Options& options) {
  return std::ranges::all_of(std::array{0, 1, 2}, [&](int a) {
    return options.kernel[a] == Kernel::nearest() || is_label(options.kernel[a]);
  });
}

/// Whether the job needs values that have an order, which complex ones do not.
bool compares_values(const Options& options) {
  const PerAxis<Kernel>& kernel = options.kernel;
  return options.clip || options.argmax ||
         std::ranges::any_of(std::array{kernel[0], kernel[1], kernel[2]}, is_label);
}

}  // namespace

void bind_options(nb::module_& module) {
  nb::class_<Options>(module, "Options")
      .def("__init__", make_options, nb::arg(), nb::arg(), nb::arg() = 0, nb::arg() = 1,
           nb::sig("def __init__(self, rank: int, settings: collections.abc.Mapping[str, object], "
                   "part: int = 0, parts: int = 1, /) -> None"))
      .def_prop_ro("carries_values", carries_values)
      .def_prop_ro("compares_values", compares_values);
}

}  // namespace texwarp::python
