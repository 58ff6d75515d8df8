// `course progress`, which is also plain `make`: what is done, and what is next.
#include <fmt/format.h>

#include "cli/command.hpp"
#include "cli/study/chosen_route.hpp"
#include "cli/study/overview.hpp"

namespace course::cli {
namespace {

class ShowProgress : public Command {
  ExitCode run() override {
    fmt::print("{}", format_progress(chosen_route(), Style()));
    return ExitCode::pass;
  }
};

const Registration<ShowProgress> progress_command("progress", "Show what is done and what is next");

}  // namespace
}  // namespace course::cli
