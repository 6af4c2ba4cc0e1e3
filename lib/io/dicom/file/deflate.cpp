#include "io/dicom/file/dicom_file.hpp"

#include <zlib.h>

#include <new>
#include <vector>

#include "io/files/file.hpp"

namespace texwarp::io::dicom {

bool deflated_data_is_whole(const std::filesystem::path& path, std::uint64_t start) {
  z_stream stream{};
  if (inflateInit2(&stream, -MAX_WBITS) != Z_OK) {
    throw std::bad_alloc();
  }
  const std::unique_ptr<z_stream, int (*)(z_streamp)> owner(&stream, inflateEnd);

  constexpr std::size_t block = 1U << 16U;
  InputFile file(path);
  file.seek(start);
  std::string input;
  std::vector<Bytef> output(block);
  uLong checksum = 0;
  int status = Z_OK;
  while (status == Z_OK) {
    if (stream.avail_in == 0) {
      input = file.read_up_to(block);
      stream.next_in = reinterpret_cast<Bytef*>(input.data());
      stream.avail_in = input.size();
    }
    stream.next_out = output.data();
    stream.avail_out = block;
    status = inflate(&stream, Z_NO_FLUSH);
    checksum = crc32(checksum, output.data(), block - stream.avail_out);
  }
  if (status != Z_STREAM_END) {
    return false;
  }

  const std::uint64_t end = start + stream.total_in;
  file.seek(end);
  const std::string trailer = file.read_up_to(8);
  const bool is_padding = trailer.find_first_not_of('\0') == std::string::npos;
  return is_padding ||
         (trailer.size() == 8 && integer_at(file, end, 4, std::endian::little) == checksum &&
          integer_at(file, end + 4, 4, std::endian::little) == (stream.total_out & UINT32_MAX));
}

}  // namespace texwarp::io::dicom
