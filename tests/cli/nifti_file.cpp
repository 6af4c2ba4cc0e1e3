#include "cli/nifti_file.hpp"

#include <zlib.h>

#include <cmath>
#include <cstdint>
#include <cstring>
#include <stdexcept>

#include "cli/command.hpp"

namespace texwarp::test {
namespace {

constexpr std::size_t data_offset = 352;

template <class Action>
void with_type(short datatype, const Action& action) {
  if (datatype == DT_UINT8) {
    action(std::uint8_t{});
  } else if (datatype == DT_INT16) {
    action(std::int16_t{});
  } else if (datatype == DT_FLOAT32) {
    action(float{});
  } else {
    throw std::runtime_error("unexpected datatype " + std::to_string(datatype));
  }
}

}  // namespace

NiftiFile NiftiFile::make(const std::vector<int>& lengths, short datatype) {
  NiftiFile file;
  nifti_1_header& header = file.header;
  header.sizeof_hdr = sizeof header;
  std::memcpy(header.magic, "n+1", 4);
  header.vox_offset = data_offset;
  header.datatype = datatype;
  with_type(datatype, [&](auto zero) { header.bitpix = 8 * sizeof zero; });
  header.dim[0] = static_cast<short>(lengths.size());
  std::size_t count = 1;
  for (std::size_t axis = 0; axis < 7; ++axis) {
    header.dim[axis + 1] = static_cast<short>(axis < lengths.size() ? lengths[axis] : 1);
    header.pixdim[axis + 1] = 1;
    count *= header.dim[axis + 1];
  }
  header.pixdim[0] = 1;
  header.sform_code = NIFTI_XFORM_SCANNER_ANAT;
  file.set_sform({{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}});
  file.values = noise(count);
  return file;
}

NiftiFile NiftiFile::load(const std::string& path) {
  std::string content;
  std::array<char, 65536> block{};
  gzFile stream = gzopen(path.c_str(), "rb");
  int count = 0;
  while ((count = gzread(stream, block.data(), block.size())) > 0) {
    content.append(block.data(), count);
  }
  if (gzclose(stream) != Z_OK || count < 0 || content.size() < data_offset) {
    throw std::runtime_error("zlib cannot read " + path);
  }
  NiftiFile file;
  std::memcpy(&file.header, content.data(), sizeof file.header);
  with_type(file.header.datatype, [&](auto value) {
    constexpr std::size_t width = sizeof value;
    for (std::size_t at = data_offset; at + width <= content.size(); at += width) {
      std::memcpy(&value, &content[at], sizeof value);
      file.values.push_back(value);
    }
  });
  return file;
}

std::string NiftiFile::bytes() const {
  std::string content(data_offset, '\0');
  std::memcpy(content.data(), &header, sizeof header);
  with_type(header.datatype, [&](auto stored) {
    for (const double value : values) {
      stored = static_cast<decltype(stored)>(value);
      content.append(reinterpret_cast<const char*>(&stored), sizeof stored);
    }
  });
  return content;
}

void NiftiFile::save(const std::string& path) const {
  write_bytes(path, path.ends_with('z') || path.ends_with('Z') ? gzipped(bytes()) : bytes());
}

void NiftiFile::set_sform(const Rows& rows) {
  for (int i = 0; i < 4; ++i) {
    header.srow_x[i] = static_cast<float>(rows[0][i]);
    header.srow_y[i] = static_cast<float>(rows[1][i]);
    header.srow_z[i] = static_cast<float>(rows[2][i]);
  }
  for (int i = 0; i < 3; ++i) {
    header.pixdim[i + 1] = static_cast<float>(std::hypot(rows[0][i], rows[1][i], rows[2][i]));
  }
}

std::vector<double> NiftiFile::sform() const {
  std::vector<double> numbers;
  for (const float* row : {header.srow_x, header.srow_y, header.srow_z}) {
    numbers.insert(numbers.end(), row, row + 4);
  }
  return numbers;
}

std::vector<int> NiftiFile::lengths() const {
  return {header.dim + 1, header.dim + 1 + header.dim[0]};
}

std::vector<double> flat(const Rows& rows) {
  std::vector<double> numbers;
  for (const auto& row : rows) {
    numbers.insert(numbers.end(), row.begin(), row.end());
  }
  return numbers;
}

std::string gzipped(const std::string& bytes) {
  constexpr int gzip_window = 15 + 16;
  z_stream stream{};
  deflateInit2(&stream, 1, Z_DEFLATED, gzip_window, 8, Z_DEFAULT_STRATEGY);
  std::string packed(deflateBound(&stream, bytes.size()), '\0');
  stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(bytes.data()));
  stream.avail_in = static_cast<uInt>(bytes.size());
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = static_cast<uInt>(packed.size());
  deflate(&stream, Z_FINISH);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

}  // namespace texwarp::test
