// The commands that set, change and list breakpoints and watchpoints.
#include <algorithm>

#include "debugger/error.hpp"
#include "debugger/prompt/console.hpp"
#include "support/scan.hpp"
#include "support/text.hpp"

namespace course::debugger {
namespace {

/// Splits "place if condition".
std::pair<std::string, std::string> split_condition(const std::string& text) {
  const std::string padded = " " + text + " ";
  const std::size_t at = std::min(padded.find(" if "), padded.find(" if("));
  if (at == padded.npos) return {text, ""};
  std::string condition = support::trim(padded.substr(at + 3));
  if (condition.empty()) throw Error("Argument required (boolean expression).");
  return {support::trim(padded.substr(0, at)), condition};
}

std::string written_as(const Where& where) {
  return where.function.empty() ? fmt::format("{}:{}", where.file, where.line) : where.function;
}

template <bool IsTemporary>
void set_breakpoint(Console& console, const Arguments& arguments) {
  const auto [place, condition] = split_condition(arguments.text);
  const Breakpoint& added =
      console.session.add_breakpoint(console.parse_where(place), condition, IsTemporary);
  const std::string title =
      fmt::format("{} {}", IsTemporary ? "Temporary breakpoint" : "Breakpoint", added.number);
  if (added.spots.empty())
    return console.say(fmt::format("{} ({}) pending.", title, written_as(added.where)));
  console.say(fmt::format(
      "{}: file {}, line {}.{}", title, file_name(*added.spots[0]->file), added.spots[0]->line,
      added.spots.size() > 1 ? fmt::format(" ({} locations)", added.spots.size()) : ""));
}

template <Breakpoint::Kind Kind>
void set_watchpoint(Console& console, const Arguments& arguments) {
  auto [expression, condition] = split_condition(arguments.text);
  // A watchpoint on memory always stays with its address, as with gdb's -location.
  if (expression.starts_with("-l ") || expression.starts_with("-location "))
    expression = support::trim(support::after(expression, " "));
  if (expression.empty()) throw Error("Argument required (expression to compute).");
  Session& session = console.session;
  if (!condition.empty()) parse_expression(condition, Context(session.sources.modules()));
  const int number = session.add_watchpoint(expression, Kind).number;
  session.set_condition(session.breakpoint(number), condition);
  console.say(fmt::format("Watchpoint {}: {}", number, expression));
}

/// Those that "1 3-5" names, or all of them.
std::vector<int> chosen_numbers(Session& session, const std::string& text) {
  std::vector<int> numbers;
  if (text.empty() || text == "breakpoints") {
    for (const auto& [number, breakpoint] : session.breakpoints) numbers.push_back(number);
    return numbers;
  }
  for (const std::string& word : support::fields_of(text)) {
    const int first = parse_number(support::before_any(word, "-"));
    const int last = parse_number_or(support::after(word, "-"), first);
    for (int number = first; number <= last; ++number)
      numbers.push_back(session.breakpoint(number).number);
  }
  return numbers;
}

void delete_breakpoints(Console& console, const Arguments& arguments) {
  for (const int number : chosen_numbers(console.session, arguments.text))
    console.session.breakpoints.erase(number);
  console.session.send_traps();
}

void clear_breakpoints(Console& console, const Arguments& arguments) {
  Session& session = console.session;
  const auto spots = session.sources.find(console.parse_where(arguments.text));
  const auto erased = std::erase_if(session.breakpoints, [&](const auto& entry) {
    return std::ranges::find_first_of(entry.second.spots, spots) != entry.second.spots.end();
  });
  if (erased == 0)
    throw Error("No breakpoint at {}.", arguments.text.empty() ? "this line" : arguments.text);
  session.send_traps();
}

template <bool IsEnabled>
void switch_breakpoints(Console& console, const Arguments& arguments) {
  for (const int number : chosen_numbers(console.session, arguments.text))
    console.session.breakpoint(number).is_enabled = IsEnabled;
  console.session.send_traps();
}

/// Splits "2 rest".
std::pair<Breakpoint&, std::string> numbered_breakpoint(Session& session, const std::string& text) {
  if (text.empty()) throw Error("Argument required (breakpoint number).");
  const std::string_view number = support::first_word(text);
  return {session.breakpoint(parse_number(number)), support::trim(text.substr(number.size()))};
}

void change_condition(Console& console, const Arguments& arguments) {
  const auto [breakpoint, condition] = numbered_breakpoint(console.session, arguments.text);
  console.session.set_condition(breakpoint, condition);
  console.session.send_traps();
  if (condition.empty())
    console.say(fmt::format("Breakpoint {} now unconditional.", breakpoint.number));
}

void ignore_hits(Console& console, const Arguments& arguments) {
  const auto [breakpoint, count] = numbered_breakpoint(console.session, arguments.text);
  breakpoint.to_ignore = parse_number(count);
  console.say(fmt::format("Will ignore next {} of breakpoint {}.",
                          support::counted(breakpoint.to_ignore, "crossing"), breakpoint.number));
}

std::string what_it_is_on(const Breakpoint& breakpoint) {
  if (breakpoint.kind != Breakpoint::Kind::code) return breakpoint.watched;
  if (breakpoint.spots.empty()) return "<PENDING> " + written_as(breakpoint.where);
  const Spot& spot = *breakpoint.spots[0];
  return fmt::format(
      "in {} at {}",
      qualified_name(spot.scope != nullptr ? spot.scope->function().symbol : spot.function->name),
      to_string(spot.location()));
}

void list_breakpoints(Console& console, const Arguments&) {
  if (console.session.breakpoints.empty()) return console.say("No breakpoints or watchpoints.");
  constexpr const char* types[] = {"breakpoint", "watchpoint", "read watchpoint", "acc watchpoint"};
  console.say("Num     Type            Disp Enb What");
  for (const auto& [number, each] : console.session.breakpoints) {
    console.say(fmt::format("{:<7} {:<15} {:<4} {:<3} {}", number,
                            types[static_cast<int>(each.kind)], each.is_temporary ? "del" : "keep",
                            each.is_enabled ? "y" : "n", what_it_is_on(each)));
    if (!each.condition.empty()) console.say("\tstop only if " + each.condition);
    if (each.hits > 0)
      console.say("\tbreakpoint already hit " + support::counted(each.hits, "time"));
    if (each.to_ignore > 0) console.say("\tignore next " + support::counted(each.to_ignore, "hit"));
  }
}

constexpr ConsoleCommand for_breakpoints[] = {
    {"break", "b br", "PLACE [if CONDITION]", "Stop at a kernel, a function or FILE:LINE",
     set_breakpoint<false>},
    {"tbreak", "", "PLACE [if CONDITION]", "The same, but only once", set_breakpoint<true>},
    {"watch", "wa", "EXPRESSION [if CONDITION]", "Stop when its value changes",
     set_watchpoint<Breakpoint::Kind::write>},
    {"rwatch", "", "EXPRESSION", "Stop when a thread reads it",
     set_watchpoint<Breakpoint::Kind::read>},
    {"awatch", "", "EXPRESSION", "Stop when a thread reads or writes it",
     set_watchpoint<Breakpoint::Kind::access>},
    {"delete", "d", "[NUMBER...]", "Delete these breakpoints, or all", delete_breakpoints},
    {"clear", "", "[PLACE]", "Delete the breakpoints there", clear_breakpoints},
    {"disable", "dis disa", "[NUMBER...]", "Turn breakpoints off", switch_breakpoints<false>},
    {"enable", "en", "[NUMBER...]", "Turn them on again", switch_breakpoints<true>},
    {"condition", "", "NUMBER [CONDITION]", "Change or remove a condition", change_condition},
    {"ignore", "", "NUMBER COUNT", "Pass a breakpoint that many times", ignore_hits},
    {"info breakpoints", "", "", "List the breakpoints and watchpoints", list_breakpoints},
    {"info watchpoints", "", "", "The same", list_breakpoints},
};

}  // namespace

std::span<const ConsoleCommand> breakpoint_commands() { return for_breakpoints; }

}  // namespace course::debugger
