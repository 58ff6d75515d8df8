#include <CLI/CLI.hpp>
#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <iostream>
#include <type_traits>

#include "cli/command.hpp"
#include "support/process.hpp"

namespace course::cli {
namespace {

void add_option(CLI::App& app, const Option& option) {
  std::visit(
      [&]<typename T>(T* value) {
        if constexpr (std::is_same_v<T, bool>) {
          app.add_flag(option.name, *value, option.help);
        } else {
          CLI::Option* const added = app.add_option(option.name, *value, option.help);
          added->required(option.required);
          if (option.one_value_each) added->allow_extra_args(false);
          if (option.joins_repeats) added->join(' ');
        }
      },
      option.value);
}

ExitCode dispatch(std::vector<std::string> arguments) {
  CLI::App app("Kernel to Cubin: a CUDA course that needs no GPU", "course");
  app.set_version_flag("--version", COURSE_VERSION);
  app.require_subcommand(0, 1);

  auto& commands = registered_commands();
  std::ranges::sort(commands, {}, &RegisteredCommand::name);
  for (const auto& [name, summary, command] : commands) {
    Options options;
    command->declare(options);
    CLI::App* subcommand = app.add_subcommand(name, summary);
    for (const Option& option : options.all) add_option(*subcommand, option);

    const auto dashes = std::ranges::find(arguments, "--");
    if (options.after_dashes != nullptr && dashes != arguments.end() && arguments[0] == name) {
      options.after_dashes->assign(dashes + 1, arguments.end());
      arguments.erase(dashes, arguments.end());
    }
  }

  try {
    std::ranges::reverse(arguments);  // CLI11 takes them last first.
    app.parse(arguments);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? ExitCode::pass : ExitCode::usage;
  }
  for (const auto& registered : commands) {
    if (app.got_subcommand(registered.name)) return registered.command->run();
  }
  std::cerr << app.help();
  return ExitCode::usage;
}

}  // namespace
}  // namespace course::cli

int main(int argc, char** argv) {
  using course::cli::ExitCode;
  course::support::unwind_on_interrupt();
  try {
    const ExitCode code = course::cli::dispatch({argv + 1, argv + argc});
    if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return static_cast<int>(code);
    std::cerr << "course: cannot write the output: " << std::strerror(errno) << '\n';
  } catch (const course::support::Interrupted& interrupted) {
    // Dying of the signal tells make and the shell to stop too.
    std::signal(interrupted.signal, SIG_DFL);
    std::raise(interrupted.signal);
  } catch (const std::exception& error) {
    std::cerr << "course: " << error.what() << '\n';
  }
  return static_cast<int>(ExitCode::usage);
}
