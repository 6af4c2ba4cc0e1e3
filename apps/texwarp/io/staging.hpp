// An output is written in a hidden folder beside its target, and renamed into place when whole.
#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

namespace texwarp::cli {

/// Removes what it staged when it is destroyed, and when a signal ends the process.
class Staging {
 public:
  /// Throws if nothing can be written beside `target`.
  explicit Staging(const std::filesystem::path& target);
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;
  ~Staging();

  /// Where to write the file meant for `target`: its name, with the extension in lower case as
  /// ITK's writers want it. Add a data file before the header that refers to it.
  std::filesystem::path add(const std::filesystem::path& target);
  /// If it throws, the old files are in their places.
  void commit();

 private:
  struct Move {
    std::filesystem::path from;
    std::filesystem::path to;
  };
  std::filesystem::path folder_;
  std::vector<Move> moves_;
};

/// Nothing appears at the path unless all of it does.
void write_whole_file(const std::filesystem::path& path, std::string_view content);

/// For a process that is about to end; safe in a signal handler.
void remove_staged_files();

}  // namespace texwarp::cli
