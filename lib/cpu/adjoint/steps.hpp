// The two steps of the CPU's adjoint that take the most. Each sum has one owner, which adds its
// terms in an order that does not depend on the threads.
#pragma once

#include "cpu/paths.hpp"
#include "plan/adjoint.hpp"

namespace texwarp::detail::cpu {

/// `sums` are dense arrays of double, one for each level, and start at 0.
void scatter_values(const ScatterTask<double>& scatter, std::span<const Array> sums,
                    const Threads& threads);

/// As `AdjointSteps::spread`.
template <class T>
void spread_pass(const Spec& spec, const Array& from, const Pass& pass, const Interval& inside,
                 int axis, const Destination& to, const Threads& threads);

/// Calls `make(first entry, count, values)` for pieces of the destination's rows in each channel,
/// and puts the values there.
template <class T>
using MakeRow = FunctionRef<void(const Triple<Index>& at, Index channel, Index count, T* values)>;
template <class T>
void fill_rows(const Destination& to, const Threads& threads, MakeRow<T> make);

/// The longest piece.
constexpr Index row_piece = 1024;

}  // namespace texwarp::detail::cpu
