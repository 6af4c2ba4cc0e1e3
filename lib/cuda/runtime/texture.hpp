// CUDA arrays with their texture and surface objects. Creating or freeing one is slow and is not
// stream-ordered, so a cache keeps them for the next job of the same shape.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <list>
#include <mutex>

#include "cuda/runtime/runtime.hpp"

namespace texwarp::detail::cuda {

struct TextureShape {
  std::size_t width;
  std::size_t height;
  std::size_t depth;
  /// A 3-D array; otherwise a layered one.
  bool volume;
  bool half;
  bool filtered;
  /// Whether a texel has four channels instead of one.
  bool colour;
  /// A mipmapped texture has a full chain of levels, is read with gradients, and stores colours as
  /// bytes.
  bool mipmapped = false;
  std::array<bool, 2> wraps{};

  bool operator==(const TextureShape&) const = default;
  [[nodiscard]] std::size_t bytes() const {
    const std::size_t texels = width * height * depth;
    // Coarser levels add a third for a square image, but nearly double a long, thin one.
    return mipmapped ? 4 * (texels + texels / 3 + (width + height) * depth)
                     : texels * (half ? 2 : 4) * (colour ? 4 : 1);
  }
  [[nodiscard]] int levels() const {
    return mipmapped ? static_cast<int>(std::bit_width(std::max(width, height))) : 1;
  }
  [[nodiscard]] bool fits(const cudaDeviceProp& properties) const;
};

class Texture {
 public:
  explicit Texture(const TextureShape& shape);
  Texture(const Texture&) = delete;
  Texture& operator=(const Texture&) = delete;
  /// Waits for `last_use`.
  ~Texture();

  [[nodiscard]] const TextureShape& shape() const { return shape_; }
  [[nodiscard]] cudaTextureObject_t texture() const { return texture_; }
  [[nodiscard]] cudaSurfaceObject_t surface(int level = 0) const { return surfaces_.at(level); }
  [[nodiscard]] const Event& last_use() const { return last_use_; }

 private:
  Texture() = default;
  void make_levels();
  void make_surface(int level, cudaArray_t array);

  TextureShape shape_{};
  Event last_use_;
  cudaArray_t array_ = nullptr;
  cudaMipmappedArray_t levels_ = nullptr;
  cudaTextureObject_t texture_ = 0;
  std::array<cudaSurfaceObject_t, 18> surfaces_{};
};

class TextureCache {
 public:
  struct GiveBack {
    /// Null to free the texture instead.
    TextureCache* cache;
    /// The work queued on this stream so far is recorded as the texture's last use.
    cudaStream_t stream;
    void operator()(Texture* texture) const noexcept;
  };

  /// Returns a cached or new texture, ready for work on `stream`. Its deleter is a `GiveBack`.
  std::shared_ptr<Texture> take(const TextureShape& shape, cudaStream_t stream);
  void keep_at_most(std::size_t bytes) { most_bytes_ = bytes; }
  /// Frees the oldest idle textures until at most `most_bytes` are left.
  void trim(std::size_t most_bytes);

 private:
  using Textures = std::list<std::unique_ptr<Texture>>;
  void keep(std::unique_ptr<Texture> texture);

  std::mutex mutex_;
  /// Oldest first.
  Textures idle_;
  std::size_t most_bytes_ = 0;
};

}  // namespace texwarp::detail::cuda
