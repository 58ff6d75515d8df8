// `course progress`, which is also plain `make`: what is done, and what is next.
#include <fmt/format.h>

#include "cli/command.hpp"
#include "cli/lesson/lesson.hpp"
#include "cli/study/overview.hpp"

namespace course::cli {
namespace {

class ShowProgress : public Command {
  ExitCode run() override {
    const Style style;
    const Overview overview = read_overview();
    const auto next = next_open_lesson(overview);
    fmt::print("{}\n\n{}", style.bold("Kernel to Cubin"), format_overview(overview, next, style));
    if (!next) {
      fmt::print("That is the whole course. `make shell` runs programs of your own.\n");
      return ExitCode::pass;
    }
    const Lesson& lesson = overview[*next].lesson;
    fmt::print("Next is lesson {}: {}\n{}", lesson.id, lesson.title, format_task(lesson));
    fmt::print("  grade  make lesson-{}, or make watch to grade every save\n", lesson.id);
    return ExitCode::pass;
  }
};

const Registration<ShowProgress> progress_command("progress", "Show what is done and what is next");

}  // namespace
}  // namespace course::cli
