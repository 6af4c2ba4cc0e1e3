#include "io/dicom/pixels/pixel_data.hpp"

#include <dcmtk/dcmdata/dcpixel.h>
#include <dcmtk/dcmdata/dcpixseq.h>
#include <dcmtk/dcmdata/dcuid.h>

#include <algorithm>
#include <cmath>
#include <ranges>
#include <string_view>

#include "io/base/errors.hpp"
#include "io/base/words.hpp"
#include "io/dicom/file/dicom_file.hpp"
#include "io/dicom/pixels/codecs.hpp"

namespace texwarp::io::dicom {
namespace {

struct Codec {
  /// The UIDs of its transfer syntaxes, without their common prefix and separated by spaces.
  std::string_view syntaxes;
  Samples (*decode)(Stream, const Layout&);
  /// The highest possible compression, used to reject a file that declares too many pixels.
  double pixels_per_byte;
};

// An RLE run of two bytes covers at most 128 pixels. Huffman-coded JPEG takes at least a bit per
// pixel if lossless, and a bit per block of 64 if lossy. JPEG-LS and JPEG 2000 can code a flat
// image of any size in a few bytes.
constexpr std::array codecs{
    Codec{"5", decode_rle, 64}, Codec{"4.57 4.70", decode_jpeg, 8},
    Codec{"4.50 4.51 4.53 4.55", decode_jpeg, 512}, Codec{"4.80 4.81", decode_jpeg, HUGE_VAL},
    Codec{"4.90 4.91 4.92 4.93 4.201 4.202 4.203", decode_jpeg2000, HUGE_VAL}};

const Codec& codec_of(const DicomFile& file) {
  constexpr std::string_view root = "1.2.840.10008.1.2.";
  const std::string syntax = file.transfer_syntax();
  for (const Codec& codec : codecs) {
    if (syntax.starts_with(root) && is_one_of(syntax.substr(root.size()), codec.syntaxes)) {
      return codec;
    }
  }
  throw FileError(file.path(), "pixels compressed as '",
                  dcmFindNameOfUID(syntax.c_str(), syntax.c_str()), "' are not supported");
}

/// Null for uncompressed pixels.
DcmPixelSequence* sequence_in(DcmElement* element) {
  DcmPixelSequence* sequence = nullptr;
  if (auto* pixels = dynamic_cast<DcmPixelData*>(element)) {
    E_TransferSyntax syntax = EXS_Unknown;
    const DcmRepresentationParameter* parameter = nullptr;
    pixels->getOriginalRepresentationKey(syntax, parameter);
    pixels->getEncapsulatedRepresentation(syntax, parameter, sequence);
  }
  return sequence;
}

void copy_value(const std::filesystem::path& path, DcmElement& from, Index offset, Index count,
                void* to) {
  if (count > 0 && from.getPartialValue(to, offset, count, nullptr, EBO_LittleEndian).bad()) {
    throw FileError(path, "the pixels cannot be read");
  }
}

double declared_bytes(const Layout& layout, Index frames) {
  return std::ceil(static_cast<double>(layout.bits()) * static_cast<double>(frames) / 8);
}

SampleReader plain_samples(const std::filesystem::path& path,
                           const std::shared_ptr<DcmElement>& data, Index frames, Layout& layout) {
  const double held = data->getLengthField();
  // A program that decompresses a JPEG may leave its tags saying 4:2:2.
  layout.subsampled = layout.subsampled && held < declared_bytes(layout, frames) * 3 / 2;
  const double declared = declared_bytes(layout, frames);
  if (held < declared) {
    throw FileError(path, "the file is cut off within its ", size_text(declared), " of pixels");
  }
  if (held - declared >= std::max(static_cast<double>(layout.bits()) / 8, 2.0)) {
    throw FileError(path, "holds ", size_text(held), " of pixels, but declares ",
                    size_text(declared));
  }
  if (layout.subsampled && layout.columns * layout.rows % 2 == 1) {
    throw FileError(path, "pairs its pixels as 4:2:2, but has an odd number of them");
  }
  return [=](Index frame) {
    const Index first = frame * layout.bits();
    const Index count = (first + layout.bits() + 7) / 8 - first / 8;
    Samples samples{layout, Buffer(count), static_cast<int>(first % 8)};
    copy_value(path, *data, first / 8, count, samples.bytes.data());
    return samples;
  };
}

using Fragments = std::vector<DcmElement*>;

/// Groups the fragments of encapsulated pixel data by frame.
std::vector<Fragments> find_fragments(const std::filesystem::path& path, DcmPixelSequence& sequence,
                                      Index frames) {
  const auto opening = [&](DcmElement& fragment) {
    std::string start(std::min<Index>(fragment.getLengthField(), 3), '\0');
    copy_value(path, fragment, 0, std::ssize(start), start.data());
    return start;
  };
  // The first item, a table of offsets, is skipped because it is often empty and sometimes wrong.
  const bool one_each = std::cmp_equal(sequence.card(), frames + 1);
  std::vector<Fragments> found;
  for (DcmObject* item = sequence.nextInContainer(nullptr);
       item != nullptr && (item = sequence.nextInContainer(item)) != nullptr;) {
    auto* fragment = static_cast<DcmElement*>(item);
    // If frames span several fragments, a new frame starts with the same bytes as the first did.
    if (found.empty() || one_each || (frames > 1 && opening(*fragment) == opening(*found[0][0]))) {
      found.emplace_back();
    }
    found.back().push_back(fragment);
  }
  if (std::ssize(found) != frames) {
    throw FileError(path, "declares ", frames, " frame(s), but holds ", found.size());
  }
  return found;
}

SampleReader compressed_samples(const DicomFile& file, const std::shared_ptr<DcmElement>& data,
                                Index frames, const Layout& layout) {
  const Codec codec = codec_of(file);
  const std::filesystem::path& path = file.path();
  const std::vector<Fragments> fragments = find_fragments(path, *sequence_in(data.get()), frames);
  double held = 0;
  for (const DcmElement* fragment : fragments | std::views::join) {
    held += fragment->getLengthField();
  }
  const double pixels =
      static_cast<double>(layout.columns * layout.rows) * static_cast<double>(frames);
  if (pixels / codec.pixels_per_byte > held) {
    throw FileError(path, "the file is damaged: its ", size_text(held),
                    " of compressed data cannot hold ", size_text(declared_bytes(layout, frames)),
                    " of pixels");
  }
  return [=, owner = data](Index frame) {
    std::vector<std::uint8_t> stream;
    for (DcmElement* fragment : fragments[frame]) {
      const Index length = fragment->getLengthField();
      stream.resize(stream.size() + length);
      copy_value(path, *fragment, 0, length, stream.data() + stream.size() - length);
    }
    try {
      return codec.decode(stream, layout);
    } catch (const CodecError& error) {
      throw FileError(path, "the compressed pixels",
                      frames > 1 ? text(" of frame ", frame + 1) : "", " are damaged (",
                      error.what(), ")");
    }
  };
}

}  // namespace

SampleReader take_samples(DicomFile& file, Index frames, Layout& layout) {
  // The byte order is ambiguous: the standard swaps the bytes within each 16-bit half, but some
  // writers also swap the halves.
  if (file.is_big_endian() && layout.bits_allocated == 32 && layout.number != Number::floating) {
    throw FileError(file.path(), "big-endian pixels of 32 bits are not supported");
  }
  const std::shared_ptr<DcmElement> data = file.take_pixels();
  return sequence_in(data.get()) == nullptr ? plain_samples(file.path(), data, frames, layout)
                                            : compressed_samples(file, data, frames, layout);
}

}  // namespace texwarp::io::dicom
