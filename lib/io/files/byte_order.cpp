#include "io/files/byte_order.hpp"

#include <cstring>
#include <stdexcept>
#include <utility>

namespace texwarp::io {
namespace {

template <class Word, class Swap>
void swap_words(std::span<std::byte> numbers, Swap swap) {
  for (std::size_t at = 0; at + sizeof(Word) <= numbers.size(); at += sizeof(Word)) {
    Word word = 0;
    std::memcpy(&word, &numbers[at], sizeof word);
    word = swap(word);
    std::memcpy(&numbers[at], &word, sizeof word);
  }
}

}  // namespace

std::string_view take_bytes(std::string_view& bytes, std::int64_t count) {
  if (count < 0 || count > std::ssize(bytes)) {
    throw std::out_of_range("the bytes end too soon");
  }
  return std::exchange(bytes, bytes.substr(count)).substr(0, count);
}

void reorder_bytes(std::span<std::byte> numbers, std::size_t width, std::endian order) {
  if (order == std::endian::native) {
    return;
  }
  if (width == 2) {
    swap_words<std::uint16_t>(numbers, [](auto word) { return __builtin_bswap16(word); });
  } else if (width == 4) {
    swap_words<std::uint32_t>(numbers, [](auto word) { return __builtin_bswap32(word); });
  } else if (width == 8) {
    swap_words<std::uint64_t>(numbers, [](auto word) { return __builtin_bswap64(word); });
  }
}

}  // namespace texwarp::io
