// `course check-text`: holds the lessons and the manual to the files and commands that they show.
#include <fmt/format.h>

#include "book/drift.hpp"
#include "book/sources.hpp"
#include "cli/command.hpp"
#include "cli/lesson/catalog.hpp"
#include "cli/places.hpp"
#include "cli/terminal.hpp"
#include "support/text.hpp"

namespace course::book {
namespace {

constexpr std::string_view cuda_of_the_text = "13.0";
constexpr bool output_is_comparable = cuda_of_the_text == COURSE_CUDA_VERSION;

class CheckText : public cli::Command {
  void declare(cli::Options& options) override {
    options.add("what", parts_,
                "Numbers of lessons, names of drills, `drills` or `docs`; everything by default");
  }

  cli::ExitCode run() override {
    if (parts_.empty()) parts_ = {"lessons", "drills", "docs"};
    for (const auto& part : parts_) {
      if (part == "docs") {
        for (const auto& page : manual_pages()) check(page, std::nullopt);
        continue;
      }
      for (const auto& exercise : cli::find_exercises({part})) {
        const auto pages = lesson_pages(exercise);
        if (pages.empty()) throw std::runtime_error(exercise.id + " has no text");
        for (const auto& page : pages) check(page, exercise);
      }
    }
    if (!output_is_comparable) {
      fmt::print("  {}  comparing output: the text shows CUDA {}, and this is {}\n",
                 style_.yellow("skip"), cuda_of_the_text, COURSE_CUDA_VERSION);
    }
    return has_drifted_ ? cli::ExitCode::wrong : cli::ExitCode::pass;
  }

  void check(const std::filesystem::path& page, const std::optional<cli::Lesson>& lesson) {
    const DriftReport report = find_drift(page, lesson,
                                          {.needs_marks = lesson && page.filename() == "README.md",
                                           .compare_output = output_is_comparable});
    for (const auto& [line, problem, evidence] : report.drifts) {
      fmt::print("  {}  {}:{}: {}\n", style_.red("FAIL"), cli::shown_path(page), line, problem);
      if (!evidence.empty()) fmt::print("It printed:\n{}\n", support::first_lines(evidence, 60));
      has_drifted_ = true;
    }
    for (const int line : report.skipped_verdicts) {
      fmt::print("  {}  {}:{}: this is a verdict of CUDA {}, whose code and messages differ\n",
                 style_.yellow("skip"), cli::shown_path(page), line, cuda_of_the_text);
    }
    if (report.drifts.empty()) {
      fmt::print("  {}    {}: {} checked, {} unchecked\n", style_.green("ok"),
                 cli::shown_path(page), support::counted(report.checked, "block"),
                 report.unchecked);
    }
    std::fflush(stdout);
  }

  std::vector<std::string> parts_;
  cli::Style style_;
  bool has_drifted_ = false;
};

const cli::Registration<CheckText> check_text_command(
    "check-text", "Check the code, output and links that the text shows");

}  // namespace
}  // namespace course::book
