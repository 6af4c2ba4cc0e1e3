// What every call of the adapter does: gather its arguments, describe it, size the output, and run.
#pragma once

#include <algorithm>
#include <deque>
#include <map>
#include <new>
#include <string>
#include <texwarp/opencv/destination.hpp>
#include <type_traits>
#include <utility>
#include <vector>

namespace texwarp::detail::cv_bridge {

inline cv::Error::Code code_of(ErrorCode code) {
  switch (code) {
    case ErrorCode::invalid_argument:
      return cv::Error::StsBadArg;
    case ErrorCode::unsupported:
      return cv::Error::StsNotImplemented;
    case ErrorCode::no_device:
      return cv::Error::GpuNotSupported;
    case ErrorCode::out_of_memory:
      return cv::Error::StsNoMem;
    case ErrorCode::device_failure:
      return cv::Error::GpuApiCallError;
    case ErrorCode::cancelled:
      break;
  }
  return cv::Error::StsError;
}

/// Reports the library's errors as OpenCV reports its own.
template <class Body>
auto with_cv_errors(const char* function, Body body) {
  const auto name = [function] { return std::string("texwarp::opencv::") + function; };
  try {
    return body();
  } catch (const Error& error) {
    cv::error(code_of(error.code()), error.what(), name().c_str(), __FILE__, __LINE__);
  } catch (const std::bad_alloc&) {
    cv::error(cv::Error::StsNoMem, "out of host memory", name().c_str(), __FILE__, __LINE__);
  }
}

// These overloads convert each type that a function's last argument may have to `Extras`.
inline opencv::Extras extras_of(const opencv::Extras& extras) { return extras; }
inline opencv::Extras extras_of(Stream stream) {
  opencv::Extras extras;
  extras.stream = stream;
  return extras;
}
inline opencv::Extras extras_of(const cv::cuda::Stream& stream) {
  return extras_of(static_cast<Stream>(stream.cudaPtr()));
}
#if CV_VERSION_MAJOR >= 5
/// OpenCV's own last argument is ignored: it allows an approximation, but does not require one.
inline opencv::Extras extras_of(cv::AlgorithmHint /*hint*/) { return {}; }
#endif

template <class Last>
compat::Settings settings_of(int flags, int border, const cv::Scalar& value, const Last& last) {
  static_assert(!std::is_arithmetic_v<Last>,
                "a number would make a new cv::cuda::Stream; the default stream is nullptr");
  opencv::Extras extras = extras_of(last);
  if (extras.threads == 0) {
    extras.threads = std::max(cv::getNumThreads(), 1);
  }
  return {flags,
          border,
          {value[0], value[1], value[2], value[3]},
          extras,
          100 * CV_VERSION_MAJOR + CV_VERSION_MINOR};
}

inline compat::Extent extent_of(cv::Size size) { return {size.width, size.height}; }

/// Warps one image. `describe` takes the view of `src`, and returns the `compat::Call`.
template <class Describe>
void warp_one(const char* function, cv::InputArray src, cv::OutputArray dst, Describe describe) {
  with_cv_errors(function, [&] {
    const Pixels source = source_for(src, dst);
    const compat::Call call = describe(source.view());
    Destination destination(dst, call, source.type());
    compat::run(call, destination.pixels().view());
    destination.commit();
  });
}

inline bool borrows_pixels(const cv::Mat& mat) { return mat.u == nullptr || mat.isSubmatrix(); }
inline bool borrows_pixels(const cv::cuda::GpuMat& mat) {
  cv::Size whole;
  cv::Point offset;
  mat.locateROI(whole, offset);
  return mat.refcount == nullptr || whole != mat.size();
}

/// Throws if `dst` wraps the caller's own buffer, or part of a larger array, and has the wrong size
/// or type. Reallocating it would leave that memory unwritten.
template <class AnyMat>
void check_fits_if_borrowed(const AnyMat& dst, std::size_t number, cv::Size size, int type) {
  const bool fits = dst.cols == size.width && dst.rows == size.height && dst.type() == type;
  if (!dst.empty() && !fits && borrows_pixels(dst)) {
    reject("dst", std::to_string(number) + " wraps " + form_of({dst.cols, dst.rows}, dst.type()) +
                      ", but the result is " + form_of(size, type));
  }
}

/// Warps a batch. `describe` takes the view of a frame and its matrix, and returns the
/// `compat::Call`. If `matrices` is empty, it gets an empty matrix.
template <class Source, class Result, class AnyMatrix, class Describe>
void warp_many(const char* function, const std::vector<Source>& src, std::vector<Result>& dst,
               const std::vector<AnyMatrix>& matrices, Describe describe) {
  with_cv_errors(function, [&] {
    const std::size_t count = src.size() == 1 && !matrices.empty() ? matrices.size() : src.size();
    if (!matrices.empty() && matrices.size() != count) {
      reject("matrices", "has " + std::to_string(matrices.size()) + " entries for " +
                             std::to_string(src.size()) + " frames");
    }
    std::vector<Pixels> sources;
    sources.reserve(src.size());
    for (const Source& frame : src) {
      sources.emplace_back(frame, "src");
    }
    const auto source_of = [&](std::size_t i) -> const Pixels& {
      return sources[sources.size() == 1 ? 0 : i];
    };
    std::vector<compat::Call> calls;
    calls.reserve(count);
    // For each array, keyed by the address of its first pixel: the last frame that reads it, or
    // `count` once it has been assigned a result.
    std::map<const void*, std::size_t> needed_until;
    for (std::size_t i = 0; i < count; ++i) {
      needed_until[source_of(i).view().data] = i;
      calls.push_back(describe(source_of(i).view(), matrices.empty()
                                                        ? compat::Numbers{}
                                                        : numbers_of(matrices[i], "M")));
    }
    for (std::size_t i = 0; i < std::min(count, dst.size()); ++i) {
      // An entry of `dst` that is also a source frame may be reallocated, so it is not checked.
      if (needed_until.count(dst[i].data) == 0) {
        check_fits_if_borrowed(dst[i], i, output_size(calls[i]), source_of(i).type());
      }
    }
    // New headers on the same pixels, so that `dst` stays as it is if the call fails.
    std::vector<Result> results = dst;
    results.resize(count);
    std::deque<Destination> destinations;
    std::vector<ImageView> outputs;
    outputs.reserve(count);
    for (std::size_t i = 0; i < count; ++i) {
      // An output gets new pixels if a later frame reads its array, or if another output uses it.
      // That is easily done by accident, as with `std::vector(n, cv::Mat(size, type))`.
      if (std::exchange(needed_until[results[i].data], count) > i) {
        results[i] = Result();
      }
      destinations.emplace_back(results[i], calls[i], source_of(i).type()).commit();
      outputs.push_back(destinations.back().pixels().view());
    }
    compat::run(calls, outputs);
    dst = std::move(results);
  });
}

}  // namespace texwarp::detail::cv_bridge
