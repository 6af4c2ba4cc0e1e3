#include <cstring>
#include <mutex>
#include <texwarp/texwarp.hpp>

#include "core/affine_map.hpp"
#include "core/guarded.hpp"
#include "core/sampler_value.hpp"
#include "plan/arguments.hpp"
#include "plan/engine.hpp"

namespace texwarp {

using detail::guarded;
using detail::reject;

struct Interpolant::State {
  Options options;
  detail::ImageShape shape;
  detail::Signal signal;
  const detail::Backend* backend = nullptr;
  std::unique_ptr<detail::Store> store;
  bool from_coefficients = false;
  /// False after a load that failed, which may have left parts of two images.
  bool loaded = true;
  std::mutex path_mutex;
  std::string path;

  State(const detail::Source& source, const Geometry& geometry, Options chosen)
      : options(std::move(chosen)),
        shape{geometry.size, source.array.channels, source.array.type, source.halo},
        signal{detail::make_spec(shape, detail::compute_type_for(shape.type), options),
               detail::point_to_index(geometry, "image")} {
    backend = &detail::make_store(loading(source), options, store);
    signal.store = store.get();
    path = texwarp::path();
  }

  [[nodiscard]] detail::Request loading(const detail::Source& source) const {
    return {.purpose = detail::Purpose::load,
            .spec = signal.spec,
            .source = source,
            .store = store.get()};
  }

  void check_loaded() const {
    if (!loaded) {
      reject("the latest update of this Interpolant failed; it needs one that succeeds");
    }
  }

  void execute(const detail::Request& request, std::optional<Stream> stream) {
    detail::execute(request, {options, stream.value_or(options.stream), backend});
    const std::scoped_lock lock(path_mutex);
    path = detail::latest_report().path;
  }

