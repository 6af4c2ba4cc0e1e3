#include "signals.hpp"

#include <unistd.h>

#include <array>
#include <csignal>

#include "io/files/staging.hpp"

namespace texwarp::cli {
namespace {

// The signals by which a terminal, a pipeline or a batch system ends a job.
constexpr std::array ending_signals{SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM, SIGXCPU};

sigset_t set_of_ending_signals() {
  sigset_t set{};
  sigemptyset(&set);
  for (const int signal : ending_signals) {
    sigaddset(&set, signal);
  }
  return set;
}

void remove_leftovers_and_end(int signal) {
  io::remove_staged_files();
  sigset_t own{};
  sigemptyset(&own);
  sigaddset(&own, signal);
  std::signal(signal, SIG_DFL);
  pthread_sigmask(SIG_UNBLOCK, &own, nullptr);
  std::raise(signal);
  // Reached only as a container's first process (PID 1), which the default action does not kill.
  _exit(128 + signal);
}

}  // namespace

void clean_up_on_signals() {
  // With SIGXFSZ ignored, a write past `ulimit -f` fails as on a full disk, and the usual clean-up
  // runs.
  std::signal(SIGXFSZ, SIG_IGN);
  for (const int signal : ending_signals) {
    struct sigaction action{};
    sigaction(signal, nullptr, &action);
    // A signal that is already ignored, as under nohup, stays ignored.
    if (action.sa_handler == SIG_DFL) {
      action.sa_handler = remove_leftovers_and_end;
      action.sa_mask = set_of_ending_signals();
      sigaction(signal, &action, nullptr);
    }
  }
}

}  // namespace texwarp::cli
