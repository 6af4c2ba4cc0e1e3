#include "io/image_file.hpp"

#include "dicom/reader.hpp"
#include "dicom/slice.hpp"
#include "grid.hpp"
#include "io/format.hpp"
#include "io/itk_image.hpp"
#include "io/nifti.hpp"
#include "memory.hpp"
#include "messages.hpp"

namespace texwarp::cli {

bool is_dicom(const std::filesystem::path& path) {
  std::error_code absent;
  return is_directory(path, absent) || (!format_by_extension(path) && is_dicom_file(path));
}

std::unique_ptr<ImageReader> open_image(const std::filesystem::path& path, NiftiForm form,
                                        const DicomChoices& dicom) {
  if (is_dicom(path)) {
    return open_dicom(path, dicom);
  }
  if (!dicom.series.empty()) {
    throw FileError(path, "--series is for DICOM, which this is not");
  }
  const Format format = format_to_read(path);
  auto reader = format == Format::nifti ? open_nifti(path, form) : open_with_itk(path, format);
  if (const auto cause = defect(reader->header().geometry())) {
    throw FileError(path, *cause);
  }
  return reader;
}

std::unique_ptr<ImageWriter> create_image(const std::filesystem::path& path,
                                          const ImageHeader& header, int threads) {
  const Format format = format_to_write(path);
  expect_room(path, header, 1);
  const ImageHeader fitted = fit_to_format(path, format, header);
  auto writer = format == Format::nifti ? create_nifti(path, fitted, threads)
                                        : create_with_itk(path, format, fitted);
  for (const std::string& loss : fitted.warnings) {
    print_warning(text(path.string(), ": ", loss));
  }
  return writer;
}

void expect_room(const std::filesystem::path& path, const ImageHeader& header, Index frames) {
  expect_memory(header.frame_bytes() * static_cast<double>(frames),
                text(path.string(), ": ", header.summary()));
}

void expect_room(const std::filesystem::path& path, const ImageHeader& output,
                 const ImageHeader& input) {
  expect_memory(output.frame_bytes() + input.frame_bytes(),
                text(path.string(), ": ", output.summary(), " from ", input.summary()));
}

}  // namespace texwarp::cli
