// Device memory and streams of the tests' own. In a build without CUDA, using them throws.
#pragma once

#include <atomic>
#include <chrono>
#include <memory>
#include <texwarp/device.hpp>

#include "conformance/harness/array.hpp"

namespace texwarp::test {

using OwnedStream = std::shared_ptr<CUstream_st>;

/// It does not synchronise with the default stream, so work put there by mistake is a race.
OwnedStream make_stream();
void synchronize(Stream stream);
std::size_t free_device_bytes();
int shared_bytes_a_multiprocessor();

std::shared_ptr<unsigned char> allocate_on_device(std::size_t bytes);
std::shared_ptr<unsigned char> allocate_pinned(std::size_t bytes);
/// Between any two kinds of memory. Both are ordered on `stream`, and neither waits for it.
void copy_bytes(void* to, const void* from, std::size_t bytes, Stream stream);
void set_bytes(void* device, unsigned char value, std::size_t bytes, Stream stream);

/// A copy of an array on the device, with its guards and its alignment.
class DeviceArray {
 public:
  DeviceArray(const Array& host, Stream stream);

  [[nodiscard]] const ImageView& view() const { return view_; }
  /// `other` has the same layout.
  void copy_from(const DeviceArray& other, Stream stream) const;
  /// Into the array that it was made from, after the work on `stream`.
  void download(Stream stream) const;

 private:
  Array host_;
  std::shared_ptr<unsigned char> memory_;
  ImageView view_;
};

/// Holds back the later work of a stream until it is destroyed or `limit` has passed.
class Gate {
 public:
  Gate(Stream stream, std::chrono::milliseconds limit);
  Gate(const Gate&) = delete;
  Gate& operator=(const Gate&) = delete;
  ~Gate();

  [[nodiscard]] bool is_closed() const { return !passed_; }

 private:
  static void hold(void* gate);

  std::chrono::milliseconds limit_;
  std::atomic<bool> open_ = false;
  std::atomic<bool> passed_ = false;
};

}  // namespace texwarp::test
