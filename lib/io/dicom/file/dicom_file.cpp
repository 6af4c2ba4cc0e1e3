#include "io/dicom/file/dicom_file.hpp"

#include <dcmtk/dcmdata/dcdicent.h>
#include <dcmtk/dcmdata/dcdict.h>
#include <dcmtk/dcmdata/dcfilefo.h>
#include <dcmtk/dcmdata/dcistrmf.h>
#include <dcmtk/dcmdata/dcmetinf.h>
#include <dcmtk/dcmdata/dcuid.h>

#include <mutex>

#include "io/base/errors.hpp"

namespace texwarp::io::dicom {
namespace {

void configure_dcmtk() {
  capture_dcmtk_log();
  // An archive stores a tag that it does not know with the type (VR) "unknown". Some files declare
  // explicit VRs but use implicit ones.
  dcmEnableUnknownVRConversion.set(true);
  dcmAutoDetectDatasetXfer.set(true);
  dcmAcceptUnexpectedImplicitEncoding.set(true);

  DcmDataDictionary& dictionary = dcmDataDict.wrlock();
  const auto add = [&](const PrivateTag& tag, DcmEVR type, const char* name, int count) {
    dictionary.addEntry(new DcmDictEntry(tag.group, tag.element, type, name, count, count,
                                         "private", true, tag.creator));
  };
  add(siemens::b_value, EVR_IS, "BValue", 1);
  add(siemens::gradient, EVR_FD, "DiffusionGradientDirection", 3);
  dcmDataDict.wrunlock();
}

class FileStream final : public DcmInputFileStream {
 public:
  using DcmInputFileStream::DcmInputFileStream;

  /// Limits the stack's depth. DCMTK recurses into nested sequences without a limit of its own, but
  /// calls this at each level.
  [[nodiscard]] OFCondition status() const override {
    constexpr std::intptr_t most_stack_bytes = 1 << 17;
    return stack_start_ - stack_address() > most_stack_bytes ? OFCondition(EC_CorruptedData)
                                                             : DcmInputFileStream::status();
  }

  OFCondition installCompressionFilter(E_StreamCompression filter) override {
    deflated_from = tell();
    return DcmInputFileStream::installCompressionFilter(filter);
  }

  std::optional<std::uint64_t> deflated_from;

 private:
  static std::intptr_t stack_address() {
    return reinterpret_cast<std::intptr_t>(__builtin_frame_address(0));
  }

  std::intptr_t stack_start_ = stack_address();
};

DcmElement* find_pixels(DcmDataset& all) {
  // Search backwards: the pixels are among the last elements, and DCMTK would start at the first.
  for (auto left = all.card(); left > 0; --left) {
    DcmElement* element = all.getElement(left - 1);
    const DcmTagKey& tag = element->getTag();
    if (tag == DCM_PixelData || tag == DCM_FloatPixelData || tag == DCM_DoubleFloatPixelData) {
      return element;
    }
    if (tag < DCM_FloatPixelData) {
      break;
    }
  }
  return nullptr;
}

bool was_read_whole(DcmElement& element) {
  // DCMTK calls a value that it left on disk ready even if it is cut off, so read its last byte.
  const Uint32 length = element.getLengthField();
  Uint8 last = 0;
  return element.transferState() == ERW_ready &&
         (length == 0 || length == DCM_UndefinedLength ||
          element.getPartialValue(&last, length - 1, 1).good());
}

}  // namespace

DicomFile::DicomFile(std::filesystem::path path)
    : path_(std::move(path)), file_(std::make_unique<DcmFileFormat>()) {
  static std::once_flag once;
  std::call_once(once, configure_dcmtk);

  FileStream stream(path_.c_str());
  if (!stream.good()) {
    throw FileError(path_, stream.status().text());
  }
  file_->transferInit();
  const bool read = file_->read(stream).good();
  pixels_ = find_pixels(*file_->getDataset());
  // Ignore a parse error that comes after complete pixel data.
  parsed_ = pixels_ == nullptr ? read : was_read_whole(*pixels_);
  file_->transferEnd();
  deflated_from_ = stream.deflated_from;
  tags_.emplace(path_, *file_->getDataset());

  if (DcmXfer(file_->getDataset()->getOriginalXfer()).isImplicitVR() &&
      DcmTag(DCM_Rows).getEVR() != EVR_US) {
    throw FileError(path_, "needs DCMTK's dictionary; set DCMDICTPATH to its dicom.dic");
  }
}

DicomFile::~DicomFile() = default;

std::string DicomFile::storage_class() const {
  const Tags meta(path_, *file_->getMetaInfo());
  // The transfer syntax follows the class in the file, so its presence shows that the class's UID
  // was not cut off.
  return meta.has(DCM_TransferSyntaxUID) && meta.has(DCM_MediaStorageSOPClassUID)
             ? meta.word(DCM_MediaStorageSOPClassUID)
         : parsed_ ? tags().word(DCM_SOPClassUID)
                   : "";
}

std::string DicomFile::transfer_syntax() const {
  return Tags(path_, *file_->getMetaInfo()).word(DCM_TransferSyntaxUID);
}

bool DicomFile::is_big_endian() const {
  return DcmXfer(file_->getDataset()->getOriginalXfer()).getByteOrder() == EBO_BigEndian;
}

bool DicomFile::is_image() const {
  const std::string kind = storage_class();
  if (pixels_ != nullptr || dcmIsImageStorageSOPClassUID(kind.c_str())) {
    return true;
  }
  // An RT Dose may hold only histograms, and a vendor's private class may hold anything.
  if (kind == UID_RTDoseStorage || dcmFindNameOfUID(kind.c_str()) == nullptr) {
    return !parsed_ || kind.empty() || tags().has(DCM_BitsAllocated);
  }
  return false;
}

void DicomFile::expect_whole() const {
  if (pixels_ == nullptr) {
    throw FileError(path_, "the DICOM header is damaged or cut off");
  }
  if (!parsed_) {
    throw FileError(path_, "the file is cut off or damaged within its pixels");
  }
  if (deflated_from_ && !deflated_data_is_whole(path_, *deflated_from_)) {
    throw FileError(path_, "the compressed data is cut off, or fails its checksum");
  }
}

std::shared_ptr<DcmElement> DicomFile::take_pixels() {
  return std::shared_ptr<DcmElement>(file_->getDataset()->remove(pixels_));
}

}  // namespace texwarp::io::dicom
