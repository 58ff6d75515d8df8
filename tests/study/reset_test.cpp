#include <set>

#include "learner.hpp"

namespace course::testing {

TEST_CASE_METHOD(Learner,
                 "reset needs no git and no solutions, and keeps every answer to the byte") {
  const std::string starter = support::read_file(answer);
  fs::remove_all(root / "solutions");
  const std::set<std::string> answers{"first\r\n", "second \xFF"};
  for (const auto& text : answers) {
    support::write_file(answer, text);
    CHECK_THAT(course({"reset", "02"}).out,
               ContainsSubstring("kept in .course/backups/02-bounds/"));
    CHECK(support::read_file(answer) == starter);
  }
  CHECK_THAT(course({"reset", "02"}).out, ContainsSubstring("already"));

  std::set<std::string> kept;
  for (const auto& backup : fs::directory_iterator(root / ".course/backups/02-bounds")) {
    kept.insert(support::read_file(backup.path() / "scale.cu"));
  }
  CHECK(kept == answers);
}

TEST_CASE_METHOD(Learner,
                 "reset brings back a deleted file, and leaves the learner's other files") {
  fs::remove(answer);
  support::write_file(answer.parent_path() / "notes.txt", "mine");
  CHECK(course({"reset", "02"}).ok());
  CHECK(fs::exists(answer));
  CHECK(support::read_file(answer.parent_path() / "notes.txt") == "mine");
}

TEST_CASE_METHOD(Learner, "a reset that is killed as it writes leaves lessons/ as it was") {
  const auto names = [&] {
    return std::set<fs::path>(fs::directory_iterator(answer.parent_path()), {});
  };
  support::write_file(answer, "mine");
  fs::permissions(answer, fs::perms::owner_all);
  const auto before = names();
  support::Process reset = command({"reset", "02"});
  reset.file_size_limit = 100;  // The backup fits. The starter does not, so the kernel kills it.
  const auto outcome = support::run(reset);
  CHECK(outcome.ending != support::Ending::exited);
  CHECK(names() == before);
  CHECK(support::read_file(answer) == "mine");

  CHECK(course({"reset", "02"}).ok());
  CHECK(names() == before);
  CHECK(fs::status(answer).permissions() == fs::perms::owner_all);
}

TEST_CASE_METHOD(Learner, "reset replaces nothing when it cannot make the backup") {
  support::write_file(answer, "mine");
  support::write_file(root / ".course/backups", "in the way");
  CHECK(course({"reset", "02"}).code == 2);
  CHECK(support::read_file(answer) == "mine");
}

}  // namespace course::testing
