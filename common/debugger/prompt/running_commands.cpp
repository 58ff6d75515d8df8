// The commands that let the program run, and the one that changes the focus.
#include <algorithm>

#include "debugger/error.hpp"
#include "debugger/prompt/console.hpp"
#include "support/text.hpp"

namespace course::debugger {
namespace {

void run_program(Console& console, const Arguments& arguments) {
  Target& target = console.session.target;
  if (!arguments.text.empty()) {
    if (target.is_lesson()) throw Error("A lesson's check takes no arguments.");
    try {
      const auto words = support::split_words(arguments.text);
      target.process.argv.resize(1);
      std::ranges::copy(words, std::back_inserter(target.process.argv));
    } catch (const std::runtime_error& error) {
      throw Error("{}", error.what());
    }
  }
  console.forget_focus();
  console.show(console.session.run());
}

void start_program(Console& console, const Arguments& arguments) {
  console.session.add_breakpoint({any_kernel}, "", true);
  run_program(console, arguments);
}

void kill_program(Console& console, const Arguments&) {
  if (!console.session.is_alive()) throw Error("The program is not being run.");
  console.session.kill();
  console.say("[Inferior 1 killed]");
}

void continue_program(Console& console, const Arguments& arguments) {
  Session& session = console.session;
  const int count = parse_number_or(arguments.text, 1);
  if (count > 1 && session.stop() != nullptr && session.stop()->number != 0)
    session.breakpoint(session.stop()->number).to_ignore = count - 1;
  console.show(session.move({}));
}

template <Move::Kind Kind, bool Backwards = false>
void take_steps(Console& console, const Arguments& arguments) {
  for (int left = parse_number_or(arguments.text, 1); left > 0; --left) {
    const Event event = console.session.move({Kind, Backwards});
    console.show(event);
    const auto* stop = std::get_if<Stop>(&event);
    if (stop == nullptr || stop->reason != Stop::Reason::step || interrupt_requested != 0) return;
  }
}

void advance_to(Console& console, const Arguments& arguments) {
  if (arguments.text.empty()) throw Error("Argument required (a location).");
  Where where = console.parse_where(arguments.text);
  if (where.function.empty()) where.file = console.session.sources.file_named(where.file);
  if (console.session.sources.find(where).empty())
    throw Error("No device code at {}.", arguments.text);
  console.show(console.session.move({.kind = Move::Kind::advance, .where = where}));
}

void run_until(Console& console, const Arguments& arguments) {
  if (arguments.text.empty()) return take_steps<Move::Kind::until>(console, arguments);
  advance_to(console, arguments);
}

std::string focus_part(const std::string& word, const Focus& focus) {
  const model::Dim3& at = word == "block" ? focus.block : focus.thread;
  if (word == "block" || word == "thread")
    return fmt::format("{} ({},{},{})", word, at.x, at.y, at.z);
  return fmt::format("{} {}", word,
                     word == "kernel" ? focus.kernel
                     : word == "grid" ? focus.kernel + 1
                                      : static_cast<int>(word == "warp" ? focus.warp : focus.lane));
}

/// "block (1,2) thread 3" gives each word with its numbers.
std::vector<std::pair<std::string, std::vector<std::uint32_t>>> parse_focus(
    const std::string& text) {
  std::vector<std::pair<std::string, std::vector<std::uint32_t>>> parts;
  for (const std::string& word : support::fields_of(text, " \t(),")) {
    constexpr std::string_view known[] = {"kernel", "grid", "block", "thread", "warp", "lane"};
    if (std::ranges::count(known, word) > 0) {
      parts.push_back({word, {}});
    } else if (parts.empty() || word[0] > '9' ||
               parts.back().second.size() ==
                   (parts.back().first == "block" || parts.back().first == "thread" ? 3 : 1)) {
      throw Error("Unexpected \"{}\". Write, for example: cuda block 3 thread (8,2)", word);
    } else {
      parts.back().second.push_back(parse_number(word));
    }
  }
  return parts;
}

void change_focus(Console& console, const Arguments& arguments) {
  const auto parts = parse_focus(arguments.text.empty() ? "kernel block thread" : arguments.text);
  if (console.session.stop() == nullptr) throw Error("Focus is not set on any active CUDA kernel.");
  const Focus focus = console.session.stop()->focus;
  Move move{Move::Kind::focus};
  std::vector<std::string> shown;
  for (const auto& [word, numbers] : parts) {
    if (numbers.empty()) {
      shown.push_back(focus_part(word, focus));
    } else if (word == "block" || word == "thread") {
      (word == "block" ? move.block : move.thread) = numbers;
    } else if (word == "lane" || word == "warp") {
      (word == "lane" ? move.lane : move.warp) = static_cast<int>(numbers[0]);
    } else if (fmt::format("{} {}", word, numbers[0]) != focus_part(word, focus)) {
      throw Error("Invalid coordinates requested. CUDA focus unchanged.\nOnly {} is running.",
                  focus_part(word, focus));
    }
  }
  if (shown.size() == parts.size()) return console.say(support::join(shown, ", "));
  console.show(console.session.move(move));
}

using MoveKind = Move::Kind;

constexpr ConsoleCommand for_running[] = {
    {"run", "r", "[ARGUMENT...]", "Start the program, or start it again", run_program},
    {"start", "", "", "The same, and stop in the first kernel", start_program},
    {"continue", "c cont", "[COUNT]", "Go on to the next breakpoint or finding", continue_program,
     true},
    {"next", "n", "[COUNT]", "Run one line", take_steps<MoveKind::next>, true},
    {"step", "s", "[COUNT]", "The same, but stop inside a call", take_steps<MoveKind::step>, true},
    {"finish", "fin", "", "Run until this function returns", take_steps<MoveKind::finish>, true},
    {"until", "u", "[PLACE]", "Like next, but leave a loop; or run to a place", run_until, true},
    {"advance", "", "PLACE", "Run this thread to a place", advance_to},
    {"stepi", "si", "[COUNT]", "Run one PTX instruction", take_steps<MoveKind::step_instruction>,
     true},
    {"nexti", "ni", "[COUNT]", "The same, but pass over a call",
     take_steps<MoveKind::next_instruction>, true},
    {"reverse-next", "rn", "[COUNT]", "Go back one line", take_steps<MoveKind::next, true>, true},
    {"reverse-step", "rs", "[COUNT]", "The same, and into calls", take_steps<MoveKind::step, true>,
     true},
    {"reverse-stepi", "rsi", "[COUNT]", "Go back one PTX instruction",
     take_steps<MoveKind::step_instruction, true>, true},
    {"reverse-nexti", "rni", "[COUNT]", "The same, but pass over a call",
     take_steps<MoveKind::next_instruction, true>, true},
    {"reverse-finish", "", "", "Go back to this function's call",
     take_steps<MoveKind::finish, true>, true},
    {"reverse-continue", "rc", "", "Go back to a breakpoint or watchpoint",
     take_steps<MoveKind::resume, true>, true},
    {"cuda", "", "block B thread T", "Look at another thread; also warp and lane", change_focus},
    {"kill", "k", "", "End the program", kill_program},
};

}  // namespace

std::span<const ConsoleCommand> running_commands() { return for_running; }

}  // namespace course::debugger
