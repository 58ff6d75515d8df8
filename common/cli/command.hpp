/// @file
/// How a file adds a command to `course`. Only main.cpp includes CLI11, which is slow to compile.
///
///     class Inspect : public Command {
///       void declare(Options& options) override {
///         options.add("binary", path_, "The file to read").required = true;
///         options.add("--json", json_, "Print JSON");
///       }
///       ExitCode run() override;
///     };
///     const Registration<Inspect> inspect_command("inspect", "Show what a binary embeds");
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "model/exit_code.hpp"

namespace course::cli {

/// A command that throws a std::exception ends with its message and ExitCode::usage.
using model::ExitCode;

struct Option {
  std::string name;  ///< "--json", "-j,--jobs", or without a dash for a positional argument
  std::variant<bool*, int*, std::uint64_t*, double*, std::string*, std::vector<std::string>*> value;
  std::string help;
  bool required = false;
  bool one_value_each = false;  ///< A list that repeats the option, and leaves later words alone
  bool joins_repeats = false;   ///< A string to which each repeat of the option adds more words
};

struct Options {
  /// A bool makes a flag. The value that a variable has now is the default.
  template <typename T>
  Option& add(std::string name, T& value, std::string help) {
    return all.emplace_back(Option{std::move(name), &value, std::move(help)});
  }

  std::vector<Option> all;
  /// If set, receives every argument after `--`.
  std::vector<std::string>* after_dashes = nullptr;
};

class Command {
 public:
  virtual ~Command() = default;
  virtual void declare(Options& /*options*/) {}
  virtual ExitCode run() = 0;
};

struct RegisteredCommand {
  std::string name;
  std::string summary;
  std::unique_ptr<Command> command;
};

inline std::vector<RegisteredCommand>& registered_commands() {
  static std::vector<RegisteredCommand> commands;
  return commands;
}

template <typename T>
struct Registration {
  Registration(const char* name, const char* summary) noexcept {
    registered_commands().push_back({name, summary, std::make_unique<T>()});
  }
};

}  // namespace course::cli
