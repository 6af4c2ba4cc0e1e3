#include "io/format.hpp"

#include <algorithm>
#include <limits>

#include "grid.hpp"
#include "io/file.hpp"
#include "messages.hpp"
#include "words.hpp"

namespace texwarp::cli {
namespace {

using namespace std::string_view_literals;

/// Lists are words between spaces.
struct Traits {
  Format format;
  std::string_view name;
  std::string_view extensions;
  std::string_view signatures;
  std::string_view types;
  /// Empty for a format that takes any number.
  std::string_view channels{};
  int most_axes = max_rank;
  Index longest_axis = std::numeric_limits<int>::max();

  [[nodiscard]] bool is_picture() const { return !channels.empty(); }
};

constexpr std::string_view all_types =
    "uint8 int8 uint16 int16 uint32 int32 uint64 int64 float32 float64";

// In the order of the enumeration. The longest axes are the limits of libpng and libjpeg.
constexpr std::array formats{
    Traits{Format::nifti, "NIfTI", ".nii .nii.gz .hdr .img .hdr.gz .img.gz", "", all_types},
    Traits{Format::nrrd, "NRRD", ".nrrd .nhdr", "NRRD000", all_types},
    Traits{Format::metaimage, "MetaImage", ".mha .mhd", "", all_types},
    Traits{Format::tiff, "TIFF", ".tif .tiff", "II*\0 MM\0* II+\0 MM\0+"sv,
           "uint8 int8 uint16 int16 float32", "1 3 4"},
    Traits{Format::png, "PNG", ".png", "\x89PNG", "uint8 uint16", "1 2 3 4", 2, 1000000},
    Traits{Format::jpeg, "JPEG", ".jpg .jpeg", "\xff\xd8\xff", "uint8", "1 3", 2, 65500},
};

const Traits& traits_of(Format format) { return formats.at(static_cast<std::size_t>(format)); }

bool lists(std::string_view list, std::string_view word) {
  return std::ranges::count(words(list), word) > 0;
}

std::string unknown_extension(const std::filesystem::path& path) {
  std::string message = text(path.string(), ": the name does not end in one of");
  for (const Traits& traits : formats) {
    message += text(" ", traits.extensions);
  }
  return message;
}

// A picture has two axes: a line gains one, and a single slice loses its thin one.
Geometry as_picture(const Geometry& grid) {
  Geometry picture;
  std::array<Index, max_rank> lengths{1, 1, 1};
  int thin = 2;
  while (thin >= 0 && grid.size[thin] > 1) {
    --thin;
  }
  int rank = 0;
  for (int axis = 0; axis < max_rank; ++axis) {
    if (axis != thin) {
      lengths[rank] = grid.size[axis];
      picture.spacing[rank++] = grid.spacing[axis];
    }
  }
  picture.size = Size::of_rank(rank, lengths);
  return picture;
}

void fit_to_picture(const std::filesystem::path& path, const Traits& traits, ImageHeader& header) {
  const Geometry picture = as_picture(header.geometry());
  const Size& size = picture.size;
  if (header.frames() > 1 || size.rank() > traits.most_axes ||
      std::max(size[0], size[1]) > traits.longest_axis ||
      !lists(traits.channels, text(header.channels))) {
    throw FileError(path, traits.name, " cannot hold an image of ", header.summary(),
                    "; write .nii.gz, .nrrd or .mha");
  }
  // Every picture format stores a resolution for x and y, and nothing else.
  Geometry kept = picture;
  kept.spacing[2] = 1;
  if (header.space.placed && corner_distance(header.geometry(), kept) > 0) {
    header.warnings.push_back(text(traits.name, " does not keep the origin, the direction or the ",
                                   "slice spacing; .nii.gz, .nrrd and .mha do"));
  }
  if (traits.format == Format::jpeg && header.content == Content::labels) {
    throw FileError(path, "JPEG's compression would change the labels; write .png");
  }
  header.space.geometry = picture;
}

}  // namespace

std::string_view format_name(Format format) { return traits_of(format).name; }

bool holds(Format format, ElementType type) { return lists(traits_of(format).types, name(type)); }

std::string extension_of(const std::filesystem::path& path) {
  const std::string last = lower_case(path.extension().string());
  return last == ".gz" ? lower_case(path.stem().extension().string()) + last : last;
}

std::filesystem::path place_of(const std::filesystem::path& path) {
  const std::string extension = extension_of(path);
  std::string data = path.string();
  const std::size_t dot = data.size() - extension.size();
  if (lists(".hdr .img .hdr.gz .img.gz", extension)) {
    data.replace(dot, 4, ".img");
  } else if (lists(".mhd .nhdr", extension)) {
    data.replace(dot, extension.size(), ".raw");
  }
  return weakly_canonical(std::filesystem::absolute(data));
}

bool names_hdf5(const std::filesystem::path& path) {
  return extension_of(path) == ".h5" || extension_of(path) == ".hdf5";
}

std::optional<Format> format_by_extension(const std::filesystem::path& path) {
  for (const Traits& traits : formats) {
    if (lists(traits.extensions, extension_of(path))) {
      return traits.format;
    }
  }
  return std::nullopt;
}

Format format_to_read(const std::filesystem::path& path) {
  const std::string start = InputFile(path).read_up_to(8);
  const std::optional<Format> named = format_by_extension(path);
  // These have no signature at their start, and an .img file starts with arbitrary voxels.
  if (named && traits_of(*named).signatures.empty()) {
    return *named;
  }
  for (const Traits& traits : formats) {
    for (const std::string_view signature : words(traits.signatures)) {
      if (start.starts_with(signature)) {
        return traits.format;
      }
    }
  }
  if (named) {
    throw FileError(path, "does not start as a ", format_name(*named), " file does");
  }
  throw std::runtime_error(unknown_extension(path));
}

Format format_to_write(const std::filesystem::path& path) {
  if (const std::optional<Format> format = format_by_extension(path)) {
    return *format;
  }
  throw UsageError(unknown_extension(path));
}

ImageHeader fit_to_format(const std::filesystem::path& path, Format format, ImageHeader header) {
  const Traits& traits = traits_of(format);
  header.warnings.clear();
  if (traits.is_picture()) {
    fit_to_picture(path, traits, header);
  }
  if (!holds(format, header.type)) {
    throw FileError(path, traits.name, " cannot hold ", name(header.type),
                    "; choose another format, or with -u one of ", traits.types);
  }
  if (format == Format::nifti || traits.is_picture()) {
    return header;
  }
  if (header.vectors_are_ras()) {
    header.warnings.push_back(text(traits.name, " does not record that the vectors are in RAS"));
  }
  // Trailing axes of length 1 hold the place in 3-D of an image of lower rank, and put time fourth.
  const Vector& origin = header.geometry().origin;
  const bool off_plane = std::any_of(origin.begin() + header.rank(), origin.end(),
                                     [](double coordinate) { return coordinate != 0; });
  if (off_plane || header.frames() > 1) {
    header.space.geometry = with_rank(header.geometry(), max_rank);
  }
  return header;
}

}  // namespace texwarp::cli
