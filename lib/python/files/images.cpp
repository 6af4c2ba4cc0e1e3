// Converts images between the file library's headers and the arrays and matrices of Python.
#include <algorithm>
#include <cmath>
#include <cstring>

#include "files.hpp"
#include "io/base/grid.hpp"
#include "io/nifti/nifti_header.hpp"

namespace texwarp::python {
namespace {

using io::HeldImage;

nb::dlpack::dtype dtype_of(ElementType type) {
  return io::visit_type(type, []<class T>(T) { return nb::dtype<T>(); });
}

template <class Visit>
auto visit_values(const HeldImage& image, const Visit& visit) {
  const io::ImageHeader& header = image.header;
  return io::visit_type(header.type, [&]<class T>(T) {
    return visit(std::span(reinterpret_cast<const T*>(image.frames),
                           header.bytes(header.frames()) / sizeof(T)));
  });
}

/// The distance from the default fill value to the nearest sample value, or 0 if that fill is 0.
double gap_to_fill(const HeldImage& image) {
  const double fill = image.header.default_fill;
  return fill == 0 ? 0 : visit_values(image, [&](const auto values) {
    double gap = HUGE_VAL;
    for (const auto value : values) {
      gap = std::min(gap, std::abs(static_cast<double>(value) - fill));
    }
    return gap;
  });
}

/// The user may have replaced the file's values, say with a mask or a probability map. Resets the
/// default fill value and the grey range if no value is near that fill any more, and stops treating
/// the image as labels if it has fractions.
void check_meaning(HeldImage& image) {
  io::ImageHeader& header = image.header;
  if (gap_to_fill(image) > std::max(image.gap_to_fill, std::abs(header.default_fill) / 2)) {
    header.default_fill = 0;
    header.greys.reset();
  }
  const auto has_fractions = [](const auto values) {
    return std::ranges::any_of(values, [](auto value) { return std::floor(value) < value; });
  };
  if (header.content == io::Content::labels && !io::is_integer(header.type) &&
      visit_values(image, has_fractions)) {
    header.content = io::Content::intensity;
    header.nifti.intent_code = 0;
  }
}

/// Attaches `samples` to the header, and drops the metadata that no longer applies because the
/// number of channels or frames, or the element type, has changed.
HeldImage with_samples(HeldImage image, const Samples& samples) {
  io::ImageHeader& header = image.header;
  const auto frames = static_cast<Index>(samples.shape(0));
  const auto channels = static_cast<Index>(samples.shape(4));
  const bool had_gradients = !header.gradients.empty();
  if (channels != header.channels) {
    header = {.space = header.space,
              .channels = channels,
              .time = header.time,
              .content = channels > 1 ? io::Content::components : io::Content::intensity};
  }
  if (frames != header.frames()) {
    header.time = header.time.value_or(io::TimeAxis{});
    header.time->frames = frames;
    header.time = frames > 1 ? header.time : std::nullopt;
    header.gradients.clear();
  }
  if (type_of(samples) != header.type) {
    header.type = type_of(samples);
    header.palette.clear();
    header.missing = io::is_integer(header.type) ? std::nullopt : header.missing;
  }
  header.scaling = {};
  header.warnings.clear();
  if (had_gradients && header.gradients.empty()) {
    header.warnings.emplace_back(
        "the array has other volumes than its file had, so the gradient table is left out");
  }
  image.frames = static_cast<const std::byte*>(samples.data());
  check_meaning(image);
  return image;
}

/// Marks the channels as a real and an imaginary part, or removes that mark.
HeldImage with_complex(HeldImage image, bool is_complex) {
  io::ImageHeader& header = image.header;
  if (is_complex != (header.content == io::Content::complex)) {
    header = {.space = header.space,
              .channels = is_complex ? 2 : 1,
              .time = header.time,
              .content = is_complex ? io::Content::complex : io::Content::intensity};
  }
  return image;
}

HeldImage with_grid(HeldImage image, const Samples& samples, int rank, const Rows& rows) {
  const Geometry grid = grid_of(samples, rank, rows);
  const Geometry& old = image.header.geometry();
  // This is far below the rounding error of any file format, and far above that of converting the
  // grid to Python and back.
  constexpr double unmoved = 1e-9;
  if (grid.size != old.size || io::corner_distance(grid, old) > unmoved) {
    io::Space space = image.header.space;
    space.geometry = grid;
    space.from_source.reset();
    space.disagreement.clear();
    space.placed = space.placed || old.size.rank() == 0;
    image.header = image.header.placed_in(space);
  }
  return image;
}

HeldImage with_seconds(HeldImage image, Index frames, double start, double step) {
  image.header.time = {frames, step, start, NIFTI_UNITS_SEC};
  return image;
}

HeldImage of_nifti(const nb::bytes& block) {
  nifti_2_header fields{};
  std::memcpy(&fields, block.data(), std::min(block.size(), sizeof fields));
  HeldImage image;
  io::reporting([&] { io::decode_nifti(fields, {}, image.header); });
  return image;
}

nb::dict facts_of(const HeldImage& image) {
  const io::ImageHeader& header = image.header;
  constexpr std::array contents{"intensity", "labels",  "colour",    "vector",
                                "tensor",    "complex", "components"};
  nb::dict facts;
  facts["format"] = std::string(image.format->name);
  facts["content"] = contents.at(static_cast<int>(header.content));
  const auto add_text = [&](const char* name, const std::string& value) {
    if (!value.empty()) {
      facts[name] = nb::bytes(value.data(), value.size()).attr("decode")("utf-8", "replace");
    }
  };
  add_text("description", header.nifti.description);
  add_text("patient", header.space.patient);
  add_text("frame_of_reference", header.space.frame_of_reference);
  if (header.time && header.time->kind == io::FrameKind::time) {
    facts["time_step"] = header.time->step;
    add_text("time_unit", header.time->unit_name());
  }
  if (!header.gradients.empty()) {
    std::vector<std::pair<double, Vector>> gradients;
    gradients.reserve(header.gradients.size());
    for (const io::Gradient& gradient : header.gradients) {
      gradients.emplace_back(gradient.b_value, gradient.direction);
    }
    facts["gradients"] = gradients;
  }
  if (!header.palette.empty()) {
    facts["palette"] = header.palette;
  }
  return facts;
}

}  // namespace

Rows rows_of(const Geometry& grid) {
  return io::index_to_point(io::with_rank(grid, max_rank)).matrix();
}

Geometry grid_of(const Samples& samples, int rank, const Rows& rows) {
  const Geometry indices{{samples.shape(3), samples.shape(2), samples.shape(1)}};
  return io::with_rank(io::moved_by(Affine(rows), indices), rank);
}

ElementType type_of(const Samples& samples) {
  using enum ElementType;
  for (const ElementType type :
       {uint8, int8, uint16, int16, uint32, int32, uint64, int64, float32, float64}) {
    if (dtype_of(type) == samples.dtype()) {
      return type;
    }
  }
  throw Error(ErrorCode::invalid_argument, "no file format holds the array's element type");
}

nb::object array_of(const ImageView& view, std::shared_ptr<const void> owner) {
  using Owner = std::shared_ptr<const void>;
  const nb::capsule keeper(new Owner(std::move(owner)),
                           [](void* held) noexcept { delete static_cast<Owner*>(held); });
  const Size& size = view.size();
  const auto count = [](Index length) { return static_cast<std::size_t>(length); };
  return nb::ndarray<nb::numpy>(view.data,
                                {count(view.items), count(size[2]), count(size[1]), count(size[0]),
                                 count(view.channels)},
                                keeper,
                                {view.item_stride, view.strides[2], view.strides[1],
                                 view.strides[0], view.channel_stride},
                                dtype_of(view.type))
      .cast();
}

nb::tuple to_python(io::WholeImage image, const io::Format& format) {
  const auto whole = std::make_shared<io::WholeImage>(std::move(image));
  const double gap = gap_to_fill({whole->header, &format, whole->frames.data()});
  return nb::make_tuple(HeldImage{whole->header, &format, nullptr, gap},
                        array_of(whole->header.view(whole->frames), whole));
}

void bind_images(nb::module_& module) {
  nb::class_<HeldImage>(module, "Header")
      .def_static("plain", [] { return HeldImage{.format = &io::metaimage_format}; })
      .def_static("of_nifti", of_nifti)
      .def("with_samples", with_samples, nb::keep_alive<0, 2>())
      .def("with_complex", with_complex)
      .def("with_grid", with_grid)
      .def("with_seconds", with_seconds)
      .def("facts", facts_of)
      .def_prop_ro("rank", [](const HeldImage& image) { return image.header.rank(); })
      .def_prop_ro("rows", [](const HeldImage& image) { return rows_of(image.header.geometry()); })
      .def_prop_ro("is_even",
                   [](const HeldImage& image) { return image.header.slice_positions.empty(); })
      .def_prop_ro("has_frames",
                   [](const HeldImage& image) { return image.header.time.has_value(); })
      .def_prop_ro("channels", [](const HeldImage& image) { return image.header.channels; })
      .def_prop_ro("nifti_channels",
                   [](const HeldImage& image) { return io::stored_channels(image.header); })
      .def_prop_ro("nifti_block", [](const HeldImage& image) {
        io::ImageHeader header = image.header;
        header.nifti.version = 2;
        const nifti_2_header fields = io::encode_nifti(header);
        return nb::bytes(&fields, sizeof fields);
      });
}

}  // namespace texwarp::python
