#include "cli/exercise/diagnostics.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "binary/names.hpp"
#include "cli/source/build_advice.hpp"
#include "cli/source/strays.hpp"
#include "ptx/outline.hpp"
#include "support/files.hpp"
#include "support/scan.hpp"
#include "support/text.hpp"
#include "views/finding.hpp"

namespace course::cli {
namespace {

bool is_error_line(const std::string& line) {
  if (line.starts_with(' ')) return false;  // The source that a message quotes.
  return support::contains(line, ": error") || support::contains(line, " error:") ||
         support::contains(line, " error  ") || support::contains(line, "; error") ||
         support::contains(line, " fatal ");
}

// nvcc writes `file(9):`, which editors and terminals do not turn into a link.
std::string with_learner_path(std::string line, const Answer& answer) {
  for (const auto& [name, text] : answer.files) {
    if (line.starts_with(name + "(") && support::contains(line, "):")) {
      line.erase(line.find("):"), 1)[name.size()] = ':';
    }
    if (line.starts_with(name + ":")) return answer.shown_folder + line;
  }
  return line;
}

// "ptxas a.compute_75.ptx, line 45; error   : Modifier '.NaN' requires .target sm_80 or higher"
struct PtxError {
  std::string file;
  int line = 0;
  std::string message;
};

std::optional<PtxError> read_ptx_error(std::string_view line) {
  const auto message = support::after(support::after(line, "; "), ": ");
  const auto file_end = line.find(".ptx, line ");
  if (!line.starts_with("ptxas ") || file_end == std::string::npos || message.empty() ||
      support::contains(line, "; warning")) {
    return std::nullopt;
  }
  return PtxError{std::string(support::after(line.substr(0, file_end), "ptxas ")) + ".ptx",
                  std::atoi(std::string(support::after(line, ".ptx, line ")).c_str()),
                  std::string(message)};
}

// Empty for a line of PTX that has no line information.
sim::Location source_of_ptx_line(const std::string& text, int number) {
  const ptx::Outline outline = ptx::read_outline(text);
  const ptx::SourcePosition* position = outline.position_of_line(number);
  if (position == nullptr) return {};
  return {outline.files[static_cast<std::size_t>(position->file)], position->line};
}

// The symbol in "undefined reference to `f(int)'" or "Undefined reference to 'f' in".
std::string symbol_after(const std::string& output, std::string_view phrase) {
  const auto at = output.find(phrase);
  if (at == std::string::npos) return {};
  const auto start = std::min(at + phrase.size() + 2, output.size());
  return binary::demangle(output.substr(start, output.find('\'', start) - start));
}

// The build error, or else the first failure that names `file`, or else the first failure.
std::string* failure_about(const std::string& file, ExerciseResult& result) {
  if (!result.build_error.empty()) return &result.build_error;
  std::string* first = nullptr;
  for (auto& check : result.checks) {
    if (check.status != Status::failed) continue;
    if (support::contains(check.message, file)) return &check.message;
    if (first == nullptr) first = &check.message;
  }
  return first;
}

}  // namespace

bool refuses_ptx(const std::string& output) {
  return std::ranges::any_of(support::lines_of(output), [](const std::string& line) {
    return read_ptx_error(line).has_value();
  });
}

std::string at_asm_statement(const std::string& output, const std::filesystem::path& folder) {
  for (const auto& line : support::lines_of(output)) {
    const auto error = read_ptx_error(line);
    if (!error || !std::filesystem::is_regular_file(folder / error->file)) continue;
    auto place = source_of_ptx_line(support::read_file(folder / error->file), error->line);
    // Only with several architectures does the file's name tell which one this is.
    const auto target = support::before_any(support::after(error->file, ".compute_"), ".");
    const std::string message =
        fmt::format("error: ptxas refuses an asm statement{}{}: {}",
                    target.empty() ? "" : " for compute_", target, error->message);
    if (place.line == 0) return "nvcc: " + message;
    const auto own_file = folder / std::filesystem::path(place.file).filename();
    if (std::filesystem::is_regular_file(own_file)) place.file = own_file;
    // Quoted by its full path, and then named as the compiler would.
    return support::replace_all(views::at_location(place, message), folder.string() + "/", "");
  }
  return output;
}

std::string first_compile_error(const std::string& output, const Answer& answer) {
  const auto lines = support::lines_of(with_readable_names(output));
  const auto first = std::ranges::find_if(lines, is_error_line);
  if (first == lines.end()) return "The compiler failed:\n" + support::last_lines(output);

  std::string text = with_learner_path(*first, answer);
  const bool in_answer = text != *first || answer.shown_folder.empty();
  constexpr int most_context = 10;
  for (auto line = first + 1; line != lines.end() && line - first <= most_context; ++line) {
    if (!line->starts_with(' ')) break;
    text += "\n" + line->substr(0, 200);
  }
  if (!in_answer) {  // g++ names the learner's line before an error that it finds in a header.
    for (auto line = first; line != lines.begin();) {
      const std::string place = with_learner_path(*--line, answer);
      if (place != *line && support::contains(place, "from here")) return place + "\n" + text;
    }
  }
  if (support::contains(*first, "No such file or directory")) {
    text += "\n\nAn answer can include system headers and the lesson's own files, but no new file.";
  }
  if (const std::string advice = advice_on_error(*first); !advice.empty()) text += "\n\n" + advice;
  // Each architecture's compiler repeats the same error.
  const auto is_another = [&](const auto& line) { return is_error_line(line) && line != *first; };
  if (std::any_of(first, lines.end(), is_another)) {
    text += "\n\nFix this error first: those after it often have the same cause.";
  }
  return text;
}

std::string first_warnings(const std::string& output, const Answer& answer) {
  constexpr std::size_t most = 3;
  std::vector<std::string> warnings;
  for (const auto& line : support::lines_of(output)) {
    const bool is_warning =
        support::contains(line, ": warning") || line.starts_with("ptxas warning");
    const bool unused = support::contains(line, "#177-D") || support::contains(line, "#550-D");
    if (!is_warning || unused || line.starts_with(' ') || warnings.size() == most) continue;
    const std::string shown = with_learner_path(line, answer);
    if (std::ranges::count(warnings, shown) == 0) warnings.push_back(shown);
  }
  return support::join(warnings, "\n");
}

std::string explain_link_error(const std::string& output) {
  for (const char* phrase : {"undefined reference to", "Undefined reference to"}) {
    const std::string symbol = symbol_after(output, phrase);
    if (symbol.empty()) continue;
    return fmt::format(
        "undefined reference to `{}`\nSomething uses it, but no file defines it. A definition "
        "must have exactly the name and parameter types of its declaration, and must not be "
        "`static`.",
        symbol);
  }
  for (const char* phrase : {"multiple definition of", "Multiple definition of"}) {
    const std::string symbol = symbol_after(output, phrase);
    if (symbol.empty()) continue;
    return fmt::format(
        "multiple definition of `{}`\nOnly one file may define it. The others declare it.", symbol);
  }
  return "The linker failed:\n" + support::first_lines(output);
}

void point_out_strays(const Exercise& exercise, const Answer& answer, ExerciseResult& result) {
  if (!answer.problem.empty()) return;
  for (const auto& name : exercise.editable) {
    std::string* failure = failure_about(name, result);
    if (failure == nullptr) return;
    const auto strays = describe_strays(answer.shown_folder + name, answer.files.at(name));
    if (!strays.empty()) *failure = support::join(strays, "\n\n") + "\n\n" + *failure;
  }
}

}  // namespace course::cli
