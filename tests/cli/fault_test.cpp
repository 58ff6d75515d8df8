#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>

#include <csignal>
#include <future>

#include "harness.hpp"
#include "support/descriptor.hpp"

namespace course::test {
namespace {

struct OwnAnswer {
  OwnAnswer() { write_misbehaving_answer(folder.path(), "not"); }

  void write(const std::string& text) const {
    support::write_file(folder.path() / "scale.cu", text);
  }

  [[nodiscard]] support::Process grading(const std::string& limit = "60") const {
    return course_process(
        {"lesson", "02", "--from", folder.path(), "--check", "tail", "--timeout", limit});
  }

  support::ScratchFolder folder;
};

}  // namespace

TEST_CASE_METHOD(OwnAnswer, "An answer that misbehaves fails its check, with the reason") {
  using Row = std::pair<std::string, std::string>;
  const auto [how, reason] = GENERATE(
      Row{"crash", "segmentation fault"},
      Row{"exit", "exited with status 0 before the check had finished"},
      Row{"_exit", "exited with status 0 before the check had finished"},
      Row{"fake", "exited with status 0 before the check had finished"},
      Row{"kill", "killed its own process"}, Row{"blame", "exited with status 137"},
      Row{"throw", "An exception was thrown"}, Row{"hang", "stopped at the time limit of 0.5 s"},
      Row{"flood", "stopped for printing more than 16 MiB"},
      Row{"device-pointer", "invalid-pointer"}, Row{"nan", "1000 of 1000 elements are wrong"},
      Row{"rounding", "points to rounding"});
  CAPTURE(how);
  write_misbehaving_answer(folder.path(), how);
  const auto outcome = support::run(grading(how == "hang" ? "0.5" : "60"));
  CHECK(outcome.code == 1);
  CHECK_THAT(unfolded(outcome.out), ContainsSubstring(reason));
  CHECK(outcome.out.ends_with("0 of 1 check passes.\n"));
  CHECK_FALSE(support::contains(outcome.out, "\x1b"));
}

// The compiler or the answer waits on a named pipe, whose other end shows when it has gone.
TEST_CASE_METHOD(OwnAnswer, "A signal leaves no process behind, and the next command works") {
  const int signal = GENERATE(SIGINT, SIGKILL);
  const bool while_compiling = GENERATE(true, false);
  const fs::path pipe = folder.path() / "pipe";
  const fs::path pid = folder.path() / "pid";
  REQUIRE(mkfifo(pipe.c_str(), 0600) == 0);
  write_misbehaving_answer(folder.path(), "wait");
  if (while_compiling) write("#include \"" + pipe.string() + "\"\n");

  auto process = started_by({"sh", "-c", R"(echo $$ >"$0"; exec "$@")", pid}, grading());
  process.environment["PIPE"] = pipe;
  support::Descriptor writer;
  process.on_tick = [&](double /*seconds*/) {
    if (writer.get() >= 0) return;
    writer = support::Descriptor(open(pipe.c_str(), O_WRONLY | O_NONBLOCK | O_CLOEXEC));
    if (writer.get() >= 0) kill(std::stoi(support::read_file(pid)), signal);
  };
  const auto handler = std::signal(SIGINT, SIG_DFL);  // A background job would pass on SIG_IGN.
  const auto outcome = support::run(process);
  std::signal(SIGINT, handler);

  CHECK(outcome.ending == support::Ending::signalled);
  CHECK(outcome.code == signal);
  pollfd no_reader{writer.get(), 0, 0};
  CHECK(poll(&no_reader, 1, 30'000) == 1);
  write_misbehaving_answer(folder.path(), "not");
  CHECK(support::run(grading()).ok());
}

TEST_CASE_METHOD(OwnAnswer, "Two commands can build the same answer at once") {
  write(solution_with() + "// " + folder.path().string());
  support::write_file(folder.path() / "architectures.txt", "sm_86");
  auto other = std::async(std::launch::async, [&] { return support::run(grading()); });
  const auto first = support::run(grading());
  const auto second = other.get();
  CHECK(first.ok());
  CHECK(second.ok());
  CHECK(first.out == second.out);
}

TEST_CASE_METHOD(OwnAnswer, "An answer cannot reach the simulator or the checks through a header") {
  write("#include \"sim/finding.hpp\"\n");
  support::write_file(folder.path() / "architectures.txt", "sm_86");
  CHECK_THAT(unfolded(support::run(grading()).out),
             ContainsSubstring("includes common/sim/finding.hpp, which is not part of the answer"));
}

TEST_CASE_METHOD(OwnAnswer,
                 "A warning is shown with every verdict, unless it is about an unused name") {
  write("int risky() { int unused, unset; return unset; }\n" +
        support::read_file(folder.path() / "scale.cu"));
  for (int verdict = 0; verdict < 2; ++verdict) {
    const auto outcome = support::run(grading());
    CHECK(outcome.ok());
    CHECK_THAT(unfolded(outcome.out),
               ContainsSubstring("scale.cu:1: warning #549-D") && !ContainsSubstring("unused"));
  }
}

TEST_CASE_METHOD(OwnAnswer, "An answer builds exactly when plain nvcc would build it") {
  support::write_file(folder.path() / "architectures.txt", "sm_86");
  // nvcc's own includes declare std::min, and std::beta.
  write(solution_with() + "int least(int a, int b) { return std::min(a, b); }\n");
  CHECK(support::run(grading()).ok());
  write(solution_with() + "using namespace std;\nfloat beta;\nfloat get() { return beta; }\n");
  CHECK_THAT(unfolded(support::run(grading()).out), ContainsSubstring("\"beta\" is ambiguous"));
}

TEST_CASE_METHOD(OwnAnswer, "An error in inline PTX is shown at its asm statement") {
  support::write_file(folder.path() / "architectures.txt", "sm_86");
  write(
      "__device__ void odd() {\n  asm(\"no_such_opcode;\");\n}\n__global__ void k() { odd(); }\n");
  CHECK_THAT(unfolded(support::run(grading()).out),
             ContainsSubstring(folder.path().string() + "/scale.cu:2: error: ptxas refuses") &&
                 ContainsSubstring("2 | asm(\"no_such_opcode;\");"));
}

TEST_CASE("Choosing among real GPUs does not hide the simulated one") {
  CHECK(run_course({"solution", "02"}, {{"CUDA_VISIBLE_DEVICES", GENERATE("1", "")}}).ok());
}

TEST_CASE("The line that a failure prints reruns just that case") {
  const auto whole = run_course({"lesson", "02", "--from", cli::find_lesson("02").starter_folder});
  CHECK_THAT(unfolded(whole.out), ContainsSubstring("--check tail --seed 1 --case 'n = 1000'"));
  const auto rerun = [](const std::string& name) {
    return run_course({"lesson", "02", "--from", cli::find_lesson("02").starter_folder, "--check",
                       "tail", "--case", name});
  };
  CHECK_THAT(rerun("n = 257").out, ContainsSubstring("1 of 257 elements was never written"));
  const auto unknown = rerun("n = 3");
  CHECK(unknown.code == 2);
  CHECK_THAT(unknown.err, ContainsSubstring("n = 10007"));
}

TEST_CASE("Marks that cannot be saved are trouble with the set-up") {
  const auto outcome = run_course(
      {"grade", "02", "--from", cli::find_lesson("02").solution_folder, "--csv", "/dev/full"});
  CHECK(outcome.code == 2);
  CHECK_THAT(outcome.err, ContainsSubstring("/dev/full: No space left on device"));
}

TEST_CASE("A bad command line exits with 2 and names the cause") {
  using Row = std::pair<Words, std::string>;
  const auto [arguments, cause] = GENERATE(
      Row{{"lesson", "99"}, "there is no lesson `99`"},
      Row{{"lesson", "2", "--device", "sim:sm_1"}, "cannot simulate `sm_1`"},
      Row{{"lesson", "2", "--device", "tpu"}, "`tpu` is not a device"},
      Row{{"lesson", "2", "--check", "nope"}, "has no check `nope`"},
      Row{{"run", "missing.cu"}, "there is no file missing.cu"},
      Row{{"run", "fixtures/program.cu", "--report", "fixtures/program.cu"}, "would overwrite"},
      Row{{"run", "fixtures/program.cu", "--nvcc", "--no-such-flag"}, "Unknown option"},
      Row{{"grade", "--submissions", "missing"}, "missing is not a folder"},
      Row{{"export", "fixtures"}, "exists already"});
  const auto outcome = run_course(arguments);
  CHECK(outcome.code == 2);
  CHECK(outcome.out.empty());
  CHECK_THAT(outcome.err, ContainsSubstring(cause));
}

}  // namespace course::test
