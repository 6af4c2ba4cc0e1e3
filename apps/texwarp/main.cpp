#include <csignal>
#include <cstdlib>
#include <iostream>

#include "command_line.hpp"
#include "messages.hpp"

int main(int argc, char** argv) {
  namespace cli = texwarp::cli;
  // A write past `ulimit -f` then fails like one to a full disk, and is cleaned up after.
  std::signal(SIGXFSZ, SIG_IGN);
  int status = cli::job_failed;
  try {
    cli::run_command_line(argc, argv);
    if (!std::cout.flush()) {
      throw std::runtime_error("cannot write to standard output");
    }
    status = 0;
  } catch (const cli::UsageError& error) {
    std::cerr << cli::error_line(error.what());
    status = cli::bad_usage;
  } catch (const std::bad_alloc&) {
    std::cerr << cli::error_line("out of memory");
  } catch (const std::exception& error) {
    std::cerr << cli::error_line(error.what());
  }
  // Exit handlers only free memory, and after a damaged file HDF5's prints complaints of its own.
  std::_Exit(status);
}
