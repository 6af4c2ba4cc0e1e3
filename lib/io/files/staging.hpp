// An output is written in a hidden folder beside its target, and renamed into place when whole.
#pragma once

#include <string_view>
#include <vector>

#include "io/base/errors.hpp"

namespace texwarp::io {

using Paths = std::vector<fs::path>;

/// Whether `file` exists and is the same file as one of `files`, even through a link.
bool is_among(const fs::path& file, const Paths& files);

/// Which existing files a result may replace, besides the one that the user named.
struct Ownership {
  /// The files of the old image at the target, which may be replaced.
  Paths own;
  /// The files that the job reads. They are never replaced, even if they are `own` or the target.
  Paths inputs;
};

/// The hidden folder of one output. The destructor removes it, with any files not yet committed.
class Staging {
 public:
  /// Throws if nothing can be written beside `target`, which is the file that the user named.
  explicit Staging(fs::path target, Ownership ownership = {});
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;
  ~Staging();

  /// Registers `file`, which is the target or lies beside it, and returns the temporary path to
  /// write it at. That has the same name, with the extension in lower case. Throws if an existing
  /// `file` may not be replaced. Add a data file before the header that refers to it.
  fs::path add(const fs::path& file);
  /// Adds and writes a small file, unless the one that is there has this content already.
  void add(const fs::path& file, std::string_view content);
  /// Like `add`, for a file inside a target that is a folder. The folder must be new or empty, and
  /// it appears with all its files at once.
  fs::path add_within(const fs::path& name);
  /// Throws unless the target is absent or an empty folder. Also refuses the current folder, and
  /// any place within an input folder.
  void expect_empty_folder() const;
  /// The files of the old image that no new file replaces.
  [[nodiscard]] Paths left_over() const;
  /// Moves the staged files into place. If it throws, the old files are still in their places.
  void commit();

 private:
  struct Move {
    fs::path from;
    fs::path to;
  };
  fs::path target_;
  Ownership ownership_;
  Paths unchanged_;
  fs::path folder_;
  std::vector<Move> moves_;
  Paths within_;
};

/// Writes a file atomically, refusing to replace any of `inputs`.
void write_whole_file(const fs::path& path, std::string_view content, const Paths& inputs = {});

/// Removes all staged files when the process is about to end; safe in a signal handler. It waits
/// for a commit that is under way, and no other can start after it.
void remove_staged_files();

}  // namespace texwarp::io
