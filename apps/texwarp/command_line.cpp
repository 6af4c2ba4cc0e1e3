#include "command_line.hpp"

#include <CLI/CLI.hpp>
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
    for (const std::string& value : values) {
      flag.give(value);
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

}  // namespace

void run_command_line(int argc, char** argv) {
  const auto ants_words = ants::own_words({argv, static_cast<std::size_t>(argc)});
  if (ants_words && !ants::asks_for_help(*ants_words)) {
    ants::run(*ants_words);
    return;
  }
  if (argc > 1 && std::string_view(argv[1]) == "zarr") {
    throw UsageError("zarr is a subcommand of the `texwarp` that pip installs; see docs/scale.md");
  }
  const std::vector subcommands{resample_subcommand(),  reslice_subcommand(), sample_subcommand(),
                                transform_subcommand(), ants::subcommand(),   info_subcommand(),
                                demo_subcommand()};
  CLI::App app("Resamples images and volumes, on GPU textures or on the CPU.", "texwarp");
  app.set_version_flag("--version", text("texwarp ", version()));
  app.footer(
      "`texwarp SUBCOMMAND --help` lists the flags and gives examples.\n"
      "With the Python package, `texwarp zarr` resamples Zarr stores of any size.");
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

}  // namespace texwarp::cli
