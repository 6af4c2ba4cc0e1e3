#include "io/job/prepared.hpp"

#include <bit>
#include <cstring>

namespace texwarp::io {

void sample_colours(const ImageView& image, const ImageView& result, Options options,
                    const PreparedFrames::Sampler& sampler) {
  using Id = std::uint32_t;
  const auto channels = static_cast<std::size_t>(image.channels);
  if (!takes_votes(options)) {
    return sampler(image, result, options);
  }
  if (image.type != ElementType::uint8 || result.type != image.type || channels > sizeof(Id)) {
    options.kernel = Kernel::nearest();
    return sampler(image, result, options);
  }
  std::vector<Id> ids(image.size().count());
  for (std::size_t i = 0; i < ids.size(); ++i) {
    std::memcpy(&ids[i], static_cast<const std::byte*>(image.data) + i * channels, channels);
  }
  std::array<std::uint8_t, sizeof(Id)> fill{};
  for (std::size_t c = 0; c < channels; ++c) {
    fill.at(c) = static_cast<std::uint8_t>(options.fill.values[c % options.fill.values.size()]);
  }
  options.fill = std::bit_cast<Id>(fill);
  std::vector<Id> chosen(result.size().count());
  sampler(ImageView(ids, image.size()).with_geometry(image.geometry),
          ImageView(chosen, result.size()).with_geometry(result.geometry), options);
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    std::memcpy(static_cast<std::byte*>(result.data) + i * channels, &chosen[i], channels);
  }
}

}  // namespace texwarp::io
