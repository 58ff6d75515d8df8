// The limits in docs/commands.md that fault_test.cpp does not reach, and progress on a long run.
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>

#include "cli/exercise/compile.hpp"
#include "harness.hpp"

namespace course::test {
namespace {

std::string verdict_on_tail(const fs::path& answer, const support::Environment& environment = {}) {
  const auto outcome = run_course(
      {"lesson", "02", "--from", answer, "--check", "tail", "--timeout", "60"}, environment);
  CHECK(outcome.code == 1);
  return unfolded(outcome.out);
}

}  // namespace

TEST_CASE("A check that passes the limit on memory or on a file is told which") {
  using Row = std::pair<std::string, std::string>;
  const auto [how, reason] =
      GENERATE(Row{"eat", "more than 2 GiB of memory"}, Row{"big-file", "file size limit"});
  const support::ScratchFolder folder;
  write_misbehaving_answer(folder.path(), how);
  CHECK_THAT(verdict_on_tail(folder.path()), ContainsSubstring(reason));
}

TEST_CASE("An answer's file of more than 1 MiB is refused with that limit") {
  const support::ScratchFolder folder;
  write_misbehaving_answer(folder.path(), "not");
  support::write_file(folder.path() / "scale.cu", solution_with() + std::string(1U << 20, '\n'));
  CHECK_THAT(verdict_on_tail(folder.path()), ContainsSubstring("1 MiB"));
}

TEST_CASE("A compiler that passes the limit on memory, output or a file is told which") {
  using Row = std::pair<std::string, std::string>;
  const auto [command, reason] = GENERATE(
      Row{R"("$HOARD" 4400000000)", "The compiler was stopped for using more than 4 GiB of memory"},
      Row{"yes", "The compiler was stopped for printing more than 4 MiB"},
      Row{"truncate --size=1025M object", "The compiler crashed (file size limit exceeded)"});
  const support::ScratchFolder folder;
  write_misbehaving_answer(folder.path(), "not");
  const fs::path nvcc = folder.path() / "bin/nvcc";
  support::write_file(nvcc, "#!/bin/sh\ntest $1 = --version || exec " + command + "\n");
  fs::permissions(nvcc, fs::perms::owner_all);
  const support::Environment environment{
      {"PATH", nvcc.parent_path().string() + ":" + *support::environment_variable("PATH")},
      {"HOARD", cli::build_folder() / "bin/hoard"}};
  CHECK_THAT(verdict_on_tail(folder.path(), environment), ContainsSubstring(reason));
}

TEST_CASE("A compiler that never ends is stopped at its time limit") {
  const support::ScratchFolder folder;
  const fs::path pipe = folder.path() / "pipe";
  REQUIRE(mkfifo(pipe.c_str(), 0600) == 0);
  const cli::Lesson lesson = cli::find_lesson("02");
  cli::Answer answer = cli::read_answer(lesson, lesson.starter_folder);
  answer.files.at("scale.cu") = "#include \"" + pipe.string() + "\"\n";
  CHECK_THROWS_WITH(cli::compile_objects(lesson, answer, {.time_limit = 0.5}),
                    "The compiler was stopped at the time limit of 0.5 s.");
  CHECK(cli::BuildOptions().time_limit == 180);
}

TEST_CASE("A program that takes more than three quarters of the machine's memory is stopped") {
  const auto machine = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  const support::ScratchFolder folder;
  const fs::path report = folder.path() / "report.json";
  const auto outcome = run_course(
      {"run", fixture("hoard.cpp"), "--report", report, "--", std::to_string(machine / 5 * 4)});
  CHECK(outcome.code == 1);
  CHECK_THAT(unfolded(outcome.err),
             ContainsSubstring("more than " + support::byte_size(machine / 4 * 3) + " of memory"));
  CHECK(json::parse(support::read_file(report)).at("ending") == "stopped");
}

TEST_CASE("A program whose file or whose recursion passes the limit is told so") {
  using Row = std::pair<std::string, std::string>;
  const auto [how, reason] = GENERATE(Row{"file", "file size limit"}, Row{"stack", "deep.cu:4"});
  const support::ScratchFolder folder;
  const fs::path source = folder.path() / "deep.cu";
  support::write_file(source, R"(#include <unistd.h>
    #include <cstdio>
    int (*volatile again)(int);
    int deeper(int depth) { return again(depth + 1) * again(depth + 2); }
    int main(int, char** words) {
      cudaFree(nullptr);
      again = deeper;
      return words[1][0] == 'f' ? ftruncate(fileno(std::tmpfile()), 5L << 30) : deeper(0);
    })");
  const auto outcome = run_course({"run", source, "--", how});
  CHECK(outcome.code == 1);
  CHECK_THAT(unfolded(outcome.err), ContainsSubstring(reason));
}

TEST_CASE("A long but healthy run shows how far its kernel is, and that it still runs") {
  const support::ScratchFolder folder;
  const fs::path source = folder.path() / "long.cu";
  const fs::path log = folder.path() / "log";
  support::write_file(source, R"(
    __global__ void long_job() {
      for (int i = 0; i < 1000; ++i) __syncthreads();
    }
    int main() {
      long_job<<<100000000, 64>>>();
      return cudaDeviceSynchronize();
    })");
  support::write_file(log, "");

  auto process = course_process({"run", source}, {{"COURSE_SIM_CORES", "1"}});
  process.argv.insert(process.argv.begin(), {"sh", "-c", R"(exec "$@" 2>>"$0")", log});
  std::atomic<bool> seen_both = false;
  process.cancel = &seen_both;
  process.on_tick = [&](double /*seconds*/) {
    const std::string printed = support::read_file(log);
    seen_both = support::contains(printed, "still running after 10 s") &&
                support::contains(printed, " of 100000000 blocks after 5 s");
  };
  support::run(process);
  CHECK(seen_both);
  CHECK_THAT(support::read_file(log),
             ContainsSubstring("long_job has finished") && !ContainsSubstring("finished 0 of"));
}

}  // namespace course::test
