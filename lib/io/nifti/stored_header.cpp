#include "io/nifti/stored_header.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "io/base/errors.hpp"
#include "io/files/byte_order.hpp"

namespace texwarp::io {
namespace {

// Four bytes after the header say whether extensions follow.
constexpr std::size_t extender_bytes = 4;
// An extension starts with its size and its code, and is padded to a multiple of 16 bytes.
constexpr std::int64_t extension_start = 2 * sizeof(std::int32_t);
constexpr std::size_t extension_alignment = 16;

template <class T>
std::span<std::byte> bytes_of(T& value) {
  return std::as_writable_bytes(std::span(&value, 1));
}

/// Copies the fields that both versions share, converting from the byte order of `stored`.
template <class To, class From>
To converted(const From& from, const StoredNifti& stored = {}) {
  To to{};
#define TEXWARP_COPY(field) \
  to.field =                \
      static_cast<std::decay_t<decltype(to.field)>>(reorder_bytes(from.field, stored.byte_order))
  for (int i = 0; i < 8; ++i) {
    TEXWARP_COPY(dim[i]);
    TEXWARP_COPY(pixdim[i]);
  }
  for (int i = 0; i < 4; ++i) {
    TEXWARP_COPY(srow_x[i]);
    TEXWARP_COPY(srow_y[i]);
    TEXWARP_COPY(srow_z[i]);
  }
  TEXWARP_COPY(datatype);
  TEXWARP_COPY(bitpix);
  TEXWARP_COPY(intent_code);
  TEXWARP_COPY(intent_p1);
  TEXWARP_COPY(intent_p2);
  TEXWARP_COPY(intent_p3);
  TEXWARP_COPY(scl_slope);
  TEXWARP_COPY(scl_inter);
  TEXWARP_COPY(cal_min);
  TEXWARP_COPY(cal_max);
  TEXWARP_COPY(toffset);
  TEXWARP_COPY(dim_info);
  TEXWARP_COPY(slice_start);
  TEXWARP_COPY(slice_end);
  TEXWARP_COPY(slice_duration);
  TEXWARP_COPY(qform_code);
  TEXWARP_COPY(sform_code);
  TEXWARP_COPY(quatern_b);
  TEXWARP_COPY(quatern_c);
  TEXWARP_COPY(quatern_d);
  TEXWARP_COPY(qoffset_x);
  TEXWARP_COPY(qoffset_y);
  TEXWARP_COPY(qoffset_z);
#undef TEXWARP_COPY
  to.xyzt_units = static_cast<unsigned char>(reorder_bytes(from.xyzt_units, stored.byte_order));
  to.slice_code = static_cast<unsigned char>(reorder_bytes(from.slice_code, stored.byte_order));
  std::memcpy(to.aux_file, from.aux_file, sizeof to.aux_file);
  std::memcpy(to.descrip, from.descrip, sizeof to.descrip);
  std::memcpy(to.intent_name, from.intent_name, sizeof to.intent_name);
  return to;
}

// The signature's last four bytes reveal a change of line endings. Some writers leave them 0.
void check_signature(const fs::path& path, const nifti_2_header& fields) {
  using namespace std::string_view_literals;
  const std::string_view magic(fields.magic, sizeof fields.magic);
  if ((!magic.starts_with("n+2\0"sv) && !magic.starts_with("ni2\0"sv)) ||
      (!magic.ends_with("\r\n\032\n") && !magic.ends_with("\0\0\0\0"sv))) {
    throw FileError(path, "NIfTI-2's signature is damaged; was the file copied as text?");
  }
}

void read_version_1(InflatingReader& file, StoredNifti& stored) {
  nifti_1_header narrow{};
  file.read(bytes_of(narrow).subspan(sizeof narrow.sizeof_hdr));
  // SPM keeps the origin in Analyze's `originator`, which starts at this byte.
  constexpr std::size_t originator = 253;
  std::array<std::int16_t, max_rank> origin{};
  std::memcpy(origin.data(), bytes_of(narrow).data() + originator, sizeof origin);
  reorder_bytes(bytes_of(origin), sizeof origin[0], stored.byte_order);
  stored.fields = converted<nifti_2_header>(narrow, stored);
  stored.data_offset = reorder_bytes(narrow.vox_offset, stored.byte_order);
  if (NIFTI_VERSION(narrow) == 0) {
    stored.analyze = {origin, reorder_bytes(narrow.glmin, stored.byte_order),
                      reorder_bytes(narrow.glmax, stored.byte_order)};
  }
}

void read_version_2(InflatingReader& file, StoredNifti& stored) {
  nifti_2_header wide{};
  file.read(bytes_of(wide).subspan(sizeof wide.sizeof_hdr));
  check_signature(file.path(), wide);
  stored.fields = converted<nifti_2_header>(wide, stored);
  stored.data_offset = static_cast<double>(reorder_bytes(wide.vox_offset, stored.byte_order));
}

void split_extensions(std::string_view bytes, StoredNifti& stored) try {
  // Zeros after the last extension are padding.
  while (bytes.find_first_not_of('\0') != std::string_view::npos) {
    const auto size = take_number<std::int32_t>(bytes, stored.byte_order);
    const auto code = take_number<std::int32_t>(bytes, stored.byte_order);
    stored.extensions.push_back({code, std::string(take_bytes(bytes, size - extension_start))});
  }
} catch (const std::out_of_range&) {
  stored.has_damaged_extension = true;
}

std::string bytes_of_extensions(const std::vector<NiftiExtension>& extensions) {
  std::string bytes(extender_bytes, '\0');
  bytes[0] = extensions.empty() ? 0 : 1;
  for (const auto& [code, content] : extensions) {
    const std::size_t size = (extension_start + content.size() + extension_alignment - 1) /
                             extension_alignment * extension_alignment;
    append_number(bytes, static_cast<std::int32_t>(size), std::endian::native);
    append_number(bytes, code, std::endian::native);
    bytes.append(content).append(size - extension_start - content.size(), '\0');
  }
  return bytes;
}

template <class Header>
std::string signed_bytes(Header header, const std::string& extensions, NiftiContainer container) {
  constexpr bool wide = std::is_same_v<Header, nifti_2_header>;
  header.sizeof_hdr = sizeof header;
  std::memcpy(header.magic, wide ? "n+2\0\r\n\032\n" : "n+1", sizeof header.magic);
  if (container == NiftiContainer::pair) {
    header.magic[1] = 'i';
  } else {
    header.vox_offset = sizeof header + extensions.size();
  }
  return std::string(reinterpret_cast<const char*>(&header), sizeof header) + extensions;
}

}  // namespace

StoredNifti read_stored_header(InflatingReader& file, NiftiContainer container) {
  constexpr std::uint32_t size_1 = sizeof(nifti_1_header);
  constexpr std::uint32_t size_2 = sizeof(nifti_2_header);
  std::uint32_t size = 0;
  file.read(bytes_of(size));
  StoredNifti stored;
  const std::uint32_t as_big = reorder_bytes(size, std::endian::big);
  stored.byte_order = as_big == size_1 || as_big == size_2 ? std::endian::big : std::endian::little;
  size = reorder_bytes(size, stored.byte_order);
  if (size == size_1) {
    read_version_1(file, stored);
  } else if (size == size_2) {
    read_version_2(file, stored);
  } else {
    throw FileError(file.path(), "does not start as a NIfTI file does");
  }
  stored.fields.sizeof_hdr = static_cast<std::int32_t>(size);
  if (stored.analyze && container == NiftiContainer::single) {
    throw FileError(file.path(), "the header lacks NIfTI's signature, n+1");
  }
  if (!std::isfinite(stored.data_offset) || stored.data_offset < 0) {
    throw FileError(file.path(), "the header gives the data offset ", stored.data_offset);
  }

  std::string rest;
  if (container == NiftiContainer::pair) {
    rest = file.read_rest();
  } else {
    stored.data_offset = std::max<double>(stored.data_offset, size + extender_bytes);
    rest = file.read_up_to(extender_bytes);
    if (!rest.starts_with('\0') && stored.data_offset <= file.capacity()) {
      rest +=
          file.read_up_to(static_cast<std::uint64_t>(stored.data_offset) - size - extender_bytes);
    }
  }
  if (!stored.analyze && rest.size() > extender_bytes && rest[0] != 0) {
    split_extensions(std::string_view(rest).substr(extender_bytes), stored);
  }
  return stored;
}

std::string stored_header(const nifti_2_header& fields,
                          const std::vector<NiftiExtension>& extensions, NiftiContainer container) {
  // Version 1 has the data's offset in a float32, which holds each multiple of 16 up to 2^28.
  constexpr std::size_t most_narrow_bytes = (std::size_t{1} << 28U) - sizeof(nifti_1_header);
  const std::string bytes = bytes_of_extensions(extensions);
  if (fields.sizeof_hdr == sizeof(nifti_2_header) || bytes.size() > most_narrow_bytes ||
      std::ranges::max(fields.dim) > std::numeric_limits<std::int16_t>::max()) {
    return signed_bytes(fields, bytes, container);
  }
  return signed_bytes(converted<nifti_1_header>(fields), bytes, container);
}

}  // namespace texwarp::io
