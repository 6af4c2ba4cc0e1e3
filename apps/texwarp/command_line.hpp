#pragma once

namespace texwarp::cli {

/// Parses the words and runs their subcommand, or prints the help.
void run_command_line(int argc, char** argv);

}  // namespace texwarp::cli
