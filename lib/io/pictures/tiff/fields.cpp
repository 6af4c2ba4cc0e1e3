#include "io/pictures/tiff/fields.hpp"

#include <algorithm>
#include <array>
#include <cstring>

namespace texwarp::io {
namespace {

constexpr std::array<std::uint16_t, 9> descriptive_tags{
    TIFFTAG_DOCUMENTNAME, TIFFTAG_IMAGEDESCRIPTION, TIFFTAG_MAKE,
    TIFFTAG_MODEL,        TIFFTAG_SOFTWARE,         TIFFTAG_DATETIME,
    TIFFTAG_ARTIST,       TIFFTAG_HOSTCOMPUTER,     TIFFTAG_COPYRIGHT};

/// The type in which libtiff takes and gives the numbers of a field.
std::optional<ElementType> number_type(const TIFFField* known) {
  switch (TIFFFieldDataType(known)) {
    case TIFF_SHORT:
      return ElementType::uint16;
    case TIFF_SSHORT:
      return ElementType::int16;
    case TIFF_LONG:
      return ElementType::uint32;
    case TIFF_SLONG:
      return ElementType::int32;
    case TIFF_RATIONAL:
    case TIFF_SRATIONAL:
    case TIFF_FLOAT:
    case TIFF_DOUBLE:
      return TIFFFieldSetGetSize(known) == 8 ? ElementType::float64 : ElementType::float32;
    default:
      return std::nullopt;
  }
}

/// libtiff passes a field as a count and an array, as an array of known length, or as one value.
void set_values(TIFF* tiff, const TIFFField* known, const void* values, std::size_t count,
                const auto& first) {
  const std::uint32_t tag = TIFFFieldTag(known);
  if (TIFFFieldPassCount(known) != 0) {
    TIFFSetField(tiff, tag, static_cast<std::uint32_t>(count), values);
  } else if (TIFFFieldDataType(known) == TIFF_ASCII ||
             (count > 1 && std::cmp_equal(count, TIFFFieldWriteCount(known)))) {
    TIFFSetField(tiff, tag, values);
  } else if (count == 1 && TIFFFieldWriteCount(known) == 1) {
    TIFFSetField(tiff, tag, first);
  }
}

/// Opens the file again, so that a damaged EXIF directory loses only its own fields.
TaggedFields read_exif_directory(const TiffFile& page) {
  TaggedFields fields;
  if (const auto offset = page.value<std::uint64_t>(TIFFTAG_EXIFIFD); offset != 0) {
    const TiffFile file(page.path());
    const int count =
        TIFFReadEXIFDirectory(file.get(), offset) != 0 ? TIFFGetTagListCount(file.get()) : 0;
    for (int entry = 0; entry < count; ++entry) {
      if (const std::uint32_t tag = TIFFGetTagListEntry(file.get(), entry);
          tag != TIFFTAG_INTEROPERABILITYIFD) {
        fields.push_back(read_field(file, tag));
      }
    }
  }
  return fields;
}

void write_exif_directory(TiffFile& file, const TaggedFields& fields) {
  TIFFFreeDirectory(file.get());
  file.check(TIFFCreateEXIFDirectory(file.get()) == 0);
  for (const TaggedField& field : fields) {
    // A TIFF has its size in the page's own fields.
    if (field.tag != EXIFTAG_PIXELXDIMENSION && field.tag != EXIFTAG_PIXELYDIMENSION) {
      write_field(file, field);
    }
  }
  std::uint64_t offset = 0;
  file.check(TIFFWriteCustomDirectory(file.get(), &offset) != 0);
  TIFFFreeDirectory(file.get());
  TIFFCreateDirectory(file.get());
  file.set(TIFFTAG_EXIFIFD, offset);
}

}  // namespace

TaggedField read_field(const TiffFile& file, std::uint32_t tag) {
  TaggedField field{static_cast<std::uint16_t>(tag)};
  const TIFFField* known = TIFFFindField(file.get(), tag, TIFF_ANY);
  if (known == nullptr) {
    return field;
  }
  field.type = static_cast<FieldType>(TIFFFieldDataType(known));
  const int length = TIFFFieldReadCount(known);
  const char* values = nullptr;
  std::uint32_t count = std::max(length, 0);
  std::array<char, 8> single{};
  if (TIFFFieldPassCount(known) != 0 && length == TIFF_VARIABLE2) {
    TIFFGetField(file.get(), tag, &count, &values);
  } else if (std::uint16_t short_count = 0; TIFFFieldPassCount(known) != 0) {
    TIFFGetField(file.get(), tag, &short_count, &values);
    count = short_count;
  } else if (field.type == FieldType::ascii || length != 1) {
    TIFFGetField(file.get(), tag, &values);
    count = field.type == FieldType::ascii && values != nullptr ? std::strlen(values) : count;
  } else if (TIFFGetField(file.get(), tag, single.data()) != 0) {
    values = single.data();
  }
  if (values != nullptr && field.holds_bytes()) {
    field.bytes.assign(values, field.type == FieldType::ascii ? strnlen(values, count) : count);
  } else if (const auto type = number_type(known); type && values != nullptr) {
    visit_type(*type, [&]<class T>(T number) {
      for (std::size_t at = 0; at < count; ++at) {
        std::memcpy(&number, values + at * sizeof(T), sizeof(T));
        field.numbers.push_back(static_cast<double>(number));
      }
    });
  }
  return field;
}

std::string read_text_field(const TiffFile& file, std::uint32_t tag) {
  const std::string bytes = read_field(file, tag).bytes;
  return bytes.substr(0, bytes.find('\0'));
}

bool is_by_itk(const TiffFile& file) {
  return read_text_field(file, TIFFTAG_SOFTWARE) == "InsightToolkit";
}

void write_field(TiffFile& file, const TaggedField& field) {
  if (field.bytes.empty() && field.numbers.empty()) {
    return;
  }
  if (TIFFFindField(file.get(), field.tag, TIFF_ANY) == nullptr) {
    const bool ascii = field.type == FieldType::ascii;
    const short length = ascii ? TIFF_VARIABLE : TIFF_VARIABLE2;
    // libtiff keeps the pointer to the name.
    static std::array<char, 8> name{"private"};
    const TIFFFieldInfo info{field.tag,    length, length, static_cast<TIFFDataType>(field.type),
                             FIELD_CUSTOM, 1,      !ascii, name.data()};
    file.check(TIFFMergeFieldInfo(file.get(), &info, 1) == 0);
  }
  const TIFFField* known = TIFFFindField(file.get(), field.tag, TIFF_ANY);
  const TaggedField wanted{field.tag, static_cast<FieldType>(TIFFFieldDataType(known))};
  if (wanted.holds_bytes() && !field.bytes.empty()) {
    set_values(file.get(), known, field.bytes.c_str(),
               field.bytes.size() + (wanted.type == FieldType::ascii ? 1 : 0),
               static_cast<unsigned char>(field.bytes[0]));
  } else if (const auto type = number_type(known); type && !field.numbers.empty()) {
    visit_type(*type, [&]<class T>(T) {
      if (std::ranges::all_of(field.numbers, in_range<T>)) {
        const std::vector<T> values(field.numbers.begin(), field.numbers.end());
        set_values(file.get(), known, values.data(), values.size(), values[0]);
      }
    });
  }
  file.check(true);
}

PictureMetadata read_tiff_metadata(const TiffFile& file) {
  PictureMetadata metadata;
  metadata.profile = read_field(file, TIFFTAG_ICCPROFILE).bytes;
  metadata.xmp = read_text_field(file, TIFFTAG_XMLPACKET);
  for (const std::uint16_t tag : descriptive_tags) {
    if (TaggedField field = read_field(file, tag); !field.bytes.empty()) {
      metadata.exif.image.push_back(std::move(field));
    }
  }
  metadata.exif.camera = read_exif_directory(file);
  return metadata;
}

void write_tiff_metadata(TiffFile& file, const PictureMetadata& metadata) {
  if (!metadata.exif.camera.empty()) {
    write_exif_directory(file, metadata.exif.camera);
  }
  for (const TaggedField& field : metadata.exif.image) {
    if (std::ranges::count(descriptive_tags, field.tag) > 0) {
      write_field(file, field);
    }
  }
  write_field(file, {TIFFTAG_ICCPROFILE, FieldType::undefined, metadata.profile});
  write_field(file, {TIFFTAG_XMLPACKET, FieldType::byte, metadata.xmp});
}

}  // namespace texwarp::io
