// The functions behind texwarp.io. Each runs the same code as the command, without the GIL.
#include <algorithm>

#include "files.hpp"
#include "io/image/whole_image.hpp"
#include "io/request/resampler.hpp"

namespace texwarp::python {
namespace {

using io::fs::path;
using Image = std::variant<std::shared_ptr<io::HeldImage>, path>;
/// Command-line flags, as pairs of a long name and a value.
using Words = std::vector<std::pair<std::string, std::string>>;
using GivenTransform = std::variant<path, std::vector<StepParts>>;

/// A message may quote arbitrary bytes from a file, so invalid UTF-8 is escaped.
nb::object decoded(std::string_view line) {
  return nb::bytes(line.data(), line.size()).attr("decode")("utf-8", "backslashreplace");
}

void raise_as_error(const std::exception_ptr& thrown, void* /*payload*/) {
  const auto raise = [](const char* type, const char* message) {
    PyErr_SetObject(nb::module_::import_("texwarp._errors").attr(type).ptr(),
                    decoded(message).ptr());
  };
  try {
    std::rethrow_exception(thrown);
  } catch (const io::FileError& error) {
    raise("FileError", error.what());
  } catch (const io::UsageError& error) {
    raise("ArgumentError", error.what());
  }
}

/// Runs `work(audience)` without the GIL, and appends its messages to `told` as pairs of a kind
/// ("warning" or "note") and a line of text.
template <class Work>
auto telling(nb::list& told, const Work& work) {
  const auto teller = [&](const char* kind) {
    return [&told, kind](const std::string& line) {
      const nb::gil_scoped_acquire held;
      told.append(nb::make_tuple(kind, decoded(line)));
    };
  };
  const auto check_signals = [](auto&&...) {
    const nb::gil_scoped_acquire held;
    return PyErr_CheckSignals() == 0 ? true : throw nb::python_error();
  };
  const nb::gil_scoped_release released;
  try {
    return work(io::Audience{teller("warning"), teller("note"), check_signals, check_signals});
  } catch (const std::runtime_error& error) {
    if (dynamic_cast<const Error*>(&error) != nullptr ||
        dynamic_cast<const io::FileError*>(&error) != nullptr) {
      throw;
    }
    throw io::UsageError(error.what());
  }
}

io::NamedImage named(const Image& image, const char* role) {
  const auto* file = std::get_if<path>(&image);
  return file != nullptr ? io::NamedImage{*file} : io::NamedImage{role, std::get<0>(image)};
}

void take_words(const Words& words, io::ResampleArguments& arguments) {
  const std::vector<io::FlagGroup> groups = io::resample_flags(arguments);
  for (const auto& [name, value] : words) {
    for (const io::FlagGroup& group : groups) {
      for (const io::Flag& flag : group.flags) {
        if (flag.long_name() == name) {
          flag.give(value);
        }
      }
    }
  }
}

/// The long name of each flag, and whether it is a switch, which takes no value.
std::vector<std::pair<std::string, bool>> list_flags() {
  io::ResampleArguments arguments;
  std::vector<std::pair<std::string, bool>> flags;
  for (const io::FlagGroup& group : io::resample_flags(arguments)) {
    for (const io::Flag& flag : group.flags) {
      flags.emplace_back(flag.long_name(), flag.value.empty());
    }
  }
  return flags;
}

nb::tuple read_image(nb::list told, const path& file, const Words& words) {
  const io::Format* format = nullptr;
  io::WholeImage image = telling(told, [&](const io::Audience& audience) {
    io::ResampleArguments arguments;
    take_words(words, arguments);
    const auto reader = io::open_image(file, arguments.input.reading());
    const io::ImageHeader& header = reader->header();
    format = &io::format_to_read(file);
    io::tell_warnings(file, header, arguments.input.form, audience.warn);
    io::expect_room(file, header, header.frames());
    return io::with_real_values({header, reader->read(header.frames())});
  });
  return to_python(std::move(image), *format);
}

void write_image(nb::list told, const path& file, const Image& image, const Words& words) {
  telling(told, [&](const io::Audience& audience) {
    io::ResampleArguments arguments;
    take_words(words, arguments);
    io::write_whole(file, named(image, "image"), arguments.format, audience.warn);
  });
}

io::TransformPath transform_path(const GivenTransform& given) {
  if (const auto* typed = std::get_if<path>(&given)) {
    return io::TransformPath::parse(typed->string());
  }
  return {.path = "transforms", .held = transform_of(std::get<1>(given))};
}

/// Returns (header, array), or None if the result is written to the file `output`.
nb::object resample_image(nb::list told, const Image& given, const std::optional<Image>& reference,
                          const std::vector<GivenTransform>& transforms, const Words& words,
                          const std::optional<path>& output) {
  const io::NamedImage image = named(given, "image");
  const io::Format* format = nullptr;
  std::optional<io::WholeImage> result = telling(told, [&](const io::Audience& audience) {
    io::ResampleArguments a;
    take_words(words, a);
    a.grid.reference = reference ? std::optional(named(*reference, "reference")) : std::nullopt;
    std::ranges::transform(transforms, std::back_inserter(a.transform.files), transform_path);
    a.check();
    format = output ? &io::format_to_write(*output, a.format) : &image.format();
    io::Resampler resampler(a, audience);
    // A result in memory must keep its values. Formats for viewing and folder formats would convert
    // them, so the job is prepared as for TIFF, which does not.
    const bool is_bare = !output && (format->is_for_viewing || format->is_folder);
    const io::Resampling resampling = resampler.prepare(image, is_bare ? io::tiff_format : *format);
    const io::ImageHeader& header = resampling.job->header();
    if (output) {
      io::ImageWriter writer(*output, header, resampler.writing(resampling, *output));
      resampler.run(resampling, [&](io::Buffer frames) { writer.write(std::move(frames)); });
      writer.commit();
      return std::optional<io::WholeImage>();
    }
    io::expect_room("the result", header, header.frames());
    io::FrameSink sink(header);
    resampler.run(resampling, [&](io::Buffer frames) { sink.put(std::move(frames)); });
    return std::optional(io::with_real_values({header, sink.release()}));
  });
  return result ? nb::object(to_python(std::move(*result), *format)) : nb::none();
}

/// Reads transform files, and returns the rank and the list of steps.
nb::tuple read_steps(nb::list told, const std::vector<path>& files,
                     const std::optional<Image>& moving, const std::optional<Image>& fixed,
                     const Words& words) {
  int rank = max_rank;
  const auto chain = telling(told, [&](const io::Audience& audience) {
    io::ResampleArguments a;
    take_words(words, a);
    const auto named_if = [](const std::optional<Image>& image, const char* role) {
      return image ? std::optional(named(*image, role)) : std::nullopt;
    };
    const io::TransformContext context =
        io::context_between(named_if(fixed, "fixed"), named_if(moving, "moving"), a.input,
                            a.sampling.options, audience.warn);
    std::ranges::transform(files, std::back_inserter(a.transform.files), transform_path);
    const io::TransformSteps steps = io::read_transforms(a.transform.files, context).steps;
    if (!fixed && !std::ranges::all_of(steps, &io::TransformStep::is_plain)) {
      throw io::UsageError("this transform is worked out on a grid, so it needs fixed");
    }
    rank = context.fixed.geometry.size.rank();
    return std::make_shared<const io::TransformChain>(
        io::chain_on(context.fixed.geometry, steps, context.hardware));
  });
  return nb::make_tuple(rank, steps_to_python(chain));
}

void bind_files(nb::module_& module) {
  nb::register_exception_translator(raise_as_error);
  bind_images(module);
  module.def("flags", list_flags);
  module.def("read", read_image);
  module.def("write", write_image);
  module.def("resample", resample_image, nb::arg(), nb::arg(), nb::arg().none(), nb::arg(),
             nb::arg(), nb::arg().none());
  module.def("read_transform", read_steps, nb::arg(), nb::arg(), nb::arg().none(), nb::arg().none(),
             nb::arg());
}

}  // namespace
}  // namespace texwarp::python

NB_MODULE(_files, module) { texwarp::python::bind_files(module); }
