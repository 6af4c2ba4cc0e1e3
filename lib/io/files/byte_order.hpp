// Numbers as big-endian or little-endian bytes.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace texwarp::io {

/// Converts in place from `order` to this machine's byte order, or back. Each number has `width`
/// bytes: 1, 2, 4 or 8.
void reorder_bytes(std::span<std::byte> numbers, std::size_t width, std::endian order);

template <class T>
T reorder_bytes(T number, std::endian order) {
  reorder_bytes(std::as_writable_bytes(std::span(&number, 1)), sizeof number, order);
  return number;
}

/// Removes the first `count` bytes and returns them. Throws `std::out_of_range` if there are fewer.
std::string_view take_bytes(std::string_view& bytes, std::int64_t count);

template <class T>
T take_number(std::string_view& bytes, std::endian order = std::endian::big) {
  T value{};
  take_bytes(bytes, sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
  return reorder_bytes(value, order);
}

template <class T>
void append_number(std::string& bytes, T value, std::endian order = std::endian::big) {
  value = reorder_bytes(value, order);
  bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
}

}  // namespace texwarp::io
