// The commands that show calls and source.
#include <algorithm>

#include "debugger/error.hpp"
#include "debugger/prompt/console.hpp"
#include "support/scan.hpp"
#include "support/text.hpp"

namespace course::debugger {
namespace {

constexpr int lines_in_listing = 10;

std::vector<Frame> frames_of(Console& console) {
  return console.session.ask({Query::Kind::frames}).frames;
}

void show_backtrace(Console& console, const Arguments& arguments) {
  const std::vector<Frame> frames = frames_of(console);
  const bool is_full = arguments.text == "full";
  const int count =
      std::min<int>(parse_number_or(is_full ? "" : arguments.text, INT32_MAX), frames.size());
  for (int level = 0; level < count; ++level) {
    console.say(fmt::format("#{:<2} {}", level, frame_text(frames[level])));
    if (!is_full) continue;
    for (const NamedValue& local : console.session.ask({Query::Kind::locals}, level).values)
      console.say(fmt::format("        {} = {}", local.name, local.value));
  }
  if (count < std::ssize(frames)) console.say("(More stack frames follow...)");
}

void select_level(Console& console, const std::vector<Frame>& frames, int level) {
  if (level >= std::ssize(frames)) throw Error("No frame at level {}.", level);
  console.session.frame = level;
  console.say(fmt::format("#{:<2} {}", level, frame_text(frames[level])));
  console.show_source_line(frames[level].location);
}

void select_frame(Console& console, const Arguments& arguments) {
  select_level(console, frames_of(console), parse_number_or(arguments.text, console.session.frame));
}

template <int Direction>
void shift_frame(Console& console, const Arguments& arguments) {
  const std::vector<Frame> frames = frames_of(console);
  const int level = std::clamp<int>(
      console.session.frame + Direction * parse_number_or(arguments.text, 1), 0, frames.size() - 1);
  if (level == console.session.frame) {
    throw Error("{}", Direction > 0 ? "Initial frame selected; you can't go up."
                                    : "Bottom (innermost) frame selected; you can't go down.");
  }
  select_level(console, frames, level);
}

model::Location listed_place(Console& console, std::string_view text) {
  const Where where = console.parse_where(support::trim_view(text));
  if (where.function.empty()) return {console.session.sources.file_named(where.file), where.line};
  const auto spots = console.session.sources.find(where);
  if (spots.empty()) throw Error("Function \"{}\" not defined in device code.", where.function);
  return spots[0]->scope != nullptr ? spots[0]->scope->function().declared_at
                                    : spots[0]->location();
}

void list_source(Console& console, const Arguments& arguments) {
  const std::string& text = arguments.text;
  if (console.current.line == 0) console.current = console.session.sources.first_kernel();
  const bool goes_on = console.listed_up_to.line != 0;
  model::Location first = text.empty() || text == "-"
                              ? console.current
                              : listed_place(console, support::before_any(text, ","));
  if (first.line == 0) throw Error("The program has no device code with source lines.");
  int last = 0;
  if (support::contains(text, ",")) {
    last = parse_number_or(support::trim_view(support::after(text, ",")), 0);
  } else if (text == "-" && goes_on) {
    if (console.listed_from == 1) throw Error("Already at the start of {}.", file_name(first.file));
    first = {console.listed_up_to.file, std::max(1, console.listed_from - lines_in_listing)};
    last = console.listed_from - 1;
  } else if (text.empty() && goes_on) {
    first = {console.listed_up_to.file, console.listed_up_to.line + 1};
  } else {
    first.line = std::max(1, first.line - lines_in_listing / 2);
  }
  const auto& lines = console.session.sources.lines_of(first.file);
  if (first.line > std::ssize(lines)) {
    throw Error("Line number {} out of range; \"{}\" has {}.", first.line, file_name(first.file),
                support::counted(lines.size(), "line"));
  }
  last = std::min<int>(last != 0 ? last : first.line + lines_in_listing - 1, lines.size());
  for (int line = first.line; line <= last; ++line)
    console.say(fmt::format("{}\t{}", line, lines[line - 1]));
  console.listed_from = first.line;
  console.listed_up_to = {first.file, last};
}

constexpr ConsoleCommand for_stack[] = {
    {"backtrace", "bt where", "[full]", "Show the calls in progress", show_backtrace},
    {"frame", "f", "[LEVEL]", "Look at one of them", select_frame},
    {"up", "", "[COUNT]", "Look at the caller", shift_frame<1>, true},
    {"down", "", "[COUNT]", "Look at the function that it called", shift_frame<-1>, true},
    {"list", "l", "[PLACE[,LINE]]", "Show source", list_source, true},
};

}  // namespace

std::span<const ConsoleCommand> stack_commands() { return for_stack; }

}  // namespace course::debugger
