#include "io/nrrd/nrrd_axes.hpp"

#include <algorithm>

#include "io/base/words.hpp"
#include "io/nrrd/nrrd_keys.hpp"
#include "io/nrrd/teem.hpp"

namespace texwarp::io {
namespace {

struct KindMeaning {
  int kind;
  Content content;
  /// The spatial rank that a tensor needs. It is 0 for a vector, whose rank is its length.
  int rank = 0;
  bool masked = false;
};

// The first row that fits a header gives the kind that is written. Kinds without a row, such as
// points, quaternions and HSV, are plain channels.
constexpr KindMeaning kind_meanings[]{{nrrdKindRGBColor, Content::colour},
                                      {nrrdKindRGBAColor, Content::colour},
                                      {nrrdKind3Color, Content::colour},
                                      {nrrdKind4Color, Content::colour},
                                      {nrrdKindComplex, Content::complex},
                                      {nrrdKind2Vector, Content::vector},
                                      {nrrdKind3Vector, Content::vector},
                                      {nrrdKind3Gradient, Content::vector},
                                      {nrrdKind3Normal, Content::vector},
                                      {nrrdKindCovariantVector, Content::vector},
                                      {nrrdKindNormal, Content::vector},
                                      {nrrdKind2DSymMatrix, Content::tensor, 2},
                                      {nrrdKind2DMatrix, Content::tensor, 2},
                                      {nrrdKind2DMaskedMatrix, Content::tensor, 2, true},
                                      {nrrdKind2DMaskedSymMatrix, Content::tensor, 2, true},
                                      {nrrdKind3DSymMatrix, Content::tensor, 3},
                                      {nrrdKind3DMaskedSymMatrix, Content::tensor, 3, true},
                                      {nrrdKind3DMatrix, Content::tensor, 3},
                                      {nrrdKind3DMaskedMatrix, Content::tensor, 3, true}};

const KindMeaning* meaning_of(int kind) {
  const auto* found = std::ranges::find(kind_meanings, kind, &KindMeaning::kind);
  return found == std::end(kind_meanings) ? nullptr : found;
}

bool may_be_space(int kind) {
  return kind == nrrdKindUnknown || kind == nrrdKindDomain || kind == nrrdKindSpace;
}

bool is_generic(int kind) {
  return kind == nrrdKindUnknown || kind == nrrdKindVector || kind == nrrdKindList;
}

AxisRole role_by_direction(const NrrdAxis& axis, int coordinates) {
  const SpaceVector& step = *axis.direction;
  const bool in_space =
      std::any_of(step.begin(), step.begin() + coordinates, [](double x) { return x != 0; });
  const bool in_time = step[coordinates] != 0;
  if (in_space && in_time) {
    throw Flaw("its space directions mix time with space");
  }
  if (in_space && !may_be_space(axis.kind)) {
    throw Flaw("an axis of the kind '", airEnumStr(nrrdKind, axis.kind),
               "' has a direction in space; its direction should be 'none'");
  }
  return in_time ? AxisRole::frame : AxisRole::space;
}

/// In a header without kinds or directions, "spacings: nan 1 1" marks the first axis as channels.
bool starts_with_channels(const std::vector<NrrdAxis>& axes) {
  const auto is_measured = [](const NrrdAxis& axis) {
    return !std::isnan(axis.spacing) || !std::isnan(axis.min);
  };
  return axes.size() > 1 && axes[0].kind == nrrdKindUnknown && !is_measured(axes[0]) &&
         std::all_of(axes.begin() + 1, axes.end(), is_measured);
}

/// The role of an axis that is not spatial.
AxisRole role_by_kind(const NrrdFields& fields, const NrrdAxis& axis, Reading reading) {
  if (reading == Reading::itk) {
    return may_be_space(axis.kind) || axis.kind == nrrdKindTime ? AxisRole::frame
                                                                : AxisRole::channel;
  }
  // ITK writes gradients and layers as the components of a vector.
  if (is_generic(axis.kind) && (is_diffusion_series(fields) || is_segmentation(fields))) {
    return AxisRole::frame;
  }
  if (axis.kind == nrrdKindUnknown && &axis == fields.axes.data()) {
    return AxisRole::channel;
  }
  return may_be_space(axis.kind) || axis.kind == nrrdKindTime || axis.kind == nrrdKindList
             ? AxisRole::frame
             : AxisRole::channel;
}

}  // namespace

int spatial_coordinates(const NrrdFields& fields) {
  const bool has_time =
      fields.space_dimension > max_rank ||
      std::ranges::any_of(fields.axes, [&](const NrrdAxis& axis) {
        return fields.space == nrrdSpaceUnknown && axis.kind == nrrdKindTime && axis.direction;
      });
  return fields.space_dimension - (has_time ? 1 : 0);
}

void assign_roles(NrrdFields& fields, Reading reading) {
  std::vector<NrrdAxis>& axes = fields.axes;
  for (NrrdAxis& axis : axes) {
    // Some programs write (0,0,0) for "none".
    if (axis.direction == SpaceVector{} && !may_be_space(axis.kind)) {
      axis.direction.reset();
    }
  }
  const int coordinates = spatial_coordinates(fields);
  const bool directed =
      std::ranges::any_of(axes, [](const NrrdAxis& axis) { return axis.direction.has_value(); });
  const bool channels_first = reading == Reading::own && starts_with_channels(axes);
  int room = directed ? 0 : (coordinates > 0 ? coordinates : max_rank);
  for (NrrdAxis& axis : axes) {
    if (axis.direction) {
      axis.role = role_by_direction(axis, coordinates);
    } else if (may_be_space(axis.kind) && room > 0 && !(channels_first && &axis == axes.data())) {
      axis.role = AxisRole::space;
      --room;
    } else {
      axis.role = role_by_kind(fields, axis, reading);
    }
  }

  const auto count = [&](AxisRole role) { return std::ranges::count(axes, role, &NrrdAxis::role); };
  for (const AxisRole role : {AxisRole::channel, AxisRole::frame}) {
    if (count(role) > 1) {
      std::erase_if(axes,
                    [&](const NrrdAxis& axis) { return axis.role == role && axis.size == 1; });
    }
  }
  // If two axes look like frames, a generic one, such as a list, must be the channels.
  if (count(AxisRole::frame) == 2 && count(AxisRole::channel) == 0) {
    const auto list = std::ranges::find_if(axes, [](const NrrdAxis& axis) {
      return axis.role == AxisRole::frame && is_generic(axis.kind);
    });
    if (list != axes.end()) {
      list->role = AxisRole::channel;
    }
  }
  const auto rank = count(AxisRole::space);
  if (rank < 1 || rank > (directed ? coordinates : max_rank) || count(AxisRole::channel) > 1 ||
      count(AxisRole::frame) > 1) {
    throw Flaw("cannot read an image of ", axes.size(), " axes, of which ", rank, " are space, ",
               count(AxisRole::channel), " channels and ", count(AxisRole::frame),
               " time or lists");
  }
}

int rank_of_components(const NrrdAxis& channels) {
  const KindMeaning* meaning = meaning_of(channels.kind);
  if (meaning != nullptr && meaning->content == Content::vector) {
    return channels.size <= max_rank ? static_cast<int>(channels.size) : 0;
  }
  return meaning != nullptr ? meaning->rank : 0;
}

void decode_channels(const NrrdFields& fields, ImageHeader& header) {
  const NrrdAxis* axis = fields.axis(AxisRole::channel);
  header.channels = axis != nullptr ? axis->size : 1;
  if (has_segment_ids(fields)) {
    header.content = Content::labels;
  } else if (header.channels == 1) {
    header.content = Content::intensity;
  } else if (const KindMeaning* meaning = meaning_of(axis->kind)) {
    const bool turns = meaning->content == Content::vector || meaning->content == Content::tensor;
    // Components can be rotated with the image only if they match its rank.
    const bool fits = !turns || rank_of_components(*axis) == header.rank();
    header.content = fits ? meaning->content : Content::intensity;
    header.masked = fits && meaning->masked;
    if (header.content == Content::colour && header.channels == 4) {
      header.alpha = Alpha::straight;
    }
  } else if (is_generic(axis->kind)) {
    // 3D Slicer marks a displacement field with NIfTI's code for one.
    const std::string* intent = fields.value_of("intent_code");
    const bool is_field =
        intent != nullptr && trimmed(*intent) == "1006" && header.channels == header.rank();
    header.content = is_field ? Content::vector : Content::components;
  }
}

int channel_kind(const ImageHeader& header) {
  const auto* found = std::ranges::find_if(kind_meanings, [&](const KindMeaning& meaning) {
    return meaning.content == header.content && meaning.masked == header.masked &&
           nrrdKindSize(meaning.kind) == header.channels;
  });
  // Fall back on "vector", which is what ITK calls any set of channels.
  return found == std::end(kind_meanings) ? nrrdKindVector : found->kind;
}

}  // namespace texwarp::io
