// The part of the filter that does not depend on its pixel types: ITK's protocol for progress,
// aborts and exceptions, the choice to fall back, and the record of what happened.
#pragma once

#include <itkProcessObject.h>

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <new>
#include <string>
#include <string_view>
#include <texwarp/itk/resampler.hpp>

namespace texwarp::detail::itk_bridge {

class Engine {
 public:
  Device device;
  Precision precision = Precision::exact;

  /// Of the latest update.
  struct Record {
    itk::TexwarpRoute route = itk::TexwarpRoute::NotRun;
    std::string reason;
    Outcome outcome;
  };
  [[nodiscard]] const Record& record() const { return record_; }

  /// Does the job, or returns false if ITK's code is to. Throws `itk::ExceptionObject`.
  bool run(itk::ProcessObject& filter, Job job) {
    record_ = {};
    if (job.plan.route != itk::TexwarpRoute::ITK) {
      try {
        accelerate(filter, job);
      } catch (const Error& error) {
        fail(error.what());
      } catch (const std::bad_alloc&) {
        release();
        throw itk::MemoryAllocationError(__FILE__, __LINE__, "texwarp: out of memory", location);
      }
    }
    const bool done = job.plan.route != itk::TexwarpRoute::ITK;
    if (!done) {
      release();
    }
    record_.route = job.plan.route;
    record_.reason = job.plan.reason;
    if (const char* log = std::getenv("TEXWARP_ITK_LOG"); log != nullptr && *log == '1') {
      std::cerr << "texwarp: " + summary() + '\n';
    }
    return done;
  }

  void release() { resampler_.release(); }

  [[nodiscard]] std::string summary() const {
    switch (record_.route) {
      case itk::TexwarpRoute::Texwarp:
        return "ran on " + record_.outcome.path;
      case itk::TexwarpRoute::CoordinateMap:
        return "ran on " + record_.outcome.path + ", from a coordinate map: " + record_.reason;
      case itk::TexwarpRoute::ITK:
        return "left to ITK: " + record_.reason;
      case itk::TexwarpRoute::NotRun:
        break;
    }
    return "has not run";
  }

 private:
  static constexpr const char* location = "TexwarpResampleImageFilter";

  [[noreturn]] static void fail(const std::string& message) {
    throw itk::ExceptionObject(__FILE__, __LINE__, "texwarp: " + message, location);
  }

  static void report(itk::ProcessObject& filter, float done) {
    filter.UpdateProgress(done);
    if (filter.GetAbortGenerateData()) {
      throw itk::ProcessAborted(__FILE__, __LINE__);
    }
  }

  /// A bad `TEXWARP_DEVICE` is the user's mistake, and must not pass for a job that only ITK takes.
  [[nodiscard]] Device chosen_device() const {
    const char* name = std::getenv("TEXWARP_DEVICE");
    if (device.kind != Device::Kind::automatic || name == nullptr || *name == '\0') {
      return device;
    }
    try {
      return Device::named(name);
    } catch (const Error& error) {
      fail(std::string("TEXWARP_DEVICE: ") + error.what());
    }
  }

  Outcome resample(Job& job) {
    // The buffer may hold far more than was requested, and all that is passed on is converted.
    job.input =
        part_of(job.input, needed_samples(job.plan, job.input.geometry, job.output.geometry));
    try {
      return resampler_.run(job);
    } catch (const Error& error) {
      // Nobody asked for a GPU, so one that is full must not stop the program.
      if (error.code() != ErrorCode::out_of_memory || job.device != Device{} ||
          precision == Precision::hardware) {
        throw;
      }
    }
    job.device = Device::cpu();
    return resampler_.run(job);
  }

  /// Sets the plan's route to `ITK` if the library refuses the job.
  void accelerate(itk::ProcessObject& filter, Job& job) {
    const Index given = job.default_pixel.size().count();
    if (given != 0 && given < job.output.channels) {
      fail("the default pixel value has " + std::to_string(given) +
           " components, but the image has " + std::to_string(job.output.channels));
    }
    if (job.input.channels != job.output.channels) {
      job.plan = leave_to_itk("the input and output pixels differ in their number of components");
      return;
    }
    job.device = chosen_device();
    job.precision = precision;
    job.threads = static_cast<int>(std::min(
        filter.GetNumberOfWorkUnits(), filter.GetMultiThreader()->GetMaximumNumberOfThreads()));
    job.progress_is_observed = filter.HasObserver(itk::ProgressEvent());
    job.report = [&filter](float done) { report(filter, done); };
    report(filter, 0);
    try {
      const Outcome outcome = job.output.size().count() == 0 ? Outcome{} : resample(job);
      report(filter, 1);
      record_.outcome = outcome;
    } catch (const Error& error) {
      // A program that works with ITK's filter goes on working. But a missing or failing device,
      // and a precision that was asked for and cannot be had, are not hidden.
      const bool refused =
          error.code() == ErrorCode::invalid_argument || error.code() == ErrorCode::unsupported;
      release();
      if (!refused || precision == Precision::hardware) {
        throw;
      }
      job.plan = leave_to_itk(error.what());
    }
  }

  Resampler resampler_;
  Record record_;
};

}  // namespace texwarp::detail::itk_bridge
