#include "book/transcript.hpp"

#include <fmt/format.h>

#include <stdexcept>
#include <utility>

#include "cli/places.hpp"
#include "cli/study/shell.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace course::book {
namespace fs = std::filesystem;
namespace {

constexpr double seconds_for_a_page = 900;

void copy_lesson(const cli::Lesson& lesson, const fs::path& checkout) {
  const fs::path folder = checkout / "lessons" / lesson.name;
  fs::create_directories(folder);
  for (const auto& source : {lesson.learner_folder, lesson.starter_folder}) {
    fs::copy(source, folder, fs::copy_options::recursive | fs::copy_options::overwrite_existing);
  }
}

// The text tells the learner to type these, and the script has already done what they do.
bool enters_the_shell(const std::string& command, const std::optional<cli::Lesson>& lesson) {
  return command == "make shell" || (lesson && command == "cd lessons/" + lesson->name);
}

std::string copy_command(const fs::path& from, const fs::path& to) {
  return fmt::format("cp -R {}/. {}\n", support::shell_quote(from.string()),
                     support::shell_quote(to.string()));
}

// A scratch checkout with the starters. Returns the folder in it where the commands start.
fs::path lay_out(const fs::path& checkout, const std::optional<cli::Lesson>& lesson) {
  for (const auto& each : lesson ? std::vector{*lesson} : cli::all_lessons()) {
    copy_lesson(each, checkout);
  }
  for (const char* name : {"common", "scripts", "solutions", "tests"}) {
    fs::create_directory_symlink(cli::course_root() / name, checkout / name);
  }
  return lesson ? checkout / "lessons" / lesson->name : checkout;
}

// Script that runs a command, and leaves its output in `log` and its status in `log`.status.
// The subshell gives the last command's status back to `echo $?`.
std::string logged(const std::string& command, const std::string& log) {
  return fmt::format(
      "(exit $course_status); eval {0} >{1} 2>&1; course_status=$?\n"
      "echo $course_status >{1}.status\n",
      support::shell_quote(command), support::shell_quote(log));
}

void read_log(const std::string& log, Exchange& exchange) {
  if (fs::exists(log)) exchange.printed = support::printable(support::read_file(log));
  if (fs::exists(log + ".status")) exchange.status = std::stoi(support::read_file(log + ".status"));
}

}  // namespace

std::vector<Exchange> parse_exchanges(const Passage& block) {
  std::vector<Exchange> exchanges;
  if (block.lines.empty() || !block.lines.front().starts_with("$ ")) {
    throw std::runtime_error("a block of commands must start with `$ ` and a command");
  }
  for (const auto& line : block.lines) {
    if (line.starts_with("$ ")) {
      exchanges.push_back({.command = line.substr(2)});
    } else if (exchanges.back().command.ends_with('\\')) {
      exchanges.back().command += '\n' + line;
    } else {
      exchanges.back().shown.push_back(line);
    }
  }
  return exchanges;
}

Transcript parse_transcript(const Passage& block) {
  Transcript transcript{.line = block.line};
  for (const auto& word : support::split_words(support::replace_all(block.argument, ",", " "))) {
    if (word != "fails" && word != "solution") {
      throw std::runtime_error("after `run:` come `fails` and `solution`, not `" + word + "`");
    }
    (word == "fails" ? transcript.must_fail : transcript.with_solution) = true;
  }
  transcript.exchanges = parse_exchanges(block);
  return transcript;
}

void run_transcripts(std::vector<Transcript>& transcripts,
                     const std::optional<cli::Lesson>& lesson) {
  if (transcripts.empty()) return;
  const support::ScratchFolder scratch;
  const fs::path folder = lay_out(scratch.path() / "course", lesson);

  std::string script = "course_status=0\n";
  std::vector<std::pair<Exchange*, std::string>> logs;
  bool solved = false;
  for (auto& transcript : transcripts) {
    if (lesson && std::exchange(solved, transcript.with_solution) != transcript.with_solution) {
      script += copy_command(solved ? lesson->solution_folder : lesson->starter_folder, folder);
    }
    for (auto& exchange : transcript.exchanges) {
      const std::string log = scratch.path() / std::to_string(logs.size());
      logs.emplace_back(&exchange, log);
      script += logged(enters_the_shell(exchange.command, lesson) ? "true" : exchange.command, log);
    }
  }
  support::write_file(scratch.path() / "script", script, false);

  support::Process bash{.argv = {"bash", scratch.path() / "script"},
                        .folder = folder,
                        .environment = cli::shell_environment(&binary::default_gpu()),
                        .time_limit = seconds_for_a_page};
  bash.environment["COURSE_DEVICE"] = "sim";
  bash.environment["LC_ALL"] = "C";
  support::run(bash);
  for (const auto& [exchange, log] : logs) read_log(log, *exchange);
}

}  // namespace course::book