  void sample(const Points& points, const detail::PointOutputs& outputs,
              std::optional<Stream> stream) {
    guarded([&] {
      check_loaded();
      execute(detail::point_request(signal, points, outputs), stream);
    });
  }
};

namespace {

/// Checks the coefficients' size, and crops their halo where it is not needed. Only an axis with a
/// prefilter and a boundary that is not periodic needs it.
detail::Source source_of(const Coefficients& coefficients) {
  detail::Source source{detail::input_array(coefficients.values, "coefficients"), {}};
  const Size& size = coefficients.geometry.size;
  for (int a = 0; a < max_rank; ++a) {
    const Index halo = a < size.rank() ? coefficients.halo[a] : 0;
    const Index length = source.array.size[a];
    if (coefficients.values.rank() != size.rank() || halo < 0 || halo > length / 2 ||
        length - 2 * halo != size[a]) {
      reject("coefficients have size ", coefficients.values.size(), ", which is not the size ",
             size, " of their geometry with a halo of ", halo, " on axis ", detail::axis_name(a));
    }
    if (detail::is_periodic(detail::in_effect(coefficients.boundary[a])) ||
        detail::poles_of(coefficients.kernel[a], ElementType::float32).count == 0) {
      source.array.data = detail::address_of(source.array, halo * source.array.stride[a]);
      source.array.size[a] = size[a];
    } else {
      source.halo[a] = halo;
    }
  }
  return source;
}

}  // namespace

Interpolant::Interpolant(const ImageView& image, const Options& options)
    : state_(guarded([&] {
        return std::make_unique<State>(detail::Source{detail::input_array(image, "image"), {}},
                                       image.geometry, options);
      })) {}

Interpolant::Interpolant(const Options& options, const Coefficients& coefficients)
    : state_(guarded([&] {
        Options ready = options;
        ready.kernel = coefficients.kernel;
        ready.boundary = coefficients.boundary;
        ready.fill = coefficients.fill;
        ready.prefilter = false;
        if (options.clip) {
          detail::refuse("clip needs the range of the image, which coefficients do not give");
        }
        return std::make_unique<State>(source_of(coefficients), coefficients.geometry, ready);
      })) {
  state_->from_coefficients = true;
}

Interpolant::Interpolant(Interpolant&& other) noexcept = default;
Interpolant& Interpolant::operator=(Interpolant&& other) noexcept = default;
Interpolant::~Interpolant() = default;

Interpolant::State& Interpolant::state() const {
  if (!state_) {
    reject("this Interpolant has been moved from");
  }
  return *state_;
}

void Interpolant::sample(const Points& points, const ImageView& values,
                         std::optional<Stream> stream) const {
  state().sample(points, {values}, stream);
}

void Interpolant::gradient(const Points& points, const ImageView& values,
                           const ImageView& gradients, std::optional<Stream> stream) const {
  state().sample(points, {values, &gradients}, stream);
}

void Interpolant::hessian(const Points& points, const ImageView& values, const ImageView& gradients,
                          const ImageView& hessians, std::optional<Stream> stream) const {
  state().sample(points, {values, &gradients, &hessians}, stream);
}

void Interpolant::resample(const Transform& transform, const ImageView& output,
                           std::optional<Stream> stream) const {
  State& s = state();
  guarded([&] {
    s.check_loaded();
    const detail::Request request = detail::grid_request(s.signal, transform, output);
    if (detail::needs_double(request) && s.options.precision != Precision::hardware) {
      detail::refuse("antialias by so large a factor sums more than ", detail::most_taps_in_float,
                     " samples, too many for this Interpolant's float coefficients; use the free "
                     "function resample, or float64 data");
    }
    s.execute(request, stream);
  });
}

void Interpolant::update(const ImageView& image, std::optional<Stream> stream) {
  State& s = state();
  guarded([&] {
    if (s.from_coefficients) {
      detail::refuse("update takes an image, but this Interpolant was made from coefficients");
    }
    const detail::Source source{detail::input_array(image, "image"), {}};
    if (image.size() != s.shape.size || image.channels != s.shape.channels ||
        image.type != s.shape.type) {
      reject("update: image has size ", image.size(), ", ", image.channels, " channel(s) and type ",
             name(image.type), ", but must keep size ", s.shape.size, ", ", s.shape.channels,
             " channel(s) and type ", name(s.shape.type));
    }
    const detail::AffineMap to_index = detail::point_to_index(image.geometry, "image");
    const bool was_loaded = std::exchange(s.loaded, false);
    try {
      s.execute(s.loading(source), stream);
    } catch (const Error& error) {
      // Bad arguments are rejected before anything is written, so the old image is still intact.
      s.loaded = was_loaded && (error.code() == ErrorCode::unsupported ||
                                error.code() == ErrorCode::invalid_argument);
      throw;
    }
    s.loaded = true;
    s.signal.to_index = to_index;
  });
}

detail::SamplerValue detail::sampler_of(const Interpolant& interpolant) {
  const Interpolant::State& s = interpolant.state();
  return guarded([&] {
    s.check_loaded();
    SamplerValue value{sampler_type_for(s.signal.spec), {}};
    // Use the back end's own stream: the one that made the coefficients may have been destroyed, or
    // be capturing a graph.
    s.backend->enter([&] {
      value.bytes = s.store->sampler({*s.backend, s.options, 1, s.backend->own_stream()});
    });
    return value;
  });
}

void detail::copy_sampler(const Interpolant& interpolant, const SamplerForm& form,
                          ElementType value, void* to, std::size_t size) {
  const SamplerValue sampler = sampler_of(interpolant);
  if (const std::string asked = sampler_type_name(form, value); asked != sampler.type) {
    reject("this Interpolant needs a ", sampler.type, ", not a ", asked);
  }
  if (size != sampler.bytes.size()) {
    refuse("samplers need a program compiled with the headers of texwarp ", version());
  }
  std::memcpy(to, sampler.bytes.data(), size);
}

Device Interpolant::device() const { return state().backend->device(); }

std::string Interpolant::path() const {
  const std::scoped_lock lock(state().path_mutex);
  return state_->path;
}

}  // namespace texwarp
