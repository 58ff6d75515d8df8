#include "debugger/prompt/prompt.hpp"

#include <editline/readline.h>
#include <unistd.h>

#include <clocale>
#include <cstdio>
#include <cstring>
#include <iostream>
#include <memory>

#include "debugger/prompt/console.hpp"
#include "support/text.hpp"

namespace course::debugger {
namespace {

constexpr const char* prompt_text = "(debug) ";
constexpr int lines_of_history = 1000;

/// libedit's callbacks have no argument to pass this in.
const Console* completing_console = nullptr;

void write_out(std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), stdout);
  std::fflush(stdout);
}

// Without SA_RESTART, so that it ends a wait for input.
void catch_interrupt() {
  struct sigaction action{};
  action.sa_handler = [](int) { interrupt_requested = 1; };
  sigaction(SIGINT, &action, nullptr);
}

char* next_completion(const char* /*word*/, int index) {
  static std::vector<std::string> words;
  if (index == 0)
    words = completing_console->completions({rl_line_buffer, static_cast<std::size_t>(rl_point)});
  return index < std::ssize(words) ? strdup(words[index].c_str()) : nullptr;
}

class LineEditor {
 public:
  LineEditor(const Console& console, std::filesystem::path history_file)
      : history_file_(std::move(history_file)) {
    std::setlocale(LC_CTYPE, "");
    completing_console = &console;
    static char word_breaks[] = " \t()[]*&+,=<>!@";
    rl_basic_word_break_characters = rl_completer_word_break_characters = word_breaks;
    rl_attempted_completion_function = [](const char* word, int, int) {
      rl_attempted_completion_over = 1;
      return rl_completion_matches(word, next_completion);
    };
    using_history();
    stifle_history(lines_of_history);
    read_history(history_file_.c_str());
  }

  std::optional<std::string> read_line() {
    const std::unique_ptr<char, void (*)(void*)> line(readline(prompt_text), std::free);
    if (!line) return std::nullopt;
    if (*line != '\0') {
      add_history(line.get());
      std::error_code ignored;
      std::filesystem::create_directories(history_file_.parent_path(), ignored);
      write_history(history_file_.c_str());
    }
    return line.get();
  }

 private:
  std::filesystem::path history_file_;
};

std::optional<std::string> read_plain_line() {
  write_out(prompt_text);
  std::cin.clear();
  std::clearerr(stdin);
  std::string line;
  return std::getline(std::cin, line) ? std::optional(line) : std::nullopt;
}

void converse(Console& console, const PromptOptions& options) {
  std::optional<LineEditor> editor;
  if (isatty(STDIN_FILENO) != 0 && isatty(STDOUT_FILENO) != 0)
    editor.emplace(console, options.history_file);
  while (!console.wants_to_quit) {
    interrupt_requested = 0;
    if (const auto line = editor ? editor->read_line() : read_plain_line()) {
      console.execute(*line);
    } else if (interrupt_requested != 0) {
      console.say("Quit");
    } else {
      return console.say("quit");
    }
  }
}

}  // namespace

model::ExitCode run_prompt(Target target, const PromptOptions& options) {
  Session session(std::move(target));
  Console console(session, write_out);
  session.on_output = write_out;
  catch_interrupt();
  if (session.target.is_lesson()) write_out(support::wrap(session.target.description) + "\n");
  if (!options.batch && options.commands.empty()) {
    console.say(
        "`start` stops in the first kernel. `run` goes to a breakpoint or a finding.\n"
        "`help` lists the commands.");
  }
  for (const std::string& command : options.commands) {
    interrupt_requested = 0;
    if (!console.wants_to_quit && !command.empty()) console.execute(command);
  }
  if (options.batch) return session.verdict(options.strict);
  converse(console, options);
  return model::ExitCode::pass;
}

}  // namespace course::debugger
