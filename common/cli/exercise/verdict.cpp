#include "cli/exercise/verdict.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "support/text.hpp"

namespace course::cli {
namespace {

constexpr std::size_t detail_indent = 8;

std::string verdict_heading(const ExerciseResult& result, const Style& style) {
  const std::string title =
      fmt::format("{} {}: {}", support::capitalized(result.kind), result.id, result.title);
  const auto right_aligned = [&](const std::string& text, std::size_t used) {
    const std::size_t needed = used + support::display_width(text);
    if (needed + 2 <= page_width) return std::string(page_width - needed, ' ') + style.dim(text);
    return "\n" + style.dim(text);
  };
  std::string text = style.bold(title) +
                     right_aligned("simulated " + result.simulated, support::display_width(title));
  if (!result.gpu_skipped.empty()) {
    return text + "\n" +
           style.yellow(support::wrap("The run on your GPU is skipped. " + result.gpu_skipped, 0,
                                      page_width)) +
           "\n";
  }
  if (!result.gpu.empty()) text += "\n" + right_aligned("and a real " + result.gpu, 0);
  return text + "\n\n";
}

std::string status_label(Status status, const Style& style) {
  switch (status) {
    case Status::passed:
      return style.green("ok  ");
    case Status::failed:
      return style.red("FAIL");
    case Status::not_simulated:
      return style.yellow("??  ");
    case Status::skipped:
    case Status::not_run:
      break;
  }
  return style.yellow("skip");
}

std::string labelled_line(const std::string& label, const std::string& text) {
  return "  " + label + support::wrap(text, detail_indent, page_width).substr(detail_indent - 2);
}

std::string detail(const std::string& text) {
  return support::wrap(text, detail_indent, page_width);
}

std::string check_title(const CheckResult& check) {
  std::string title = check.name;
  if (!check.case_name.empty() && !check.is_fine()) title += ": " + check.case_name;
  if (!check.machine.empty()) title += ", on the " + check.machine;
  if (check.ran_on_gpu && check.status == Status::passed) title += " (GPU too)";
  return title;
}

std::string flags_of_case(const ExerciseResult& result, const CheckResult& check) {
  std::string flags = fmt::format("--check {} --seed {}", check.id, result.seed);
  if (!check.case_name.empty()) flags += " --case " + support::shell_quote(check.case_name);
  return flags;
}

std::string command_advice(std::string_view purpose, const std::string& command,
                           const std::string& flags, const Style& style) {
  const std::string margin(detail_indent, ' ');
  const bool fits = detail_indent + 3 + command.size() + flags.size() <= page_width;
  return style.dim(fmt::format("{0}{1}:\n{0}  {2} {3}{4}", margin, purpose, command,
                               fits ? "" : "\\\n    " + margin, flags)) +
         "\n";
}

// With no flags, `why` takes the first failure of a whole grading with the usual seed.
std::string why_advice(const ExerciseResult& result, const CheckResult& check,
                       const VerdictOptions& options) {
  const bool is_usual = &check == result.first_failure() && !result.partial && result.seed == 1;
  return command_advice("See how the first wrong element got its value", options.why_command,
                        support::shell_quote(check.wrong_element) +
                            (is_usual ? "" : " " + flags_of_case(result, check)),
                        options.style);
}

// "scale.cu:9: ...", or the words in which a compiler, the linker or the shell complains.
bool names_a_cause(const std::string& line) {
  const std::string place = line.substr(0, line.find(": "));
  const auto colon = place.find_last_not_of("0123456789");
  const bool is_place =
      colon != std::string::npos && colon + 1 < place.size() && place[colon] == ':';
  constexpr std::array complaints{"error",     "fatal",       "undefined", "multiple definition",
                                  "not found", "no such file"};
  return is_place || std::ranges::any_of(complaints, [&](const char* words) {
           return support::contains(support::lowercase(line), words);
         });
}

// The start of the first paragraph, and the first line after that which names a cause: a finding
// or a compiler's error often follows the sentence that says what went wrong.
std::string abridged(const std::string& message) {
  constexpr std::ptrdiff_t most_lines = 4;
  const auto lines = support::lines_of(message);
  const auto end =
      std::find(lines.begin(), lines.begin() + std::min(most_lines, std::ssize(lines)), "");
  std::vector<std::string> kept(lines.begin(), end);
  const auto cause = std::find_if(end, lines.end(), names_a_cause);
  if (cause != lines.end()) kept.push_back(*cause);
  return support::join(kept, "\n");
}

std::string advice_to_show_all(const ExerciseResult& result, const VerdictOptions& options) {
  return options.style.dim(
             fmt::format("To see every failure in full:\n  {} --all{}", options.command,
                         result.seed == 1 ? "" : fmt::format(" --seed {}", result.seed))) +
         "\n\n";
}

}  // namespace

std::string format_first_failure(const ExerciseResult& result, const Style& style) {
  if (!result.build_error.empty()) {
    return labelled_line(style.red("FAIL"), "the answer builds") + detail(result.build_error);
  }
  const CheckResult& check = *result.first_failure();
  return labelled_line(status_label(check.status, style), check_title(check)) +
         detail(check.message);
}

std::string format_checks(const ExerciseResult& result, const VerdictOptions& options) {
  const Style& style = options.style;
  std::string text = verdict_heading(result, style);
  if (!result.build_error.empty()) {
    return text + format_first_failure(result, style) + "\n" +
           labelled_line(style.yellow("skip"),
                         support::counted(result.checks.size(), "check") + ", until it does") +
           "\n";
  }

  if (!result.warnings.empty()) {
    text += labelled_line(style.yellow("note"), "the compiler warns") + detail(result.warnings);
  }

  int step = 0;
  std::string last_summary;
  bool has_abridged = false;
  for (const auto& check : result.checks) {
    if (check.step != step) {
      step = check.step;
      if (!text.ends_with("\n\n")) text += '\n';
      if (step > 0) {
        const auto& title = result.steps.at(static_cast<std::size_t>(step) - 1);
        const char* const noun = result.kind == "drill" ? "Level" : "Step";
        text += style.bold(fmt::format("{} {}: {}", noun, step, title)) + '\n';
      }
    }
    text += labelled_line(status_label(check.status, style), check_title(check));
    const std::string summary = abridged(check.message);
    if (check.is_fine()) {
      text += detail(check.message);
    } else if (options.every_failure || &check == result.first_failure()) {
      text += detail(check.message);
      if (!options.command.empty() && !result.partial) {
        text += "\n" + command_advice("Rerun just this", options.command,
                                      flags_of_case(result, check), style);
      }
      if (!options.why_command.empty() && !check.wrong_element.empty()) {
        text += (result.partial ? "\n" : "") + why_advice(result, check, options);
      }
      text += '\n';
    } else {
      text += detail(summary == last_summary ? "The same cause." : summary);
      has_abridged = true;
    }
    if (!check.is_fine()) last_summary = summary;
  }
  if (!text.ends_with("\n\n")) text += '\n';
  return has_abridged && !options.command.empty() ? text + advice_to_show_all(result, options)
                                                  : text;
}

std::string format_tally(const ExerciseResult& result, const Style& style) {
  const auto count = [&](Status status) {
    return static_cast<std::size_t>(
        std::ranges::count(result.checks, status, &CheckResult::status));
  };
  const std::size_t skipped = count(Status::skipped);
  std::string text = fmt::format("{} of {} pass{}", count(Status::passed),
                                 support::counted(result.checks.size() - skipped, "check"),
                                 result.checks.size() - skipped == 1 ? "es" : "");
  if (skipped > 0) text += fmt::format(", {} skipped", skipped);
  return result.passed() ? style.green(text + ".") : style.bold(text + ".");
}

}  // namespace course::cli
