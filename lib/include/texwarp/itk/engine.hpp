// The part of the filter that does not depend on its pixel types: ITK's protocol for progress,
// aborts and exceptions, the choice to fall back, and the record of what happened.
#pragma once

#include <itkProcessObject.h>

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <iostream>
#include <new>
#include <string>
#include <texwarp/detail/environment.hpp>
#include <texwarp/itk/resampler.hpp>
#include <utility>
#include <vector>

namespace texwarp::detail::itk_bridge {

class Engine {
 public:
  Device device;
  Precision precision = Precision::exact;

  /// What happened in the latest update.
  struct Record {
    itk::TexwarpRoute route = itk::TexwarpRoute::NotRun;
    std::string reason;
    std::string path;
  };
  [[nodiscard]] const Record& record() const { return record_; }

  /// Runs the update that `describe` returns, or calls `itks_own` if it must be left to ITK. Errors
  /// are thrown as `itk::ExceptionObject`.
  void run(itk::ProcessObject& filter, const std::function<Update()>& describe,
           const std::function<void()>& itks_own) {
    record_ = {};
    Record record;
    try {
      Update update = describe();
      if (update.decision.route != itk::TexwarpRoute::ITK) {
        record.path = accelerate(filter, update);
      }
      record.route = update.decision.route;
      record.reason = update.decision.reason;
    } catch (const Error& error) {
      if (error.code() == ErrorCode::out_of_memory) {
        fail<itk::MemoryAllocationError>(error.what());
      }
      fail(error.what());
    } catch (const std::bad_alloc&) {
      fail<itk::MemoryAllocationError>("out of host memory");
    }
    if (record.route == itk::TexwarpRoute::ITK) {
      release();
      itks_own();
    }
    record_ = std::move(record);
    if (const char* log = std::getenv("TEXWARP_ITK_LOG"); log != nullptr && *log == '1') {
      std::cerr << "texwarp: " + summary() + '\n';
    }
  }

  void release() { resampler_.release(); }

  [[nodiscard]] std::string summary() const {
    switch (record_.route) {
      case itk::TexwarpRoute::Texwarp:
        return "ran on " + record_.path;
      case itk::TexwarpRoute::CoordinateMap:
        return "ran on " + record_.path + ", from a coordinate map: " + record_.reason;
      case itk::TexwarpRoute::ITK:
        return "left to ITK: " + record_.reason;
      case itk::TexwarpRoute::NotRun:
        break;
    }
    return "has not run";
  }

 private:
  template <class Exception = itk::ExceptionObject>
  [[noreturn]] void fail(const std::string& message) {
    release();
    throw Exception(__FILE__, __LINE__, "texwarp: " + message, location);
  }

  /// Throws if the grid's geometry is not finite. Such a grid is not left to ITK, whose B-spline
  /// transform crashes on it.
  void check_finite(const Geometry& grid, const std::string& what) {
    try {
      static_cast<void>(grid.point_at({}));
    } catch (const Error& error) {
      fail("the " + what + "'s " + error.what());
    }
  }

  std::string resample(Update& update) {
    if (update.output.size().count() == 0) {
      return "cpu: nothing to do";
    }
    // The library refuses an empty input, and ITK's B-spline and extrapolator crash on it.
    if (update.input.size().count() == 0) {
      if (update.decision.outside == Outside::nearest) {
        fail("the input is empty, so there is nothing to extrapolate");
      }
      fill_with(update.default_pixel, update.output);
      return "cpu: the default pixel, since the input is empty";
    }
    std::vector<std::byte> copy;
    update.input = apart_from(update.output, update.input, copy);
    // Crop to the samples that are needed: the buffer may hold far more, and the library converts
    // all that it is given.
    update.input = part_of(update.input, needed_samples(update.decision, update.input.geometry,
                                                        update.output.geometry));
    try {
      return resampler_.run(update);
    } catch (const Error& error) {
      // If the device is `auto`, a full GPU must not stop the program, so retry on the CPU.
      if (error.code() != ErrorCode::out_of_memory || update.device != Device{} ||
          precision == Precision::hardware) {
        throw;
      }
    }
    update.device = Device::cpu();
    return resampler_.run(update);
  }

  /// Runs the update and returns its path. If the library refuses the update, sets the decision's
  /// route to `ITK` instead.
  std::string accelerate(itk::ProcessObject& filter, Update& update) {
    const Index given = update.default_pixel.size().count();
    if (given != 0 && given < update.output.channels) {
      fail("the default pixel value has " + std::to_string(given) +
           " components, but the image has " + std::to_string(update.output.channels));
    }
    if (update.input.channels != update.output.channels) {
      update.decision = {itk::TexwarpRoute::ITK,
                         "the input and output pixels differ in their number of components"};
      return {};
    }
    check_finite(update.input.geometry, "input");
    check_finite(update.output.geometry, "output");
    // This is outside the `try`, so that a bad `TEXWARP_DEVICE` is an error instead of a silent
    // fallback to ITK.
    update.device = requested_device(device);
    update.precision = precision;
    update.threads = static_cast<int>(std::min(
        filter.GetNumberOfWorkUnits(), filter.GetMultiThreader()->GetMaximumNumberOfThreads()));
    update.report = [&filter](double done) {
      filter.UpdateProgress(static_cast<float>(done));
      if (filter.GetAbortGenerateData()) {
        throw itk::ProcessAborted(__FILE__, __LINE__);
      }
    };
    update.report(0);
    try {
      std::string ran = resample(update);
      update.report(1);
      return ran;
    } catch (const Error& error) {
      // Fall back to ITK if the library rejects the arguments, so that a program that works with
      // ITK's filter still works. Other errors, such as a missing or failing device, are reported.
      // So is any refusal under `Precision::hardware`, which the user asked for.
      const bool refused =
          error.code() == ErrorCode::invalid_argument || error.code() == ErrorCode::unsupported;
      if (!refused || precision == Precision::hardware) {
        throw;
      }
      update.decision = {itk::TexwarpRoute::ITK, error.what()};
      return {};
    }
  }

  Resampler resampler_;
  Record record_;
};

}  // namespace texwarp::detail::itk_bridge
