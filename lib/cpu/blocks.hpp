// Divides an output among threads, in blocks whose inputs stay in cache. A block is processed in
// runs: a run is a short series of consecutive outputs along x, which are vectorised together.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <texwarp/math/array.hpp>

#include "platform/thread_pool.hpp"

namespace texwarp::detail::cpu {

/// The longest run along x that `for_each_run` hands out.
constexpr int run_length = 64;

/// A bit for each output of a run.
using RunMask = std::uint64_t;
static_assert(run_length == 8 * sizeof(RunMask));

template <class Visit>
[[gnu::always_inline]] inline void for_each_in(RunMask outputs, const Visit& visit) {
  for (; outputs != 0; outputs &= outputs - 1) {
    visit(std::countr_zero(outputs));
  }
}

/// Calls `body(first output, count)` for runs along x that cover `size`.
template <int Longest = run_length, class Body>
void for_each_run(const Triple<Index>& size, const Threads& threads, const Body& body) {
  // A small plane has small blocks, so that there are some for each thread.
  const Index outputs_a_block =
      size[2] > 1
          ? 8192
          : std::clamp<Index>(size[0] * size[1] / 2 / std::max(threads.count, 1), 1024, 8192);
  Triple<Index> block{};
  block[2] = std::min<Index>(size[2], 8);
  // The blocks of a 2-D output are wide, so that the hardware prefetcher can follow their rows.
  block[1] = std::min(
      size[1],
      size[2] > 1 ? 16 : std::max<Index>(4, outputs_a_block / std::max<Index>(size[0], 1)));
  block[0] = round_up(divide_up(outputs_a_block, block[1] * block[2]), Longest);
  // Successive planes of a block read much of the same input, so a large volume gets deep blocks.
  if (size[2] > 1 && size[0] * size[1] * size[2] >= outputs_a_block * 64 * threads.count) {
    block[0] = std::max<Index>(block[0], 2 * run_length);
    block[2] = std::min<Index>(size[2], 32);
  }
  const Index across = divide_up(size[0], block[0]);
  const Index down = divide_up(size[1], block[1]);
  const Index blocks = across * down * divide_up(size[2], block[2]);
  parallel_for(blocks, threads, [&](Index i, int /*worker*/) {
    const Triple<Index> begin{
        {i % across * block[0], i / across % down * block[1], i / across / down * block[2]}};
    const auto end = [&](int a) { return std::min(begin[a] + block[a], size[a]); };
    // With many channels, a single block can take seconds.
    constexpr int runs_a_report = 64;
    int runs = 0;
    for (Index z = begin[2]; z < end(2); ++z) {
      for (Index y = begin[1]; y < end(1); ++y) {
        for (Index x = begin[0]; x < end(0); x += Longest) {
          body(Triple<Index>{{x, y, z}}, static_cast<int>(std::min<Index>(Longest, end(0) - x)));
          if (++runs % runs_a_report == 0) {
            threads.report(static_cast<double>(i) / static_cast<double>(blocks));
          }
        }
      }
    }
  });
}

/// Calls `body(output)` for each output.
template <class Body>
void for_each_output(const Triple<Index>& size, const Threads& threads, const Body& body) {
  for_each_run(size, threads, [&](Triple<Index> at, int count) {
    for (int i = 0; i < count; ++i, ++at[0]) {
      body(at);
    }
  });
}

}  // namespace texwarp::detail::cpu
