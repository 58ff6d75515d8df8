// `course book`, behind `make docs`.
#include <fmt/format.h>

#include "book/site.hpp"
#include "cli/command.hpp"
#include "cli/places.hpp"
#include "support/files.hpp"

namespace course::book {
namespace {

class Book : public cli::Command {
  void declare(cli::Options& options) override {
    options.add("--tools", tools_, "The folder with mdbook and doxygen, if they are not on PATH");
  }

  cli::ExitCode run() override {
    const auto folder = cli::course_root() / "build" / "book";
    std::filesystem::create_directories(folder);
    const support::FileLock lock(folder / "build.lock");
    const std::string warnings = build_site(outline(), tools_, folder);
    if (!warnings.empty()) {
      fmt::print(stderr, "{}\n", warnings);
      return cli::ExitCode::wrong;
    }
    fmt::print("Open this in a browser: {}\n", cli::shown_path(folder / "html" / "index.html"));
    return cli::ExitCode::pass;
  }

  std::string tools_;
};

const cli::Registration<Book> book_command("book",
                                           "Build the lessons and the manual as a web site");

}  // namespace
}  // namespace course::book
