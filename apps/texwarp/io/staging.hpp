// An output is written in a hidden folder beside its target, and renamed into place when whole.
#pragma once

#include <filesystem>
#include <list>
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
  void commit();

 private:
  struct Move {
    std::filesystem::path staged;
    std::filesystem::path target;
  };
  std::filesystem::path folder_;
  /// A list, because the signal handler holds pointers into its elements.
  std::list<Move> moves_;
};

/// For a process that is about to end; safe in a signal handler.
void remove_staged_files();

}  // namespace texwarp::cli
