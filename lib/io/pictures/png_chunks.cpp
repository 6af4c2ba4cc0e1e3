#include "io/pictures/png.hpp"

#include <algorithm>
#include <charconv>
#include <span>

#include "io/base/words.hpp"

namespace texwarp::io {
namespace {

std::vector<PngChunk> raw_chunks(png_structp png, png_infop info) {
  png_unknown_chunkp first = nullptr;
  const int count = png_get_unknown_chunks(png, info, &first);
  std::vector<PngChunk> chunks;
  for (const png_unknown_chunk& chunk : std::span(first, count)) {
    chunks.push_back({{chunk.name, chunk.name + 4}, {chunk.data, chunk.data + chunk.size}});
  }
  return chunks;
}

/// Decodes a binary block that ImageMagick or GIMP stored as text: a name, a length, and hex lines.
std::string raw_profile(std::string_view lines) {
  const std::vector<std::string_view> parts = words(lines);
  std::string bytes;
  for (std::size_t line = 2; line < parts.size(); ++line) {
    for (std::size_t at = 0; at + 2 <= parts[line].size(); at += 2) {
      unsigned char byte = 0;
      std::from_chars(&parts[line][at], &parts[line][at] + 2, byte, 16);
      bytes += static_cast<char>(byte);
    }
  }
  return bytes;
}

void read_png_text(const png_text& chunk, PictureMetadata& metadata) {
  const auto or_empty = [](const char* letters) { return letters == nullptr ? "" : letters; };
  const std::string key = chunk.key;
  const std::string value = or_empty(chunk.text);
  if (key == png_xmp_key) {
    metadata.xmp = value;
  } else if (key == "Raw profile type xmp") {
    metadata.xmp = raw_profile(value);
  } else if (key == "Raw profile type exif" || key == "Raw profile type APP1") {
    metadata.exif = parse_exif(raw_profile(value));
  } else if (std::ranges::any_of(key, [](char letter) { return letter > ' ' && letter <= '~'; }) &&
             !key.starts_with("Raw profile type") && !key.starts_with("exif:") &&
             !key.starts_with("tiff:") && !key.starts_with("Thumb::")) {
    // Skipped texts have no valid key, repeat the old size or orientation, or may hold a thumbnail.
    metadata.texts.push_back({key, value, chunk.compression >= PNG_ITXT_COMPRESSION_NONE,
                              or_empty(chunk.lang), or_empty(chunk.lang_key)});
  }
}

void write_png_text(png_structp png, png_infop info, PictureText entry) {
  const png_text chunk{
      .compression = entry.is_utf8 ? PNG_ITXT_COMPRESSION_NONE : PNG_TEXT_COMPRESSION_NONE,
      .key = entry.key.data(),
      .text = entry.value.data(),
      .lang = entry.language.data(),
      .lang_key = entry.translated_key.data()};
  png_set_text(png, info, &chunk, 1);
}

}  // namespace

void keep_raw_chunks(png_structp png) {
  png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_ALWAYS,
                              reinterpret_cast<png_const_bytep>("sRGB\0gAMA\0cHRM\0cICP\0acTL"), 5);
  // Otherwise libpng would reject some widely used sRGB profiles.
  png_set_option(png, PNG_SKIP_sRGB_CHECK_PROFILE, PNG_OPTION_ON);
}

void skip_pixel_chunks(png_structp png) {
  png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER,
                              reinterpret_cast<png_const_bytep>("IDAT"), 1);
  // Returning 1 tells libpng that the chunk has been handled, so that it is not stored.
  png_set_read_user_chunk_fn(png, nullptr, [](png_structp from, png_unknown_chunkp chunk) {
    return png_handle_as_unknown(from, chunk->name) == PNG_HANDLE_CHUNK_ALWAYS ? 0 : 1;
  });
}

PictureMetadata read_png_metadata(png_structp png, png_infop info) {
  PictureMetadata metadata;
  png_textp texts = nullptr;
  const int count = png_get_text(png, info, &texts, nullptr);
  for (const png_text& chunk : std::span(texts, count)) {
    read_png_text(chunk, metadata);
  }
  png_charp name = nullptr;
  int compression = 0;
  png_bytep bytes = nullptr;
  png_uint_32 size = 0;
  if (png_get_iCCP(png, info, &name, &compression, &bytes, &size) != 0) {
    metadata.profile.assign(bytes, bytes + size);
  }
  if (png_get_eXIf_1(png, info, &size, &bytes) != 0) {
    metadata.exif = parse_exif({reinterpret_cast<const char*>(bytes), size});
  }
  metadata.colour_chunks = raw_chunks(png, info);
  std::erase_if(metadata.colour_chunks, [](const PngChunk& chunk) { return chunk.name == "acTL"; });
  return metadata;
}

void write_png_metadata(png_structp png, png_infop info, const PictureMetadata& metadata) {
  if (!metadata.profile.empty()) {
    png_set_iCCP(png, info, "ICC profile", PNG_COMPRESSION_TYPE_BASE,
                 reinterpret_cast<png_const_bytep>(metadata.profile.data()),
                 metadata.profile.size());
  }
  for (PngChunk chunk : metadata.colour_chunks) {
    png_unknown_chunk raw{.data = reinterpret_cast<png_bytep>(chunk.bytes.data()),
                          .size = chunk.bytes.size(),
                          .location = PNG_HAVE_IHDR};
    chunk.name.copy(reinterpret_cast<char*>(raw.name), 4);
    png_set_unknown_chunks(png, info, &raw, 1);
  }
  if (!metadata.exif.empty()) {
    std::string block = exif_block(metadata.exif);
    png_set_eXIf_1(png, info, block.size(), reinterpret_cast<png_bytep>(block.data()));
  }
  if (!metadata.xmp.empty()) {
    write_png_text(png, info, {std::string(png_xmp_key), metadata.xmp, true});
  }
  for (const PictureText& entry : metadata.texts) {
    write_png_text(png, info, entry);
  }
}

std::uint32_t png_frames(png_structp png, png_infop info) {
  for (const PngChunk& chunk : raw_chunks(png, info)) {
    if (chunk.name == "acTL" && chunk.bytes.size() >= 4) {
      return png_get_uint_32(reinterpret_cast<png_const_bytep>(chunk.bytes.data()));
    }
  }
  return 1;
}

}  // namespace texwarp::io
