#include "io/job/label_guess.hpp"

#include <algorithm>
#include <cmath>

#include "core/label_census.hpp"

namespace texwarp::io {
namespace {

// A picture with more colours has smoothed edges or shading.
constexpr std::size_t most_colours = 256;

/// Whether a value could be a label's id: a whole number, even a negative one. Air in Hounsfield
/// units (-1024 to -1000) is excluded, since it shows that the image is a CT.
bool is_id(double stored, const Scaling& scaling) {
  const double real = scaling.slope * stored + scaling.intercept;
  // A writer that fits the ids to the type's whole range leaves them half a level off.
  const double tolerance = scaling.is_identity() ? 0 : std::min(std::abs(scaling.slope), 0.05);
  const bool is_air = real > -1024.5 && real < -999.5;
  return !is_air && std::abs(real - std::round(real)) <= tolerance;
}

bool is_colour_mask(const ImageHeader& header, const std::uint8_t* pixels) {
  const Index channels = header.channels;
  detail::LabelCensus seen;
  seen.add(header.geometry().size, [&](Index i) {
    std::uint32_t colour = 0;
    for (Index c = 0; c < channels; ++c) {
      colour = colour << 8U | pixels[i * channels + c];
    }
    return colour;
  });
  const auto is_opaque = [](const auto& entry) { return std::fmod(entry.first, 256) == 255; };
  return seen.values().size() <= most_colours && seen.are_regions(header.geometry().spacing) &&
         (header.alpha == Alpha::none || std::ranges::all_of(seen.values(), is_opaque));
}

/// 1 for labels, -1 for anything else, and 0 for a frame of one value.
int vote_of(const ImageHeader& header, const Buffer& frame) {
  if (header.content == Content::colour) {
    const bool is_mask = header.type == ElementType::uint8 && header.channels <= 4 &&
                         is_colour_mask(header, frame.as<std::uint8_t>());
    return is_mask ? 1 : -1;
  }
  bool any = false;
  for (Index channel = 0; channel < header.channels; ++channel) {
    detail::LabelCensus seen;
    visit_type(header.type, [&]<class T>(T) {
      seen.add(header.geometry().size,
               [values = frame.as<T>() + channel, stride = header.channels](Index i) {
                 const T value = values[i * stride];
                 return std::isnan(value) ? T{} : value;
               });
    });
    const bool ids = std::ranges::all_of(seen.values(), [&](const auto& entry) {
      return entry.first == header.missing || is_id(entry.first, header.scaling);
    });
    // A channel of a label map may hold only one value.
    const bool empty = seen.values().size() < 2;
    if (!ids || (!empty && !seen.are_regions(header.geometry().spacing))) {
      return -1;
    }
    any = any || !empty;
  }
  return any ? 1 : 0;
}

}  // namespace

bool looks_like_labels(const ImageHeader& header, const Buffer& frame) {
  return vote_of(header, frame) > 0;
}

bool looks_like_labels(const ImageHeader& header, const Buffer& first_frame, const Reopen& reopen) {
  int lead = vote_of(header, first_frame);
  if (lead < 0 || header.frames() == 1) {
    return lead > 0;
  }
  const std::unique_ptr<ImageReader> series = reopen();
  series->read(1);
  for (Index frame = 1; frame < header.frames() && lead >= 0 && lead < 2; ++frame) {
    lead += vote_of(header, series->read(1));
  }
  return lead > 0;
}

}  // namespace texwarp::io
