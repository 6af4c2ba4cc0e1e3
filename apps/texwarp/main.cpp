#include <cstdlib>
#include <iostream>

#include "command_line.hpp"
#include "messages.hpp"
#include "signals.hpp"

int main(int argc, char** argv) {
  namespace cli = texwarp::cli;
  cli::clean_up_on_signals();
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
  // Skip the exit handlers. They only free memory, and HDF5's prints errors after a damaged file.
  std::_Exit(status);
}
