#include "io/dicom/file/dicom_file.hpp"

#include <dcmtk/oflog/appender.h>
#include <dcmtk/oflog/oflog.h>
#include <dcmtk/oflog/spi/logevent.h>

#include <utility>

namespace texwarp::io::dicom {
namespace {

namespace logging = dcmtk::log4cplus;

thread_local std::vector<std::string> jpeg_complaints;

class Collector final : public logging::Appender {
 public:
  ~Collector() override { destructorImpl(); }
  void close() override {}

 private:
  void append(const logging::spi::InternalLoggingEvent& event) override {
    if (const std::string line = event.getMessage().c_str();
        line.starts_with("Corrupt JPEG data")) {
      jpeg_complaints.push_back(line);
    }
  }
};

}  // namespace

void capture_dcmtk_log() {
  logging::Logger logger = logging::Logger::getInstance("dcmtk");
  logger.setLogLevel(logging::WARN_LOG_LEVEL);
  logger.setAdditivity(false);
  logger.addAppender(logging::SharedAppenderPtr(new Collector));
}

std::vector<std::string> take_jpeg_complaints() { return std::exchange(jpeg_complaints, {}); }

}  // namespace texwarp::io::dicom
