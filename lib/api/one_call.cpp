// The free functions, which do one job each.
#include <texwarp/resample.hpp>

#include "api/call.hpp"
#include "api/jobs.hpp"
#include "api/placement.hpp"
#include "core/affine_map.hpp"
#include "core/arrays.hpp"

namespace texwarp {
namespace detail {
namespace {

std::string& latest_path() {
  thread_local std::string path;
  return path;
}

template <class MakeJob>
void run_once(const ImageView& image, const ImageView& output, const Options& options, Use use,
              MakeJob make_job) {
  const Context context = make_context(options);
  const Source source{input_array(image, "image"), {}};
  const ElementType compute_type =
      output.type == ElementType::float64 ? output.type : compute_type_for(image.type);
  const Spec spec =
      make_spec({image.size(), image.channels, image.type, {}}, compute_type, options, use);
  const Job job = make_job(spec, point_to_index(image.geometry, "image"));
  std::vector<Array> arrays = arrays_of(job);
  arrays.push_back(source.array);
  const Backend& backend = choose_backend(options, workload_of(spec, job.output.pixels()), arrays);
  std::unique_ptr<Store> store;
  if (job.output.elements() > 0) {
    store = backend.make_store(spec, context);
    const bool shared = overlap(source.array, job.output);
    store->load(source, shared ? Store::Hold::copy : Store::Hold::borrow, context);
  }
  run_job(backend, spec, store.get(), job, context);
}

}  // namespace

const std::string& record_path(const Device& device, const std::string& what) {
  return latest_path() = device.name() + ": " + what;
}

}  // namespace detail

using detail::AffineMap;
using detail::Spec;

void resample(const ImageView& image, const Transform& transform, const ImageView& output,
              const Options& options) {
  detail::guarded([&] {
    detail::run_once(image, output, options, detail::Use::one_grid,
                     [&](const Spec& spec, const AffineMap& to_index) {
                       return detail::grid_job(spec, to_index, transform, output);
                     });
  });
}

void sample(const ImageView& image, const Points& points, const ImageView& values,
            const Options& options) {
  detail::guarded([&] {
    detail::run_once(image, values, options, detail::Use::one_batch,
                     [&](const Spec& spec, const AffineMap& to_index) {
                       return detail::batch_job(spec, to_index, points, {values});
                     });
  });
}

void transform_points(const Transform& transform, const Points& points, const ImageView& moved,
                      const Options& options) {
  detail::guarded([&] {
    constexpr double cpu_seconds_a_step = 3e-8;
    const detail::Context context = detail::make_context(options);
    const detail::Job job = detail::transform_job(transform, points, moved);
    const double steps = static_cast<double>(points.count) * static_cast<double>(job.steps.size());
    const detail::Backend& backend =
        detail::choose_backend({.device = options.device, .threads = options.threads},
                               {steps * cpu_seconds_a_step}, detail::arrays_of(job));
    if (points.count > 0) {
      backend.transform_points(job, context);
    }
    detail::record_path(backend.device(), "transform of points");
  });
}

std::string path() { return detail::latest_path(); }

}  // namespace texwarp
