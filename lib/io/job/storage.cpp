#include "io/job/storage.hpp"

#include <algorithm>
#include <cmath>

#include "io/job/prepared.hpp"

namespace texwarp::io {
namespace {

ImageHeader classes_of(const ImageHeader& scores, const Space& space) {
  if ((scores.channels > 1) == (scores.frames() > 1)) {
    throw std::runtime_error(
        text("--argmax needs either channels or frames, but the input is ", scores.summary()));
  }
  return {
      .space = space,
      .type = scores.channels * scores.frames() <= 256 ? ElementType::uint8 : ElementType::uint32,
      .content = Content::labels};
}

/// For a format that is meant for display: maps the input's display window onto the output's range.
void show_greys(Storage& storage, const StorageWishes& wishes) {
  const GreyRange greys = storage.input.greys.value_or(GreyRange{});
  const bool deep = size_of(storage.input.type) > 1 && wishes.format->holds(ElementType::uint16);
  storage.output.type = wishes.type.value_or(deep ? ElementType::uint16 : ElementType::uint8);
  const double white = opaque_in(storage.output.type);
  const auto shade = [&](double value) {
    return (value - greys.black) * white / (greys.white - greys.black);
  };
  Scaling& scaling = storage.input.scaling;
  scaling = {shade(scaling.slope) - shade(0), shade(scaling.intercept)};
  for (double& fill : storage.options.fill.values) {
    fill = std::isnan(fill) ? 0 : std::clamp(std::nearbyint(shade(fill)), 0.0, white);
  }
  storage.output.scaling = {};
  storage.output.missing.reset();
  storage.mark = storage.options.fill.values[0];
}

/// Copies stored values unchanged, so the output keeps the input's scaling and missing-data mark.
void pass_through(Storage& storage, const Format& format, const Tell& warn) {
  const std::optional<double> missing = std::exchange(storage.input.missing, std::nullopt);
  const Scaling scaling = std::exchange(storage.input.scaling, {});
  for (double& fill : storage.options.fill.values) {
    fill = missing && std::isnan(fill) ? scaling.slope * *missing + scaling.intercept : fill;
  }
  storage.options.fill = stored_fill(storage.options.fill, storage.output, warn);
  if (missing && !format.places.missing) {
    storage.output.missing.reset();
    warn(text(format.name, " cannot record that ", *missing, " means no data"));
  }
}

void convert_values(Storage& storage, const StorageWishes& wishes, const Tell& warn) {
  const ImageHeader& input = storage.input;
  ImageHeader& output = storage.output;
  const Format& format = *wishes.format;
  std::vector<double>& fill = storage.options.fill.values;
  output.scaling = {};
  output.missing.reset();
  output.type = input.scaling.is_identity() ? input.type : storage.real_type;
  if (!input.missing || (!format.places.missing && format.holds(storage.real_type))) {
    output.type =
        type_for_fill(output.type, input.missing ? PerChannel(NAN) : storage.options.fill);
  }
  output.type = wishes.type.value_or(output.type);
  storage.checks_range = wishes.type && !wishes.saturate;

  const bool keeps_mark = input.missing && input.scaling.is_identity() &&
                          holds_exactly(output.type, *input.missing) &&
                          (format.places.missing || is_integer(output.type));
  if (keeps_mark) {
    storage.mark = input.missing;
    std::ranges::replace(fill, *input.missing, NAN);
  } else if (is_integer(output.type)) {
    if (input.missing) {
      std::ranges::replace_if(fill, [](double value) { return std::isnan(value); }, 0);
    }
    storage.mark = fill[0];
  }
  if (input.missing && format.places.missing && (keeps_mark || !is_integer(output.type))) {
    output.missing = storage.mark.value_or(NAN);
  }
  for (double& value : fill) {
    value = keeps_mark && std::isnan(value) ? value : stored_fill(value, output, warn).values[0];
  }
}

/// Extends the palette to include the fill's index. Each new entry is the grey of its own index.
void extend_palette(ImageHeader& output, double fill) {
  std::vector<PaletteEntry>& palette = output.palette;
  while (!palette.empty() && static_cast<double>(palette.size()) <= std::min(fill, 255.0)) {
    const auto grey = static_cast<std::uint16_t>(palette.size() * 0xffff / 255);
    palette.push_back({grey, grey, grey, 0xffff});
  }
}

}  // namespace

Storage choose_storage(const Source& source, const Space& space, const StorageWishes& wishes,
                       const Tell& warn) {
  const ImageHeader& image = source.header();
  const Format& format = *wishes.format;
  Storage storage;
  storage.input = image;
  storage.output = image.placed_in(space);
  storage.options = source.options;
  storage.real_type =
      wishes.type == ElementType::float64 ? ElementType::float64 : real_type_of(image);
  if (storage.options.argmax) {
    storage.output = classes_of(image, space);
    storage.output.type = wishes.type.value_or(storage.output.type);
    storage.options.fill = image.missing && has_nan(storage.options.fill)
                               ? 0
                               : stored_fill(storage.options.fill, storage.output, warn);
    storage.mark = storage.options.fill.values[0];
    storage.input.alpha = Alpha::none;
    return storage;
  }
  const bool copies = copies_values(storage.options);
  if (image.content == Content::labels && !copies) {
    warn("the input holds labels, which this kernel blends; -n label does not");
    storage.output.content = Content::intensity;
  }
  if (!image.palette.empty() &&
      (!format.places.palette || wishes.type.value_or(image.type) != image.type)) {
    storage.output.palette.clear();
    warn("the output holds the palette's indices, without its colours");
  }
  if (image.alpha == Alpha::premultiplied && !format.places.premultiplied_alpha) {
    storage.output.alpha = Alpha::straight;
  }
  const bool inverted = image.greys && image.greys->is_inverted();
  if (!inverted || !format.places.inverted_greys) {
    storage.output.greys.reset();
  }
  if (image.greys && format.is_for_viewing && (inverted || !wishes.type)) {
    show_greys(storage, wishes);
    return storage;
  }
  if (inverted && !format.places.inverted_greys) {
    warn(text("the input shows its least value as white, which the ", format.name,
              " output does not record; the values are kept"));
  }
  const bool holds_scaling =
      format.places.scaling || (format.keeps_scaling != nullptr && format.keeps_scaling(image));
  // A label kernel would vote on the missing-data mark like an id, and so move the edge of the
  // data.
  const bool copies_mark =
      format.places.missing ? !takes_votes(storage.options) : source.holds_labels;
  const bool passes = copies && !wishes.type && !wishes.must_convert &&
                      storage.output.alpha == image.alpha &&
                      (image.scaling.is_identity() || holds_scaling) &&
                      (image.missing ? copies_mark : !has_nan(storage.options.fill));
  if (passes) {
    pass_through(storage, format, warn);
  } else {
    convert_values(storage, wishes, warn);
  }
  extend_palette(storage.output, storage.options.fill.values[0]);
  return storage;
}

bool Storage::needs_finishing() const {
  const bool may_lack_data = input.missing || (checks_range && !is_integer(input.type));
  return (may_lack_data && mark) || input.alpha != output.alpha;
}

Buffer Storage::finished(Buffer real, const ImageHeader& working, const Tell& warn) {
  const ImageView view = working.view(real);
  if (input.alpha != output.alpha) {
    divide_by_alpha(view, opaque_in(input.type));
  }
  if (mark) {
    // A value that rounds to the mark would turn into no data, so it goes to the next level.
    const bool is_reserved = output.missing && is_integer(output.type);
    const double beside = holds_exactly(output.type, *mark + 1) ? *mark + 1 : *mark - 1;
    bool found = false;
    visit_reals(view, [&]<class T>(std::span<T> values) {
      for (T& value : values) {
        if (std::isnan(value) || (std::isinf(value) && checks_range && is_integer(output.type))) {
          value = static_cast<T>(*mark);
          found = true;
        } else if (is_reserved && nearest_level(output.type, value) == *mark) {
          value = static_cast<T>(beside);
        }
      }
    });
    if (found && !output.missing && !std::exchange(has_warned_, true)) {
      warn(text("the output has no mark for missing samples, and holds ", *mark, " there"));
    }
  }
  if (working.type == output.type) {
    return real;
  }
  Buffer stored(real.size() / size_of(working.type) * size_of(output.type));
  convert(view, output.view(stored), options.rounding, options.threads);
  return stored;
}

}  // namespace texwarp::io
