/// @file
/// cuda-gdb's commands, and its way of printing.
#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "debugger/session/session.hpp"

namespace course::debugger {

class Console;

/// What follows a command's name.
struct Arguments {
  std::string text;
  std::string format;  ///< "4xw" in `x/4xw p`
};

struct ConsoleCommand {
  std::string_view name;  ///< "print", or with a second word "info locals"
  std::string_view aliases;
  std::string_view usage, help;
  void (*run)(Console&, const Arguments&);
  bool repeats = false;  ///< An empty line runs it again.
};

std::span<const ConsoleCommand> breakpoint_commands();
std::span<const ConsoleCommand> running_commands();
std::span<const ConsoleCommand> data_commands();
std::span<const ConsoleCommand> stack_commands();

class Console {
 public:
  Console(Session& debugged, std::function<void(std::string_view)> write)
      : session(debugged), write_(std::move(write)) {}

  /// Runs one line. If that fails, it prints why and gives false.
  bool execute(std::string_view line);
  static bool names_command(std::string_view line);
  /// The words that could take the place of the last one.
  [[nodiscard]] std::vector<std::string> completions(std::string_view line) const;

  // The rest is for the commands.

  /// Adds a line break.
  void say(std::string_view text) const;
  void write(std::string_view text) const { write_(text); }
  void show(const Event& event);
  /// The next stop then says where the focus is.
  void forget_focus() { focus_.reset(); }
  void show_source_line(const model::Location& location);
  void show_display(int number);
  /// Reads "kernel", "12", "+2" or "file.cu:12".
  Where parse_where(std::string_view text);

  Session& session;
  bool wants_to_quit = false;
  model::Location current;  ///< The line that was shown last as a frame's
  model::Location listed_up_to;
  int listed_from = 0;
  std::map<int, Arguments> displays;
  int last_display = 0;

 private:
  void show_stop(const Stop& stop);

  std::function<void(std::string_view)> write_;
  std::string to_repeat_;
  std::optional<Focus> focus_;
};

/// "square (value=2.5) at tour.cu:39"
std::string frame_text(const Frame& frame);

/// These throw Error for anything but whole numbers from 0 up.
int parse_number(std::string_view text);
int parse_number_or(std::string_view text, int otherwise);
/// The letter in `print/x`, or 0.
char parse_format(const std::string& format);

}  // namespace course::debugger
