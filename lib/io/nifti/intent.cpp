#include "io/nifti/nifti_header.hpp"

#include <algorithm>
#include <numeric>

namespace texwarp::io {
namespace {

// ITK reads the fifth axis as channels only if the intent is VECTOR. So other kinds of channel are
// written with that intent too, and `intent_name` distinguishes them from real vectors.
struct NamedChannels {
  std::string_view name;
  Content content;
};
constexpr std::array named_channels{NamedChannels{"channels", Content::intensity},
                                    NamedChannels{"colour", Content::colour},
                                    NamedChannels{"complex", Content::complex}};

Content content_of_vector(std::string_view name, Index components) {
  const auto* named = std::ranges::find(named_channels, name, &NamedChannels::name);
  if (named == named_channels.end() || (named->content == Content::colour && components > 4) ||
      (named->content == Content::complex && components != 2)) {
    return Content::components;
  }
  return named->content;
}

bool still_holds(const ImageHeader& header, Index components) {
  const auto* source = std::any_cast<NiftiSource>(&header.metadata);
  if (source != nullptr ? source->channels != header.channels
                        : header.nifti.intent_code == NIFTI_INTENT_NONE) {
    return false;
  }
  const Content said = content_of(header.nifti, components);
  if (said == Content::labels || header.content == Content::labels) {
    return said == header.content;
  }
  // Keep the intent even if the user declared the values plain channels, or the components vectors.
  return said == header.content || components == 1 || header.content == Content::intensity ||
         (said == Content::components && header.content == Content::vector);
}

}  // namespace

Content content_of(const NiftiContent& intent, Index components) {
  const int code = intent.intent_code;
  if (code == NIFTI_INTENT_LABEL || code == NIFTI_INTENT_NEURONAME) {
    return Content::labels;
  }
  if (components == 1) {
    return Content::intensity;
  }
  switch (code) {
    case NIFTI_INTENT_NONE:
      return Content::components;
    case NIFTI_INTENT_VECTOR:
      return content_of_vector(intent.intent_name, components);
    case NIFTI_INTENT_DISPVECT:
      return components <= max_rank ? Content::vector : Content::intensity;
    case NIFTI_INTENT_SYMMATRIX:
      return components == 3 || components == 6 ? Content::tensor : Content::intensity;
    case NIFTI_INTENT_RGB_VECTOR:
      return components == 3 ? Content::colour : Content::intensity;
    case NIFTI_INTENT_RGBA_VECTOR:
      return components == 4 ? Content::colour : Content::intensity;
    default:
      return Content::intensity;
  }
}

NiftiContent intent_for(const ImageHeader& header, Index components) {
  if (still_holds(header, components)) {
    return header.nifti;
  }
  if (header.content == Content::labels) {
    return {.intent_code = NIFTI_INTENT_LABEL};
  }
  if (components == 1) {
    return {};
  }
  if (header.content == Content::tensor) {
    const double order = components < 6 ? 2 : 3;
    if (components == 3 || components == 6) {
      return {.intent_code = NIFTI_INTENT_SYMMATRIX, .intent_parameters = {order}};
    }
    return {.intent_code = NIFTI_INTENT_GENMATRIX, .intent_parameters = {order, order}};
  }
  const auto* named = std::ranges::find(named_channels, header.content, &NamedChannels::content);
  return {.intent_code = NIFTI_INTENT_VECTOR,
          .intent_name = named == named_channels.end() ? "" : std::string(named->name)};
}

Basis nifti_basis(const ImageHeader& header) {
  if (header.content == Content::tensor) {
    return {.follows_grid = true};
  }
  const bool displaces = header.content == Content::vector &&
                         intent_for(header, header.channels).intent_code == NIFTI_INTENT_DISPVECT;
  return displaces ? Basis::ras() : Basis{};
}

std::vector<Index> stored_channels(const ImageHeader& header) {
  std::vector<Index> order(header.channels);
  std::iota(order.begin(), order.end(), 0);
  if (header.masked) {
    order.erase(order.begin());
  }
  // SYMMATRIX stores the lower triangle by rows: xx yx yy zx zy zz. In memory the channels are in
  // texwarp's order, even if the user has declared them plain channels.
  const bool symmetric = header.content == Content::tensor ||
                         intent_for(header, header.channels).intent_code == NIFTI_INTENT_SYMMATRIX;
  if (symmetric && order.size() == 6) {
    std::swap(order[2], order[3]);
  }
  return order;
}

}  // namespace texwarp::io
