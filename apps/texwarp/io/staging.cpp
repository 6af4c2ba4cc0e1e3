#include "io/staging.hpp"

#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstdlib>

#include "messages.hpp"
#include "words.hpp"

namespace texwarp::cli {
namespace {

namespace fs = std::filesystem;

// Files and folders for the signal handler to remove.
std::array<std::atomic<const char*>, 16> leftovers;

void replace_leftover(const char* old_path, const char* new_path) {
  for (auto& slot : leftovers) {
    const char* expected = old_path;
    if (slot.compare_exchange_strong(expected, new_path)) {
      return;
    }
  }
}

void remove_leftovers_and_end(int signal) {
  remove_staged_files();
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void watch_signals() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) {
    // One that is ignored, as under nohup, stays so.
    if (std::signal(signal, remove_leftovers_and_end) == SIG_IGN) {
      std::signal(signal, SIG_IGN);
    }
  }
}

}  // namespace

void remove_staged_files() {
  for (const auto remove : {unlink, rmdir}) {
    for (const auto& slot : leftovers) {
      if (const char* path = slot.load()) {
        remove(path);
      }
    }
  }
}

Staging::Staging(const fs::path& target) {
  std::string pattern = (target.parent_path() / ".texwarp-XXXXXX").string();
  watch_signals();
  if (mkdtemp(pattern.data()) == nullptr) {
    throw FileError(target, "cannot write in its folder: ", system_cause());
  }
  folder_ = pattern;
  replace_leftover(nullptr, folder_.c_str());
}

Staging::~Staging() {
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
  for (const Move& move : moves_) {
    replace_leftover(move.staged.c_str(), nullptr);
  }
  replace_leftover(folder_.c_str(), nullptr);
}

fs::path Staging::add(const fs::path& target) {
  std::error_code absent;
  if (fs::exists(target, absent) && !fs::is_regular_file(target, absent)) {
    throw FileError(target, "cannot write: it exists and is not a file");
  }
  fs::path staged = folder_ / target.filename();
  staged.replace_extension(lower_case(target.extension().string()));
  moves_.push_back({staged, target});
  replace_leftover(nullptr, moves_.back().staged.c_str());
  return staged;
}

void Staging::commit() {
  for (const Move& move : moves_) {
    std::error_code error;
    // A file that was private stays private.
    if (const fs::file_status old = fs::status(move.target, error); !error) {
      fs::permissions(move.staged, old.permissions(), error);
    }
    fs::rename(move.staged, move.target, error);
    if (error) {
      throw FileError(move.target, "cannot write: ", error.message());
    }
  }
}

}  // namespace texwarp::cli
