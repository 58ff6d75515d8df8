// The commands that show values.
#include <algorithm>

#include "debugger/error.hpp"
#include "debugger/prompt/console.hpp"
#include "support/text.hpp"

namespace course::debugger {
namespace {

using QueryKind = Query::Kind;

const std::string& required_expression(const Arguments& arguments) {
  if (arguments.text.empty()) throw Error("Argument required (expression to compute).");
  return arguments.text;
}

void print_value(Console& console, const Arguments& arguments) {
  const std::string text = console.session.print(arguments.text.empty() ? "$" : arguments.text,
                                                 parse_format(arguments.format));
  console.say(fmt::format("${} = {}", console.session.values_printed, text));
}

template <QueryKind Kind>
void ask_about(Console& console, const Arguments& arguments) {
  const bool is_type = Kind == QueryKind::whatis || Kind == QueryKind::ptype;
  const Query query{Kind, required_expression(arguments), parse_format(arguments.format)};
  console.say((is_type ? "type = " : "") + console.session.ask(query).text);
}

template <QueryKind Kind>
void show_table(Console& console, const Arguments& arguments) {
  if (Kind >= QueryKind::kernels && console.session.stop() == nullptr)
    return console.say(Kind == QueryKind::kernels  ? "No CUDA kernels."
                       : Kind == QueryKind::blocks ? "No CUDA blocks."
                                                   : "No CUDA threads.");
  console.say(console.session.ask({Kind, arguments.text}).text);
}

template <QueryKind Kind>
void list_variables(Console& console, const Arguments&) {
  const Answer answer = console.session.ask({Kind});
  if (answer.values.empty())
    console.say(Kind == QueryKind::locals ? "No locals." : "No arguments.");
  for (const NamedValue& each : answer.values) console.say(each.name + " = " + each.value);
}

void examine_memory(Console& console, const Arguments& arguments) {
  const std::size_t digits =
      std::min(arguments.format.find_first_not_of("0123456789"), arguments.format.size());
  Query query{QueryKind::examine, required_expression(arguments), 'x',
              parse_number_or(std::string_view(arguments.format).substr(0, digits), 1)};
  for (const char letter : arguments.format.substr(digits)) {
    const std::size_t size = std::string_view("bhwg").find(letter);
    if (size != std::string_view::npos)
      query.unit = 1 << size;
    else
      query.format = parse_format({letter});
  }
  if (query.unit == 0) query.unit = query.format == 'c' ? 1 : query.format == 'a' ? 8 : 4;
  console.say(console.session.ask(query).text);
}

void add_display(Console& console, const Arguments& arguments) {
  if (arguments.text.empty()) {
    for (const auto& [number, display] : console.displays) console.show_display(number);
    return;
  }
  console.session.ask({QueryKind::evaluate, arguments.text, parse_format(arguments.format)});
  console.displays[++console.last_display] = arguments;
  console.show_display(console.last_display);
}

void remove_displays(Console& console, const Arguments& arguments) {
  if (arguments.text.empty()) console.displays.clear();
  for (const std::string& word : support::fields_of(arguments.text)) {
    if (console.displays.erase(parse_number(word)) == 0) throw Error("No display number {}.", word);
  }
}

constexpr ConsoleCommand for_data[] = {
    {"print", "p inspect", "[/x] EXPRESSION", "Show a value. *in@8 is 8 elements", print_value},
    {"lanes", "", "[/x] EXPRESSION", "Show it for all lanes of the warp",
     ask_about<QueryKind::lanes>},
    {"who", "", "EXPRESSION", "Say which thread and line wrote it last", ask_about<QueryKind::who>},
    {"display", "disp", "[/x] EXPRESSION", "Show a value at every stop", add_display},
    {"undisplay", "", "[NUMBER...]", "Stop showing it", remove_displays},
    {"x", "", "[/4fw] ADDRESS", "Show memory: a count, a format and a size", examine_memory},
    {"whatis", "", "EXPRESSION", "Show its type", ask_about<QueryKind::whatis>},
    {"ptype", "", "EXPRESSION", "The same, with the members", ask_about<QueryKind::ptype>},
    {"info locals", "", "", "Show the function's variables", list_variables<QueryKind::locals>},
    {"info args", "", "", "Show its arguments", list_variables<QueryKind::arguments>},
    {"info registers", "", "[NAME...]", "Show its PTX registers", show_table<QueryKind::registers>},
    {"disassemble", "disas", "", "Show its PTX", show_table<QueryKind::disassemble>},
    {"info cuda kernels", "", "", "Show the launch", show_table<QueryKind::kernels>},
    {"info cuda blocks", "", "", "Show the blocks that are under way",
     show_table<QueryKind::blocks>},
    {"info cuda threads", "", "", "Show where their threads are", show_table<QueryKind::threads>},
};

}  // namespace

std::span<const ConsoleCommand> data_commands() { return for_data; }

}  // namespace course::debugger
