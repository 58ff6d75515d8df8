// Prints why the program has stopped, and where.
#include <cstring>

#include "debugger/error.hpp"
#include "debugger/prompt/console.hpp"
#include "support/text.hpp"

namespace course::debugger {
namespace {

std::string focus_text(const Focus& focus) {
  return fmt::format(
      "[Switching focus to CUDA kernel {}, grid {}, block ({},{},{}), thread ({},{},{}), warp {}, "
      "lane {}]",
      focus.kernel, focus.kernel + 1, focus.block.x, focus.block.y, focus.block.z, focus.thread.x,
      focus.thread.y, focus.thread.z, focus.warp, focus.lane);
}

std::string exit_text(const support::Outcome& outcome, const Target& target) {
  if (outcome.ending == support::Ending::signalled) {
    return fmt::format("\nProgram terminated with signal SIG{}, {}.\nThe program no longer exists.",
                       sigabbrev_np(outcome.code), strsignal(outcome.code));
  }
  if (target.is_lesson() && outcome.ok()) return "[The check has ended.]";
  return outcome.ok() ? "[Inferior 1 exited normally]"
                      : fmt::format("[Inferior 1 exited with code {:02}]", outcome.code);
}

}  // namespace

std::string frame_text(const Frame& frame) {
  return fmt::format("{}{} ({}){}", frame.function, frame.shape, frame.arguments,
                     frame.location.line != 0 ? " at " + to_string(frame.location) : "");
}

void Console::show(const Event& event) {
  if (const auto* stop = std::get_if<Stop>(&event)) return show_stop(*stop);
  if (const auto* exit = std::get_if<Exit>(&event)) {
    say(exit_text(exit->outcome, session.target));
  } else {
    say("\nProgram received signal SIGINT, Interrupt.\n"
        "No kernel is running, and the debugger does not show the host's code.");
  }
}

void Console::show_stop(const Stop& stop) {
  using enum Stop::Reason;
  const bool has_switched = std::exchange(focus_, stop.focus) != stop.focus;
  const Breakpoint& hit = session.last_hit;
  if (stop.reason == interrupt) say("\nProgram received signal SIGINT, Interrupt.");
  if (stop.reason == watchpoint)
    say(fmt::format("\nWatchpoint {}: {}\n", stop.number, hit.watched));
  if (stop.reason == finding)
    write("\n" + support::wrap(stop.message) + "\n");
  else if (!stop.message.empty())
    say(stop.message);
  if (stop.reason == refusal && !has_switched) return;

  if (has_switched || stop.reason == focus) say(focus_text(stop.focus));
  if (stop.reason == breakpoint) {
    say(fmt::format("\nCUDA thread hit {} {}, {}",
                    hit.is_temporary ? "Temporary breakpoint" : "Breakpoint", stop.number,
                    frame_text(stop.frame)));
  } else if (stop.in_new_frame || (stop.reason != step && stop.reason != focus)) {
    say(frame_text(stop.frame));
  }
  const bool stays_on_line = current == stop.frame.location && !stop.in_new_frame;
  if (stop.instruction.empty() || !stays_on_line) show_source_line(stop.frame.location);
  if (!stop.instruction.empty()) say(stop.instruction);
  if (!stop.returned.empty())
    say(fmt::format("Value returned is ${} = {}", session.values_printed, stop.returned));
  for (const auto& [number, arguments] : displays) show_display(number);
}

void Console::show_source_line(const model::Location& location) {
  if (location.line == 0) return;
  current = location;
  listed_up_to = {};
  const auto& lines = session.sources.lines_of(location.file);
  say(fmt::format(
      "{}\t{}", location.line,
      location.line <= std::ssize(lines) ? lines[location.line - 1] : "in " + location.file));
}

void Console::show_display(int number) {
  const Arguments& display = displays.at(number);
  try {
    const Answer answer =
        session.ask({Query::Kind::evaluate, display.text, parse_format(display.format)});
    say(fmt::format("{}: {}{} = {}", number,
                    display.format.empty() ? "" : "/" + display.format + " ", display.text,
                    answer.text));
  } catch (const Error&) {
    return;  // As in gdb, it is shown only where it is in scope.
  }
}

}  // namespace course::debugger
