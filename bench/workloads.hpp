// The data and the jobs that benchmarks share, and the check of their results.
#pragma once

#include <benchmark/benchmark.h>

#include <functional>
#include <texwarp/texwarp.hpp>
#include <vector>

namespace texwarp::bench {

/// Uniform in [0, 1), the same on each call with one `seed`. It lasts as long as the program.
const std::vector<float>& white_noise(Index count, unsigned seed = 1);

/// Interleaved, and uniform within a cube of `length` samples a side.
std::vector<float> scattered_points(Index count, Index length);

/// About (1, 2, 3) in 3-D, through the centre.
Affine oblique(const Size& size, double radians = 0.5);

/// Keeps the field of view.
Affine zoom(const Size& from, const Size& to);

/// Where output number `i` of a dense grid lies in the input.
Vector position_of(Index i, const Size& grid, const Affine& transform);

/// The reference's values at `position`, from the part of the planar `image` that can affect them.
/// A position outside needs the `mirror` boundary.
std::vector<double> reference_at(const ImageView& image, const Options& options, Vector position);

/// Reports the largest `error_at` of some outputs spread over `count`, the last included, with the
/// latest `path()`. Fails the row if the error is past what `precision` allows.
void check_probes(benchmark::State& state, Index count, Precision precision,
                  const std::function<double(Index)>& error_at);

/// Reports the median of the milliseconds that `timed` returns, once warm, and their spread.
void report_median(benchmark::State& state, int repeats, const std::function<double()>& timed);

/// The same for a job that is complete when it returns.
void time_on_host(benchmark::State& state, const std::function<void()>& job);

/// A row whose body reports its own time.
void add_row(const std::string& name, const std::function<void(benchmark::State&)>& body);

}  // namespace texwarp::bench
