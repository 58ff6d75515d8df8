// Finds the command that a line names, and runs it.
#include "debugger/prompt/console.hpp"

#include <algorithm>
#include <charconv>

#include "debugger/error.hpp"
#include "support/scan.hpp"
#include "support/text.hpp"

namespace course::debugger {
namespace {

using Commands = std::vector<const ConsoleCommand*>;

void give_help(Console& console, const Arguments& arguments);

void quit(Console& console, const Arguments&) { console.wants_to_quit = true; }

void echo(Console& console, const Arguments& arguments) {
  console.write(support::replace_all(arguments.text, "\\n", "\n"));
}

void change_setting(Console& console, const Arguments& arguments) {
  const std::string setting = support::single_spaced(arguments.text);
  if (setting.starts_with("breakpoint pending ")) {
    console.session.allows_pending = setting.ends_with(" on");
    return;
  }
  // Scripts for gdb often turn off what is never on here.
  for (const char* harmless : {"pagination off", "confirm off", "width 0", "height 0"}) {
    if (setting == harmless) return;
  }
  throw Error(
      "The only setting is `set breakpoint pending on`. The debugger cannot change a "
      "value, since runs must repeat.");
}

constexpr ConsoleCommand other_commands[] = {
    {"set", "", "breakpoint pending on", "Allow breakpoints in code that is loaded later",
     change_setting},
    {"echo", "", "TEXT\\n", "Print text", echo},
    {"help", "h", "[COMMAND]", "List the commands", give_help},
    {"quit", "q exit", "", "Leave. So does Ctrl-D", quit},
};

Commands all_commands() {
  Commands all;
  for (const auto group : {breakpoint_commands(), running_commands(), data_commands(),
                           stack_commands(), std::span<const ConsoleCommand>(other_commands)}) {
    for (const ConsoleCommand& command : group) all.push_back(&command);
  }
  return all;
}

std::string word_of(const ConsoleCommand& command, std::size_t index) {
  const auto words = support::fields_of(command.name);
  return index < words.size() ? words[index] : "";
}

/// The different words at this place in the commands' names that begin with `start`.
std::vector<std::string> words_starting(const Commands& commands, std::size_t index,
                                        std::string_view start) {
  std::vector<std::string> words;
  for (const ConsoleCommand* command : commands) {
    const std::string word = word_of(*command, index);
    if (!word.empty() && word.starts_with(start) && std::ranges::count(words, word) == 0)
      words.push_back(word);
  }
  return words;
}

std::string_view take_command_word(std::string_view& line) {
  const std::string_view word =
      line.substr(0, line.find_first_not_of("abcdefghijklmnopqrstuvwxyz-"));
  line = support::trim_view(line.substr(word.size()));
  return word;
}

/// Keeps the commands that have this word, or an abbreviation of it, at this place in their name.
void narrow(Commands& commands, std::size_t index, std::string_view typed) {
  std::string word(typed);
  if (index == 0 && word == "i") word = "info";
  for (const ConsoleCommand* command : commands) {
    if (index == 0 && std::ranges::count(support::fields_of(command->aliases), word) > 0) {
      commands = {command};
      return;
    }
  }
  const auto words = words_starting(commands, index, word);
  if (std::ranges::count(words, word) == 0) {
    if (index > 0 && (words.empty() || word.empty())) {
      throw Error("After \"{}\" comes one of: {}.", word_of(*commands[0], index - 1),
                  support::join(words_starting(commands, index, ""), ", "));
    }
    if (words.empty()) throw Error("Undefined command: \"{}\".  Try \"help\".", word);
    if (words.size() > 1)
      throw Error("Ambiguous command \"{}\": {}.", word, support::join(words, ", "));
    word = words[0];
  }
  std::erase_if(commands, [&](const auto* command) { return word_of(*command, index) != word; });
}

/// Leaves the arguments in `line`.
const ConsoleCommand& take_command(std::string_view& line) {
  if (line[0] < 'a' || line[0] > 'z')
    throw Error("Undefined command: \"{}\".  Try \"help\".", support::first_word(line));
  Commands commands = all_commands();
  for (std::size_t index = 0; !word_of(*commands[0], index).empty(); ++index)
    narrow(commands, index, take_command_word(line));
  return *commands[0];
}

void give_help(Console& console, const Arguments& arguments) {
  Commands commands = all_commands();
  std::string_view topic = arguments.text;
  if (!topic.empty()) narrow(commands, 0, take_command_word(topic));
  for (const ConsoleCommand* command : commands) {
    console.say(fmt::format(
        "{:<34} {}{}", fmt::format("{} {}", command->name, command->usage), command->help,
        command->aliases.empty() ? ""
                                 : fmt::format(" ({})", support::first_word(command->aliases))));
  }
}

}  // namespace

bool Console::execute(std::string_view line) {
  const std::string again = to_repeat_;
  line = support::trim_view(line);
  if (line.empty()) line = again;
  if (line.empty() || line.starts_with('#')) return true;
  try {
    const std::string whole(line);
    to_repeat_.clear();
    const ConsoleCommand& command = take_command(line);
    if (command.repeats) to_repeat_ = command.name == "list" && line != "-" ? "list" : whole;
    Arguments arguments;
    if (line.starts_with('/') && command.usage.starts_with("[/")) {
      arguments.format = support::before_any(line.substr(1), " \t");
      line.remove_prefix(1 + arguments.format.size());
    }
    arguments.text = support::trim_view(line);
    command.run(*this, arguments);
    return true;
  } catch (const Error& error) {
    say(error.what());
    return false;
  }
}

bool Console::names_command(std::string_view line) {
  line = support::trim_view(line);
  try {
    if (!line.empty()) take_command(line);
    return true;
  } catch (const Error&) {
    return false;
  }
}

std::vector<std::string> Console::completions(std::string_view line) const {
  const std::size_t start = line.find_last_of(" \t()[]*&+,=<>!@") + 1;
  std::string_view before = support::trim_view(line.substr(0, start));
  Commands commands = all_commands();
  std::size_t index = 0;
  try {
    for (; !before.empty() && !word_of(*commands[0], index).empty(); ++index)
      narrow(commands, index, take_command_word(before));
  } catch (const Error&) {
    return {};
  }
  if (!word_of(*commands[0], index).empty())
    return words_starting(commands, index, line.substr(start));
  std::vector<std::string> names = session.sources.names();
  names.insert(names.end(), {"threadIdx", "blockIdx", "blockDim", "gridDim"});
  if (commands[0]->name == "cuda") names = {"block", "kernel", "lane", "thread"};
  std::erase_if(names,
                [&](const std::string& name) { return !name.starts_with(line.substr(start)); });
  return names;
}

void Console::say(std::string_view text) const { write_(std::string(text) + "\n"); }

Where Console::parse_where(std::string_view text) {
  if (current.line == 0) current = session.sources.first_kernel();
  if (text.empty() && session.stop() == nullptr) throw Error("Name a kernel or a line.");
  if (text.empty()) return {"", current.file, current.line};
  if (text[0] == '+' || text[0] == '-') {
    const int offset = parse_number(text.substr(1));
    return {"", current.file, std::max(1, current.line + (text[0] == '+' ? offset : -offset))};
  }
  const auto is_number = [](std::string_view part) {
    return !part.empty() && part.find_first_not_of("0123456789") == part.npos;
  };
  if (is_number(text)) return {"", current.file, parse_number(text)};
  const std::size_t colon = text.rfind(':');
  if (colon == text.npos || colon == 0 || text[colon - 1] == ':') return {std::string(text)};
  if (!is_number(text.substr(colon + 1))) return {std::string(text.substr(colon + 1))};
  return {"", std::string(text.substr(0, colon)), parse_number(text.substr(colon + 1))};
}

int parse_number(std::string_view text) {
  constexpr int largest = 1 << 30;
  int number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || end != text.data() + text.size() || number < 0 || number > largest)
    throw Error("Invalid number \"{}\".", text);
  return number;
}

int parse_number_or(std::string_view text, int otherwise) {
  return text.empty() ? otherwise : parse_number(text);
}

char parse_format(const std::string& format) {
  if (format.size() > 1 || format.find_first_not_of("xduotzcfas") != format.npos)
    throw Error("Undefined output format \"{}\".", format);
  return format.empty() ? '\0' : format[0];
}

}  // namespace course::debugger
