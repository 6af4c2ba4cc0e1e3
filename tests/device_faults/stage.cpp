#include "device_faults/stage.hpp"

#include <cuda_runtime_api.h>

#include <algorithm>
#include <cstring>
#include <random>
#include <stdexcept>

namespace texwarp::test {
namespace {

void check(cudaError_t status) {
  if (status != cudaSuccess) {
    throw std::runtime_error(cudaGetErrorString(status));
  }
}

Index elements_of(const ImageView& view) { return view.size().count() * view.channels; }

}  // namespace

Stage::Stage(const Scenario& played, Where arrays, Device device)
    : scenario(played), options(played.options), where_(arrays) {
  options.device = device;
  options.paths = paths_of(scenario.forced);
  if (where_ == Where::device) {
    check(cudaStreamCreateWithFlags(&options.stream, cudaStreamNonBlocking));
    stream_.reset(options.stream, cudaStreamDestroy);
  }
  const Size& size = scenario.size;
  const auto array = [&](ElementType type, Index channels, float most) {
    return ImageView(noise(type, size.count() * channels, most), type, size, channels);
  };
  const float most = scenario.type == ElementType::uint8 ? 255 : 1;
  image = array(scenario.type, scenario.channels, most);
  output = array(scenario.type, options.argmax ? 1 : scenario.channels, most);
  field = {array(ElementType::float32, size.rank(), 2)};
  const ImageView coordinates = array(ElementType::float32, 1, static_cast<float>(size[0]));
  points = {static_cast<const float*>(coordinates.data), size.count() / 8, size.rank()};
  values = {output.data, output.type, points.count, output.channels};
}

void Stage::rewind() const {
  copy(output.data, image.data, elements_of(output) * size_of(output.type));
}

void Stage::run() { scenario.call(*this); }

void Stage::clear() {
  function.reset();
  spline.reset();
}

std::vector<float> Stage::outputs() const {
  std::vector<float> shares(elements_of(output));
  if (output.type == ElementType::uint8) {
    std::vector<unsigned char> bytes(shares.size());
    copy(bytes.data(), output.data, bytes.size());
    std::ranges::transform(bytes, shares.begin(), [](float byte) { return byte / 255; });
  } else {
    copy(shares.data(), output.data, shares.size() * sizeof(float));
  }
  return shares;
}

void* Stage::noise(ElementType type, Index count, float most) {
  std::minstd_rand random(memory_.size() + 1);
  std::uniform_real_distribution<float> draw(0, most);
  const auto host = std::make_shared<std::vector<float>>(count);
  for (Index i = 0; i < count; ++i) {
    if (type == ElementType::uint8) {
      reinterpret_cast<unsigned char*>(host->data())[i] = static_cast<unsigned char>(draw(random));
    } else {
      (*host)[i] = draw(random);
    }
  }
  if (where_ == Where::host) {
    return memory_.emplace_back(host, host->data()).get();
  }
  void* device = nullptr;
  check(cudaMalloc(&device, count * size_of(type)));
  copy(device, host->data(), count * size_of(type));
  return memory_.emplace_back(device, cudaFree).get();
}

void Stage::copy(void* to, const void* from, std::size_t bytes) const {
  if (where_ == Where::host) {
    std::memcpy(to, from, bytes);
  } else {
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, options.stream));
    check(cudaStreamSynchronize(options.stream));
  }
}

}  // namespace texwarp::test
