#include <fstream>

#include "learner.hpp"
#include "terminal.hpp"

namespace course::testing {

TEST_CASE_METHOD(Learner, "watch grades saves, moves on after a pass, and obeys its keys") {
  Terminal terminal(command({"watch"}));
  terminal.read_until("checks pass");
  solve("01");
  terminal.read_until("Next is");
  terminal.read_until("Watching lesson 02");
  terminal.type("l");
  terminal.read_until("1 of 2 lessons done");
  terminal.type("h");
  terminal.read_until("A nudge.");
  terminal.type("\033[Hh");  // The Home key, and what comes with it, is no command.
  solve("02");
  terminal.read_until("Every lesson passes");
  CHECK_FALSE(terminal.echoes());
  terminal.type("q");
  CHECK(terminal.wait_for_end() == 0);
  CHECK(terminal.echoes());
}

TEST_CASE_METHOD(Learner, "on a short screen, watch ends its page with the first failure") {
  Terminal terminal(command({"watch"}), {.ws_row = 12, .ws_col = 80});
  const std::string page = terminal.read_until("lists them all");
  CHECK_THAT(page, ContainsSubstring("No device memory was allocated"));
  CHECK(page.find("FAIL") == page.rfind("FAIL"));
}

TEST_CASE_METHOD(Learner, "on a short screen, watch keeps the failure above the newest hint") {
  constexpr unsigned short rows = 14;
  Terminal terminal(command({"watch", "2"}), {.ws_row = rows, .ws_col = 80});
  terminal.read_until("lists them all");
  terminal.read_until("quit");
  terminal.type("hh");
  terminal.read_until("quit");
  const std::string printed = terminal.read_until("quit");
  const std::string screen = printed.substr(printed.rfind("\033[2J"));
  CHECK_THAT(screen, ContainsSubstring("FAIL") && ContainsSubstring("never written") &&
                         ContainsSubstring("Hint 2 of 2") && !ContainsSubstring("Hint 1"));
  CHECK(support::lines_of(screen).size() < rows);
}

TEST_CASE_METHOD(Learner, "watch sees a save that changes neither size nor time, in any lesson") {
  support::write_file(answer, "#error first\n");
  Terminal terminal(command({"watch"}));
  terminal.read_until("Watching lesson 01");
  const auto time = fs::last_write_time(answer);
  std::fstream(answer) << "#error again\n";
  fs::last_write_time(answer, time);
  terminal.read_until("#error again");
}

TEST_CASE_METHOD(Learner, "watch says when an answer is gone, and goes on when it is back") {
  Terminal terminal(command({"watch", "2"}));
  terminal.read_until("checks pass");
  fs::remove(answer);
  terminal.read_until("is missing");
  solve("02");
  terminal.read_until("Next is");
}

TEST_CASE_METHOD(Learner, "Ctrl-C in the middle of grading ends watch and restores the terminal") {
  append(answer, "// " + root.string() + " has never been compiled\n");
  auto watch = command({"watch", "2"});
  watch.environment["NO_COLOR"] = "1";
  Terminal terminal(watch);
  CHECK_THAT(terminal.read_until("quit"),
             ContainsSubstring("Grading...") && !ContainsSubstring("\033[1m"));
  terminal.type("\003");
  const int status = terminal.wait_for_end();
  CHECK((WIFSIGNALED(status) && WTERMSIG(status) == SIGINT));
  CHECK(terminal.echoes());
}

}  // namespace course::testing
