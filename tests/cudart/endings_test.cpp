#include "cudart/probe.hpp"
#include "cudart/scope.hpp"
#include "harness/sanitizer.hpp"
#include "harness/simulation.hpp"
#include "scenarios/program.hpp"
#include "support/text.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <csignal>

using namespace course;
using Catch::Matchers::ContainsSubstring;
namespace env = cudart::env;

TEST_CASE("the time limit says where an endless kernel's threads are") {
  const Simulation run =
      simulate({scenarios_program, "endless_kernel"}, {{env::time_limit, "1.5"}});
  CHECK(run.code == 1);
  CHECK_THAT(run.report.message, ContainsSubstring("time limit"));
  CHECK_THAT(run.report.message,
             ContainsSubstring(place_of("scenarios/endings.cuh", "while (*count")));
}

TEST_CASE("SIGTERM says where an endless host loop is") {
  if (is_under_tsan()) {
    SKIP("TSan holds a signal back until the program makes a call, and this loop makes none");
  }
  const Simulation run = simulate({scenarios_program, "endless_host_loop"}, {}, 1.5);
  CHECK_THAT(run.err, ContainsSubstring(place_of("scenarios/endings.cuh", "while (sink")));
}

TEST_CASE("the time limit stops an endless loop of launches") {
  const Simulation run =
      simulate({scenarios_program, "endless_launches"}, {{env::time_limit, "0.5"}});
  CHECK(run.code == 1);
  CHECK_THAT(run.report.message, ContainsSubstring("time limit"));
}

TEST_CASE("work that must come after a deadlocked kernel is not offered as its cause") {
  if (is_under_tsan())
    SKIP("TSan has a thread of its own, which looks as if it could end the wait");
  const Simulation run = simulate({scenarios_program, "deadlock_with_later_work_in_its_stream"});
  CHECK_THAT(run.err, ContainsSubstring("deadlock") && !ContainsSubstring("queued beside"));
}

TEST_CASE("a crash that CUDA has no part in stays a crash, and is located") {
  const Simulation run = simulate({scenarios_program, "host_crash"});
  CHECK(run.ending == support::Ending::signalled);
  CHECK(run.code == SIGSEGV);
  CHECK_THAT(run.err, ContainsSubstring(place_of("scenarios/endings.cuh", "(host_crash)")));
}

TEST_CASE("a function that is not simulated ends the run with status 3 and its name") {
  const Simulation run = simulate({scenarios_program, "shares_memory_with_another_process"});
  CHECK(run.code == 3);
  CHECK(run.out == "before\n");
  CHECK_THAT(run.report.message, ContainsSubstring("between processes"));
  CHECK_THAT(run.err, ContainsSubstring("cudaIpcGetMemHandle at endings.cuh"));
}

TEST_CASE("closed libraries are told from the runtime by their files") {
  CHECK(cudart::closed_library("/usr/lib/libcufft.so.12") == "cuFFT");
  CHECK_FALSE(cudart::closed_library("/opt/course/lib/simulated/libcuda.so.1"));
  CHECK(cudart::closed_library("libcuda.so.1"));
  CHECK_FALSE(cudart::closed_library("/opt/libcuda/libcudart.so.13"));
  CHECK_FALSE(cudart::closed_library(""));
}

TEST_CASE("a program's own failing status is kept, and what it had no time to free is no leak") {
  const Simulation run = simulate({scenarios_program, "gives_up_with_its_own_status"});
  CHECK(run.code == 7);
  CHECK(run.report.findings.empty());
  REQUIRE(run.report.notes.size() == 1);
  CHECK(run.report.notes[0].kind == model::DiagnosticKind::api_error);
}

TEST_CASE("a quiet run reports its findings but prints none and keeps the status") {
  const Simulation run = simulate({scenarios_program, "freed_twice"}, {{env::quiet, "1"}});
  CHECK(run.ok());
  CHECK(run.err.empty());
  CHECK(run.report.findings.size() == 1);
}

TEST_CASE("the environment describes the machine") {
  const auto machine = [](const support::Environment& settings) {
    return simulate({scenarios_program, "describes_the_machine"}, settings).out;
  };
  CHECK_THAT(machine({}), ContainsSubstring("RTX 3090, 24576 MiB"));
  CHECK(machine({{env::gpu, "sm_75"}, {env::memory, "512M"}, {env::driver, "13.2"}}) ==
        "cudaSuccess, Tesla T4, 512 MiB, driver 13020\n");
  CHECK_THAT(machine({{env::driver, "11.8"}}), ContainsSubstring("cudaErrorInsufficientDriver"));
  CHECK_THAT(machine({{env::gpu, "none"}}), ContainsSubstring("cudaErrorNoDevice"));
  CHECK_THAT(machine({{"CUDA_VISIBLE_DEVICES", ""}}), ContainsSubstring("cudaErrorNoDevice"));
}

TEST_CASE("a setting that makes no sense is named, with status 2") {
  for (const char* name :
       {env::gpu, env::driver, env::memory, env::seed, env::cores, env::time_limit}) {
    const Simulation run = simulate({scenarios_program, "describes_the_machine"}, {{name, "-3x"}});
    CHECK(run.code == 2);
    CHECK_THAT(run.err, ContainsSubstring(std::string(name) + "=-3x"));
  }
}

TEST_CASE("event times follow the seed, are called simulated, and show a slow first launch") {
  const Simulation run = simulate({scenarios_program, "times_two_launches"}, {{env::seed, "5"}});
  CHECK(run.out == simulate({scenarios_program, "times_two_launches"}, {{env::seed, "5"}}).out);
  CHECK(run.out != simulate({scenarios_program, "times_two_launches"}, {{env::seed, "6"}}).out);
  CHECK_THAT(run.err, ContainsSubstring("simulated"));
  const auto times = support::lines_of(run.out);
  CHECK(std::stod(times.at(0)) > 5 * std::stod(times.at(1)));
}
