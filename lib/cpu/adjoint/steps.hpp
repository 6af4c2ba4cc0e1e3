// The two costliest steps of the CPU's adjoint. Each sum is computed by one thread, which adds its
// terms in an order that does not depend on the number of threads.
#pragma once

#include "cpu/paths.hpp"
#include "plan/adjoint.hpp"

namespace texwarp::detail::cpu {

/// Zeroes `sums` and scatters the values into them. They are dense arrays of double, one per level.
void scatter_values(const ScatterTask<double>& scatter, std::span<const Array> sums,
                    const Threads& threads);

/// Implements `AdjointSteps::spread`.
template <class T>
void spread_pass(const Spec& spec, const Array& from, const Pass& pass, const Interval& inside,
                 int axis, const Destination& to, const Threads& threads);

/// `fill_rows` cuts the destination's rows into pieces, and calls `make` to compute the `count`
/// values of each piece from entry `at` on. It then stores them, or adds them if `to.adds` is set.
template <class T>
using MakeRow = FunctionRef<void(const Triple<Index>& at, Index channel, Index count, T* values)>;
template <class T>
void fill_rows(const Destination& to, const Threads& threads, MakeRow<T> make);

/// The most values in one piece of a row.
constexpr Index row_piece = 1024;

}  // namespace texwarp::detail::cpu
