#include "io/files/gzip.hpp"

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>

#include <algorithm>
#include <array>
#include <climits>
#include <vector>

#include <texwarp/threads.hpp>

#include "io/base/errors.hpp"
#include "io/base/memory.hpp"
#include "io/files/byte_order.hpp"
#include "platform/thread_pool.hpp"

namespace texwarp::io {
namespace {

constexpr std::size_t block_bytes = std::size_t{1} << 19U;
constexpr std::size_t page_bytes = 4096;
// Deflate spends at least two bits on a run of 258 bytes.
constexpr double largest_ratio = 1032;
// Signature, method 8 (deflate), no flags, no time, no hints, written on Unix.
constexpr std::array<std::uint8_t, 10> gzip_header{0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 3};

std::uint8_t* for_isal(const std::byte* bytes) {
  return reinterpret_cast<std::uint8_t*>(const_cast<std::byte*>(bytes));
}

// The result ends on a byte boundary and refers to nothing before it, so blocks can be joined.
std::vector<std::byte> deflate_block(std::span<const std::byte> block) {
  std::vector<std::uint8_t> scratch(ISAL_DEF_LVL3_DEFAULT);
  const auto stream = std::make_unique<isal_zstream>();
  isal_deflate_init(stream.get());
  // At levels 1 and 2, the output of ISA-L 2.30 sometimes depends on the address of `stream`.
  stream->level = 3;
  stream->level_buf = scratch.data();
  stream->level_buf_size = static_cast<std::uint32_t>(scratch.size());
  stream->flush = FULL_FLUSH;
  stream->next_in = for_isal(block.data());
  stream->avail_in = static_cast<std::uint32_t>(block.size());
  std::vector<std::byte> deflated;
  do {
    deflated.resize(deflated.size() + block_bytes);
    stream->next_out = for_isal(deflated.data() + stream->total_out);
    stream->avail_out = static_cast<std::uint32_t>(deflated.size() - stream->total_out);
    if (isal_deflate(stream.get()) != COMP_OK) {
      throw std::runtime_error("gzip compression failed");
    }
  } while (stream->avail_out == 0);
  deflated.resize(stream->total_out);
  return deflated;
}

}  // namespace

InflatingReader::InflatingReader(const fs::path& path) : path_(path) {
  InputFile file(path);
  // An .img file has no header, so its first voxels could match the signature by chance.
  const bool is_gzip = file.read_up_to(3) == "\x1f\x8b\x08" && extension_of(path) != ".img";
  file.seek(0);
  encoding_ = is_gzip ? Encoding::gzip : Encoding::raw;
  capacity_ = static_cast<double>(file.size()) * (is_gzip ? largest_ratio : 1);
  decoder_ = decoder_of(std::move(file), encoding_);
}

void InflatingReader::read(std::span<std::byte> bytes) {
  if (decoder_->read(bytes) != bytes.size()) {
    throw FileError(path_, "the file is cut off");
  }
}

std::string InflatingReader::read_up_to(std::uint64_t count) {
  std::string bytes;
  for (std::size_t filled = 0; filled < count && filled == bytes.size();) {
    const std::size_t step = std::min<std::uint64_t>(count - filled, std::max(filled, page_bytes));
    expect_memory(static_cast<double>(filled + step), text(path_.string(), ": its content"));
    bytes.resize(filled + step);
    bytes.resize(filled + decoder_->read(std::as_writable_bytes(std::span(bytes)).subspan(filled)));
    filled += step;
  }
  return bytes;
}

void InflatingReader::skip(std::uint64_t count) {
  if (decoder_->skip(count) != count) {
    throw FileError(path_, "the file is cut off");
  }
}

DeflatingWriter::DeflatingWriter(OutputFile file, Encoding encoding, int threads)
    : file_(std::move(file)),
      encoding_(encoding),
      threads_(std::min(threads > 0 ? threads : INT_MAX, get_num_threads())) {
  if (encoding_ == Encoding::gzip) {
    file_.write(std::as_bytes(std::span(gzip_header)));
  }
}

void DeflatingWriter::write(std::span<const std::byte> bytes) {
  if (encoding_ != Encoding::gzip) {
    file_.write(bytes);
    return;
  }
  // Working in rounds limits the memory of compressed blocks that are waiting to be written.
  const std::size_t round_bytes = 8 * threads_ * block_bytes;
  while (!bytes.empty()) {
    const auto round = bytes.first(std::min(bytes.size(), round_bytes));
    std::vector<std::vector<std::byte>> blocks((round.size() + block_bytes - 1) / block_bytes);
    // Task 0 computes the checksum, and each other task compresses one block.
    detail::parallel_for(std::ssize(blocks) + 1, threads_, [&](Index task, int /*worker*/) {
      if (task == 0) {
        checksum_ = crc32_gzip_refl(checksum_, for_isal(round.data()), round.size());
        return;
      }
      const auto rest = round.subspan((task - 1) * block_bytes);
      blocks[task - 1] = deflate_block(rest.first(std::min(rest.size(), block_bytes)));
    });
    length_ += static_cast<std::uint32_t>(round.size());
    for (const std::vector<std::byte>& block : blocks) {
      file_.write(block);
    }
    bytes = bytes.subspan(round.size());
  }
}

void DeflatingWriter::close() {
  if (encoding_ == Encoding::gzip) {
    // An empty stored block, marked as the last; then two little-endian words.
    std::string trailer("\1\0\0\xff\xff", 5);
    append_number(trailer, checksum_, std::endian::little);
    append_number(trailer, length_, std::endian::little);
    file_.write(trailer);
  }
  file_.close();
}

}  // namespace texwarp::io
