// Plain loops, which the compiler vectorises once for each instruction set.
#include "cpu/rows.hpp"

#include <vector>

#include "core/arrays.hpp"
#include "plan/backend.hpp"
#include "platform/thread_pool.hpp"

#define HWY_TARGET_INCLUDE "cpu/rows.cpp"
#include "cpu/each_target.hpp"

HWY_BEFORE_NAMESPACE();
namespace texwarp::detail::cpu::HWY_NAMESPACE {

template <class E, class T>
void read_as(const Array& from, Run run, T* __restrict values) {
  const E* first = static_cast<const E*>(from.data) + run.offset;
  if (run.stride == 1) {
    for (Index i = 0; i < run.count; ++i) {
      values[i] = convert<T>(first[i]);
    }
    return;
  }
  for (Index i = 0; i < run.count; ++i) {
    values[i] = convert<T>(first[i * run.stride]);
  }
}

template <class E, class T>
void write_as(const T* __restrict values, Finish<T> finish, const Array& to, Run run) {
  E* first = static_cast<E*>(to.data) + run.offset;
  if (run.stride == 1) {
    for (Index i = 0; i < run.count; ++i) {
      first[i] = finish.template to<E>(values[i]);
    }
    return;
  }
  for (Index i = 0; i < run.count; ++i) {
    first[i * run.stride] = finish.template to<E>(values[i]);
  }
}

template <class T>
void read_any(const Array& from, const Run& run, T* values) {
  with_element(from.type, [](auto element) {
    return &read_as<typename decltype(element)::Type, T>;
  })(from, run, values);
}

template <class T>
void write_any(const T* values, const Finish<T>& finish, const Array& to, const Run& run) {
  with_element(to.type, [](auto element) {
    return &write_as<typename decltype(element)::Type, T>;
  })(values, finish, to, run);
}

void read_floats(const Array& from, const Run& run, float* values) { read_any(from, run, values); }
void read_doubles(const Array& from, const Run& run, double* values) {
  read_any(from, run, values);
}
void write_floats(const float* values, const Finish<float>& finish, const Array& to,
                  const Run& run) {
  write_any(values, finish, to, run);
}
void write_doubles(const double* values, const Finish<double>& finish, const Array& to,
                   const Run& run) {
  write_any(values, finish, to, run);
}

Range range_of_values(const double* values, Index count) {
  namespace hn = hwy::HWY_NAMESPACE;
  const hn::ScalableTag<double> d;
  const auto lanes = static_cast<Index>(hn::Lanes(d));
  auto low = hn::Set(d, Range::empty().low);
  auto high = hn::Set(d, Range::empty().high);
  Index i = 0;
  for (; i + lanes <= count; i += lanes) {
    const auto v = hn::LoadU(d, values + i);
    low = hn::IfThenElse(hn::IsFinite(v), hn::Min(low, v), low);
    high = hn::IfThenElse(hn::IsFinite(v), hn::Max(high, v), high);
  }
  Range range{hn::GetLane(hn::MinOfLanes(d, low)), hn::GetLane(hn::MaxOfLanes(d, high))};
  for (; i < count; ++i) {
    range.include(values[i]);
  }
  return range;
}

}  // namespace texwarp::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace texwarp::detail::cpu {

HWY_EXPORT(read_floats);
HWY_EXPORT(read_doubles);
HWY_EXPORT(write_floats);
HWY_EXPORT(write_doubles);
HWY_EXPORT(range_of_values);

void read_run(const Array& from, const Run& run, float* values) {
  HWY_DYNAMIC_DISPATCH(read_floats)(from, run, values);
}
void read_run(const Array& from, const Run& run, double* values) {
  HWY_DYNAMIC_DISPATCH(read_doubles)(from, run, values);
}
void write_run(const float* values, const Finish<float>& finish, const Array& to, const Run& run) {
  HWY_DYNAMIC_DISPATCH(write_floats)(values, finish, to, run);
}
void write_run(const double* values, const Finish<double>& finish, const Array& to,
               const Run& run) {
  HWY_DYNAMIC_DISPATCH(write_doubles)(values, finish, to, run);
}

Range range_of(const Array& array, Range start, const Threads& threads) {
  constexpr Index piece = 1024;
  constexpr Index item = 64 * piece;
  std::vector<Range> found(divide_up(array.elements(), item), start);
  parallel_for(std::ssize(found), threads, [&](Index i, int /*worker*/) {
    alignas(double) std::byte packed[piece * sizeof(double)];
    double values[piece];
    const Index end = min_of((i + 1) * item, array.elements());
    for (Index begin = i * item; begin < end; begin += piece) {
      const Index count = min_of(piece, end - begin);
      pack(array, begin, begin + count, packed);
      read_run({.data = packed, .type = array.type}, {0, 1, count}, values);
      found[i].merge(HWY_DYNAMIC_DISPATCH(range_of_values)(values, count));
    }
  });
  for (const Range& range : found) {
    start.merge(range);
  }
  return start;
}

}  // namespace texwarp::detail::cpu
#endif
