// A fault of the machine is exit code 2, and an answer cannot pass its own failure off as one.
#include <fmt/format.h>

#include "harness.hpp"

namespace course::test {
namespace {

// Lesson 04's solution, whose check `script` runs the answer's build.sh.
struct ScriptAnswer {
  ScriptAnswer() { fs::copy(cli::find_lesson("04").solution_folder, folder.path()); }

  // The comment keeps the results of earlier tests from being reused.
  void write_script(const std::string& text) const {
    support::write_file(folder.path() / "build.sh", "# " + folder.path().string() + "\n" + text);
  }

  [[nodiscard]] support::Process grading() const {
    return course_process({"lesson", "04", "--from", folder.path(), "--check", "script"},
                          {{"FLAG", flag}});
  }

  support::ScratchFolder folder;
  fs::path flag = folder.path() / "flag";
};

// Runs a script with a disk of this size in place of the cache. In it, `grade` prints an exit code.
support::Outcome on_small_disk(const std::string& size, const std::string& script,
                               const support::Process& grading) {
  const fs::path cache = cli::build_folder() / "answers";
  fs::create_directories(cache);
  const auto mounted = [&](const std::string& commands) {
    const std::string mount = fmt::format(R"(mount -t tmpfs -o size={} none "$0" || exit)", size);
    return started_by({"env", "unshare", "-Urm", "sh", "-c", mount + "\n" + commands, cache},
                      grading);
  };
  if (!support::run(mounted("true")).ok()) {
    SKIP("This machine lets no ordinary process mount a small disk for itself.");
  }
  return support::run(mounted("grade() { \"$@\" >&2; echo $?; }\n" + script));
}

}  // namespace

TEST_CASE("A disk that fills during a build is not the answer's fault") {
  const auto outcome = on_small_disk("256k", R"(grade "$@")", course_process({"solution", "02"}));
  CHECK(outcome.out == "2\n");
  CHECK_THAT(outcome.err, ContainsSubstring("the disk is full"));
}

TEST_CASE_METHOD(ScriptAnswer, "A disk that fills inside a check gives no mark, then or later") {
  // Without `set -e` and its messages, this script fails in silence and exits with 0.
  const std::string script = support::read_file(folder.path() / "build.sh");
  write_script("exec 2>/dev/null\n" + support::replace_all(script, "set -e", "") + "\ntrue\n");
  const auto outcome = on_small_disk("100m", R"(
    grade "$1" lesson 04 --from "$5" --check architectures
    free=$(df -k --output=avail "$0" | tail -n 1)
    head -c $((free - 1024))k /dev/zero >"$0/filler"
    grade "$@"
    rm "$0/filler"
    grade "$@")",
                                     grading());
  CHECK(outcome.out == "0\n2\n0\n");
  CHECK_THAT(outcome.err, ContainsSubstring("the disk is full"));
}

TEST_CASE_METHOD(ScriptAnswer, "A script that only speaks of a fault of the machine fails") {
  write_script(GENERATE("echo No space left on device, Cannot fork, out of memory, Killed; exit 1",
                        "exit 137", "kill 0"));
  const auto outcome = support::run(grading());
  CHECK(outcome.code == 1);
  CHECK_THAT(outcome.out, ContainsSubstring("build.sh failed"));
}

TEST_CASE_METHOD(ScriptAnswer, "A tool that is killed gives no mark, and is not remembered") {
  write_script("test -e \"$FLAG\" || sh -c 'kill -9 $$' || exit\n");
  const auto outcome = support::run(grading());
  CHECK(outcome.code == 2);
  CHECK_THAT(outcome.err, ContainsSubstring("`script` was killed from outside"));
  support::write_file(flag, "");
  CHECK_THAT(support::run(grading()).out, ContainsSubstring("made no program"));
}

TEST_CASE_METHOD(ScriptAnswer, "A check that meets a passing shortage is run again") {
  write_script(R"(test -e "$FLAG" || { touch "$FLAG"; echo Cannot fork; exit 2; })");
  CHECK_THAT(support::run(grading()).out, ContainsSubstring("made no program"));
}

TEST_CASE_METHOD(ScriptAnswer, "A failure under a low limit of the shell's gives no mark") {
  const std::string limit = GENERATE("-n 100", "-f 40000", "-v 3000000");
  write_script("echo out of memory; exit 1");
  const auto outcome =
      support::run(started_by({"sh", "-c", "ulimit " + limit + R"(; exec "$0" "$@")"}, grading()));
  CHECK(outcome.code == 2);
  CHECK_THAT(outcome.err, ContainsSubstring("`ulimit " + limit.substr(0, 2) + "`"));
}

TEST_CASE_METHOD(ScriptAnswer, "A script that never ends does not outlive its check") {
  write_script(R"(exec 9>"$FLAG"; flock 9; sleep 600)");
  auto process = grading();
  process.argv.insert(process.argv.end(), {"--timeout", "0.3"});
  CHECK(support::run(process).code == 1);
  CHECK(support::run({.argv = {"flock", "--timeout", "60", flag, "true"}}).ok());
}

TEST_CASE("A compiler that is killed, or has too little memory, gives no mark") {
  const support::ScratchFolder folder;
  const fs::path nvcc = folder.path() / "bin/nvcc";
  support::write_file(nvcc, "#!/bin/sh\nkill -9 $$\n");
  fs::permissions(nvcc, fs::perms::owner_all);
  support::write_file(folder.path() / "class/ada/scale.cu",
                      solution_with() + "// " + folder.path().string());
  const Words grade{"grade",         "02",
                    "--submissions", folder.path() / "class",
                    "--csv",         folder.path() / "marks.csv"};

  const std::string path =
      nvcc.parent_path().string() + ":" + *support::environment_variable("PATH");
  const auto killed = run_course(grade, {{"PATH", path}});
  CHECK(killed.code == 2);
  CHECK_THAT(killed.err, ContainsSubstring("lesson 02 of ada, the compiler was killed"));

  const auto starved = support::run(
      started_by({"sh", "-c", R"(ulimit -v 100000; exec "$0" "$@")"}, course_process(grade)));
  CHECK(starved.code == 2);
  CHECK_THAT(starved.err, ContainsSubstring("short of memory"));
  CHECK_FALSE(fs::exists(folder.path() / "marks.csv"));
}

}  // namespace course::test
