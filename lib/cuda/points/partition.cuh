// One step of a counting sort. A block first sorts its records in shared memory, so that it writes
// contiguous runs and needs only one global atomic per key.
#pragma once

#include <cub/block/block_scan.cuh>
#include <texwarp/math/array.hpp>

namespace texwarp::detail::cuda {

/// This is also the number of keys that a block sorts in shared memory. Records with a larger key
/// are placed individually, with a global atomic each.
constexpr int partition_threads = 512;

/// An instance must be in shared memory.
template <class Record>
class Partition {
 public:
  static constexpr int records_a_thread = (40 << 10) / sizeof(Record) / partition_threads;
  static constexpr int records_a_block = records_a_thread * partition_threads;

  __device__ static Index first_of_block() { return Index{blockIdx.x} * records_a_block; }

  /// Calls `visit(k, number)` for this thread's k-th record, whose index among all `total` records
  /// is `number`.
  template <class Visit>
  __device__ __forceinline__ static void for_each_own(Index total, const Visit& visit) {
    const auto count =
        static_cast<unsigned>(min_of<Index>(total - first_of_block(), records_a_block));
#pragma unroll
    for (int k = 0; k < records_a_thread; ++k) {
      if (const unsigned i = k * partition_threads + threadIdx.x; i < count) {
        visit(k, first_of_block() + i);
      }
    }
  }

  /// All threads must call this. `next[key]` is the next free destination for a key. For each
  /// record, calls `note(number, place)` and `store(record, place)` with its destination.
  template <class KeyOf, class Note, class Store>
  __device__ __forceinline__ void run(const Record (&own)[records_a_thread], Index total,
                                      unsigned* next, const KeyOf& key_of, const Note& note,
                                      const Store& store) {
    starts_[threadIdx.x] = 0;
    __syncthreads();
    unsigned rank[records_a_thread];
    for_each_own(total, [&](int k, Index /*number*/) {
      const int key = key_of(own[k]);
      rank[k] = key < partition_threads ? atomicAdd(starts_ + key, 1U) : atomicAdd(next + key, 1U);
    });
    __syncthreads();
    const unsigned length = starts_[threadIdx.x];
    const unsigned place = length > 0 ? atomicAdd(next + threadIdx.x, length) : 0;
    unsigned start = 0;
    unsigned filled = 0;
    Scan(scan_).ExclusiveSum(length, start, filled);
    starts_[threadIdx.x] = start;
    shifts_[threadIdx.x] = place - start;
    __syncthreads();
    for_each_own(total, [&](int k, Index number) {
      if (const int key = key_of(own[k]); key < partition_threads) {
        const unsigned slot = starts_[key] + rank[k];
        slots_[slot] = own[k];
        note(number, shifts_[key] + slot);
      } else {
        store(own[k], rank[k]);
        note(number, rank[k]);
      }
    });
    __syncthreads();
    for (unsigned slot = threadIdx.x; slot < filled; slot += partition_threads) {
      const Record record = slots_[slot];
      store(record, shifts_[key_of(record)] + slot);
    }
  }

 private:
  using Scan = cub::BlockScan<unsigned, partition_threads, cub::BLOCK_SCAN_WARP_SCANS>;

  Record slots_[records_a_block];
  /// For each key: at first its count, and later its first slot.
  unsigned starts_[partition_threads];
  /// For each key: what to add to a slot to get the record's destination.
  unsigned shifts_[partition_threads];
  typename Scan::TempStorage scan_;
};

}  // namespace texwarp::detail::cuda
