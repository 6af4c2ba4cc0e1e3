#include <CLI/CLI.hpp>
#include <csignal>
#include <cstdlib>
#include <iostream>
#include <texwarp/texwarp.hpp>

#include "ants/ants.hpp"
#include "messages.hpp"
#include "subcommand.hpp"

namespace texwarp::cli {
namespace {

CLI::Option* add_flag(CLI::App& app, const Flag& flag) {
  if (flag.value.empty()) {
    return app.add_flag_callback(flag.names, [&flag] { flag.take(""); }, flag.help);
  }
  const auto take_each = [&flag](const CLI::results_t& values) {
    try {
      for (const std::string& value : values) {
        flag.take(value);
      }
    } catch (const std::exception& error) {
      throw UsageError(text(flag.names.substr(flag.names.rfind(',') + 1), ": ", error.what()));
    }
    return true;
  };
  CLI::Option* option = app.add_option(flag.names, take_each, flag.help);
  option->type_name(flag.value)->required(flag.use == Flag::Use::required);
  if (flag.use == Flag::Use::list) {
    option->required()->expected(1, CLI::detail::expected_max_vector_size)->allow_extra_args();
  }
  if (flag.use == Flag::Use::repeated || flag.use == Flag::Use::list) {
    option->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  }
  return option;
}

void add_subcommand(CLI::App& app, const Subcommand& subcommand) {
  CLI::App* parser = app.add_subcommand(subcommand.name, subcommand.summary);
  parser->footer("Examples:\n" + subcommand.examples);
  for (const FlagGroup& group : subcommand.groups) {
    for (const Flag& flag : group.flags) {
      add_flag(*parser, flag)->group(group.title);
    }
  }
}

void run(int argc, char** argv) {
  const auto ants_words = ants::own_words({argv, static_cast<std::size_t>(argc)});
  if (ants_words && !ants::asks_for_help(*ants_words)) {
    ants::run(*ants_words);
    return;
  }
  const std::vector subcommands{resample_subcommand(), reslice_subcommand(), sample_subcommand(),
                                ants::subcommand(),    info_subcommand(),    demo_subcommand()};
  CLI::App app("Resamples images and volumes, on GPU textures or on the CPU.", "texwarp");
  app.set_version_flag("--version", text("texwarp ", version()));
  app.footer("`texwarp SUBCOMMAND --help` lists the flags and gives examples.");
  app.require_subcommand(0, 1);
  for (const Subcommand& subcommand : subcommands) {
    add_subcommand(app, subcommand);
  }
  try {
    if (ants_words) {
      app.parse("ants --help");
    } else {
      app.parse(argc, argv);
    }
  } catch (const CLI::Success& help_or_version) {
    app.exit(help_or_version);
    return;
  } catch (const CLI::ParseError& error) {
    throw UsageError(text(error.what(), " (see --help)"));
  }
  for (const Subcommand& subcommand : subcommands) {
    if (app.got_subcommand(subcommand.name)) {
      subcommand.run();
      return;
    }
  }
  throw UsageError("a subcommand is needed: try `texwarp demo` or `texwarp --help`");
}

}  // namespace
}  // namespace texwarp::cli

int main(int argc, char** argv) {
  namespace cli = texwarp::cli;
  // A write past `ulimit -f` then fails like one to a full disk, and is cleaned up after.
  std::signal(SIGXFSZ, SIG_IGN);
  int status = cli::job_failed;
  try {
    cli::run(argc, argv);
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
