#include <algorithm>

#include "io/nrrd/nrrd_axes.hpp"
#include "io/nrrd/nrrd_keys.hpp"
#include "io/nrrd/teem.hpp"
#include "io/raw/placement.hpp"
#include "io/raw/raw_writer.hpp"

namespace texwarp::io {
namespace {

std::optional<NrrdAxis> channel_axis(const ImageHeader& header, const NrrdNotes* source) {
  const NrrdAxis* old = source != nullptr ? source->fields.axis(AxisRole::channel) : nullptr;
  if (old != nullptr && old->size == header.channels) {
    NrrdAxis axis = *old;
    if (source->content != header.content && source->content != Content::components) {
      axis.kind = channel_kind(header);
    }
    return axis;
  }
  if (header.channels == 1) {
    return std::nullopt;
  }
  return NrrdAxis{.size = header.channels, .kind = channel_kind(header), .role = AxisRole::channel};
}

/// Reorders `axes` to match the roles of the source's axes. If the source had no channels they go
/// first, and if it had no frames they go last.
void order_as(const std::vector<NrrdAxis>& old, std::vector<NrrdAxis>& axes) {
  std::vector<NrrdAxis> ordered;
  const auto move_next = [&](AxisRole role) {
    const auto next = std::ranges::find(axes, role, &NrrdAxis::role);
    if (next == axes.end()) {
      return false;
    }
    ordered.push_back(std::move(*next));
    axes.erase(next);
    return true;
  };
  if (std::ranges::count(old, AxisRole::channel, &NrrdAxis::role) == 0) {
    move_next(AxisRole::channel);
  }
  auto space_left = std::ranges::count(old, AxisRole::space, &NrrdAxis::role);
  for (const NrrdAxis& axis : old) {
    move_next(axis.role);
    if (axis.role == AxisRole::space && --space_left == 0) {
      while (move_next(AxisRole::space)) {
      }
    }
  }
  move_next(AxisRole::frame);
  axes = std::move(ordered);
}

void keep_notes(const ImageHeader& header, const NrrdNotes& source, NrrdFields& fields) {
  const NrrdFields& old = source.fields;
  order_as(old.axes, fields.axes);
  fields.encoding = old.encoding;
  fields.content = old.content;
  fields.sample_units = old.sample_units;
  fields.comments = old.comments;
  fields.keys = old.keys;
  // These give the real values at the ends of the type's range, so they need the same type.
  if (header.type == old.type) {
    fields.old_min = old.old_min;
    fields.old_max = old.old_max;
  }
  if (!is_same_grid(header.geometry(), source.geometry)) {
    std::erase_if(fields.keys, [](const KeyValue& entry) { return describes_grid(entry.key); });
    move_segments_to(header.geometry(), fields.keys);
  }
}

}  // namespace

std::unique_ptr<FrameWriter> create_nrrd(const ImageHeader& header, const Destination& to) {
  const auto* source = std::any_cast<NrrdNotes>(&header.metadata);
  NrrdFields fields{.type = header.type};
  if (const std::optional<NrrdAxis> channels = channel_axis(header, source)) {
    fields.axes.push_back(*channels);
  }
  encode_placement(header, source, fields);
  if (source != nullptr) {
    keep_notes(header, *source, fields);
  }
  encode_gradients(header, source, fields, to.warnings);

  RawOutput output{.encoding = fields.encoding, .axes = fields.axis_order()};
  if (extension_of(to.path) == ".nhdr") {
    output.data_file = data_file_for(to.path, teem_encoding(fields.encoding).suffix);
  }
  output.text = to_text(fields, output.data_file);
  return create_raw(header, to, output);
}

}  // namespace texwarp::io
