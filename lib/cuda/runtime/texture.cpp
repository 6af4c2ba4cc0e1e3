#include "cuda/runtime/texture.hpp"

#include <algorithm>
#include <string>

namespace texwarp::detail::cuda {

bool TextureShape::fits(const cudaDeviceProp& properties) const {
  const int* texture = volume ? properties.maxTexture3D : properties.maxTexture2DLayered;
  const int* surface = volume ? properties.maxSurface3D : properties.maxSurface2DLayered;
  const auto within = [&](std::size_t length, int a) {
    return length <= static_cast<std::size_t>(std::min(texture[a], surface[a]));
  };
  return within(width, 0) && within(height, 1) && within(depth, 2);
}

// Delegating makes the destructor run if a later step throws.
Texture::Texture(const TextureShape& shape) : Texture() {
  shape_ = shape;
  if (shape.mipmapped) {
    make_levels();
    return;
  }
  const int bits = shape.half ? 16 : 32;
  const int others = shape.colour ? bits : 0;
  const cudaChannelFormatDesc format{bits, others, others, others, cudaChannelFormatKindFloat};
  check(cudaMalloc3DArray(&array_, &format, {shape.width, shape.height, shape.depth},
                          cudaArraySurfaceLoadStore | (shape.volume ? 0U : cudaArrayLayered)),
        "allocating a texture of " + std::to_string(shape.bytes()) + " bytes");
  cudaResourceDesc resource{};
  resource.resType = cudaResourceTypeArray;
  resource.res.array.array = array_;
  cudaTextureDesc sampling{};
  std::ranges::fill(sampling.addressMode, cudaAddressModeClamp);
  sampling.filterMode = shape.filtered ? cudaFilterModeLinear : cudaFilterModePoint;
  check(cudaCreateTextureObject(&texture_, &resource, &sampling, nullptr), "creating a texture");
  make_surface(0, array_);
}

void Texture::make_levels() {
  constexpr unsigned most_anisotropy = 16;
  const cudaChannelFormatDesc format =
      shape_.colour ? cudaChannelFormatDesc{8, 8, 8, 8, cudaChannelFormatKindUnsigned}
                    : cudaChannelFormatDesc{32, 0, 0, 0, cudaChannelFormatKindFloat};
  check(cudaMallocMipmappedArray(&levels_, &format, {shape_.width, shape_.height, shape_.depth},
                                 shape_.levels(), cudaArraySurfaceLoadStore | cudaArrayLayered),
        "allocating a texture of " + std::to_string(shape_.bytes()) + " bytes");
  cudaResourceDesc resource{};
  resource.resType = cudaResourceTypeMipmappedArray;
  resource.res.mipmap.mipmap = levels_;
  cudaTextureDesc sampling{};
  for (int a = 0; a < 2; ++a) {
    sampling.addressMode[a] = shape_.wraps[a] ? cudaAddressModeWrap : cudaAddressModeClamp;
  }
  sampling.filterMode = sampling.mipmapFilterMode = cudaFilterModeLinear;
  sampling.readMode = shape_.colour ? cudaReadModeNormalizedFloat : cudaReadModeElementType;
  sampling.normalizedCoords = 1;
  sampling.maxAnisotropy = most_anisotropy;
  sampling.maxMipmapLevelClamp = static_cast<float>(shape_.levels() - 1);
  check(cudaCreateTextureObject(&texture_, &resource, &sampling, nullptr), "creating a texture");
  for (int level = 0; level < shape_.levels(); ++level) {
    cudaArray_t array = nullptr;
    check(cudaGetMipmappedArrayLevel(&array, levels_, level), "finding a level of a texture");
    make_surface(level, array);
  }
}

void Texture::make_surface(int level, cudaArray_t array) {
  cudaResourceDesc resource{};
  resource.resType = cudaResourceTypeArray;
  resource.res.array.array = array;
  check(cudaCreateSurfaceObject(&surfaces_.at(level), &resource), "creating a surface");
}

Texture::~Texture() {
  ignore(cudaEventSynchronize(last_use_.get()));
  for (const cudaSurfaceObject_t surface : surfaces_) {
    if (surface != 0) {
      ignore(cudaDestroySurfaceObject(surface));
    }
  }
  if (texture_ != 0) {
    ignore(cudaDestroyTextureObject(texture_));
  }
  ignore(levels_ != nullptr ? cudaFreeMipmappedArray(levels_) : cudaFreeArray(array_));
}

std::shared_ptr<Texture> TextureCache::take(const TextureShape& shape, cudaStream_t stream) {
  std::unique_ptr<Texture> texture;
  {
    const std::scoped_lock lock(mutex_);
    const auto found = std::ranges::find(idle_, shape, &Texture::shape);
    if (found != idle_.end()) {
      texture = std::move(*found);
      idle_.erase(found);
    }
  }
  if (texture) {
    texture->last_use().precede(stream);
  } else {
    texture = std::make_unique<Texture>(shape);
  }
  return {texture.release(), GiveBack{this, stream}};
}

void TextureCache::GiveBack::operator()(Texture* texture) const noexcept {
  std::unique_ptr<Texture> owned(texture);
  ignore(cudaEventRecord(owned->last_use().get(), stream));
  try {
    if (cache != nullptr) {
      cache->keep(std::move(owned));
    }
  } catch (const std::bad_alloc&) {
    return;  // It is freed instead of kept.
  }
}

void TextureCache::keep(std::unique_ptr<Texture> texture) {
  {
    const std::scoped_lock lock(mutex_);
    idle_.push_back(std::move(texture));
  }
  trim(most_bytes_);
}

void TextureCache::trim(std::size_t most_bytes) {
  constexpr std::size_t most_textures = 16;
  // Declared before the lock, so that the textures' destructors, which wait for their last use, run
  // after it is released.
  Textures evicted;
  const std::scoped_lock lock(mutex_);
  std::size_t bytes = 0;
  for (const auto& kept : idle_) {
    bytes += kept->shape().bytes();
  }
  while (idle_.size() > most_textures || bytes > most_bytes) {
    bytes -= idle_.front()->shape().bytes();
    evicted.splice(evicted.end(), idle_, idle_.begin());
  }
}

}  // namespace texwarp::detail::cuda
