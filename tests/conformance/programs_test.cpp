// Whole programs. Each NAME.out is what NAME.cu printed on an H200.

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "harness/simulation.hpp"
#include "support/files.hpp"
#include "toolchain/tools.hpp"

namespace course::conformance {
namespace {

Simulation run_program(const std::string& name, const std::string& architecture,
                       const std::string& flag, const std::vector<std::string>& arguments = {}) {
  const support::ScratchFolder folder;
  std::vector<std::string> command{folder.path() / name};
  const std::filesystem::path sources = std::filesystem::absolute("programs");
  support::Process nvcc =
      toolchain::nvcc({"-std=c++20", "-cudart=shared", "-arch=compute_" + architecture, flag,
                       sources / (name + ".cu"), "-o", command[0]},
                      folder.path());
  if (name == "linked")
    nvcc.argv.insert(nvcc.argv.end(), {"-rdc=true", sources / "linked-part.cu"});
  const support::Outcome built = support::run(nvcc);
  INFO(built.out);
  REQUIRE(built.ok());
  command.insert(command.end(), arguments.begin(), arguments.end());
  return simulate(command, {{"COURSE_SIM_GPU", "sm_" + architecture}}, 600);
}

void check_program(const std::string& name, const std::string& architecture,
                   const std::string& flag) {
  const Simulation run = run_program(name, architecture, flag);
  CAPTURE(name, architecture, flag, run.err);
  CHECK(run.ok());
  CHECK(run.report.findings.empty());
  CHECK(run.out == support::read_file("programs/" + name + ".out"));
}

}  // namespace

TEST_CASE("A sample of the programs print what they did on a GPU, with no finding") {
  check_program("language", "86", "-lineinfo");
  check_program("linked", "75", "-G");
  check_program("groups", "86", "-lineinfo");
  check_program("synchronization", "90", "-lineinfo");
  check_program("cub-device", "86", "-lineinfo");
}

TEST_CASE("A failed assert prints the driver's line and gives its error") {
  const Simulation run = run_program("language", "86", "-G", {"fail"});
  CHECK(run.out == support::read_file("programs/language.out") + "cudaErrorAssert\n");
  CHECK(run.err.find(place_of("programs/language.cu", "assert(threadIdx.x") +
                     ": void assertion(int): block: [0,0,0], thread: [3,0,0] Assertion "
                     "`threadIdx.x < limit` failed.\n") != std::string::npos);
}

TEST_CASE("All the programs do so, optimized and with -G", "[.programs]") {
  const char* name = GENERATE("cub-block", "cub-device", "groups", "language", "linked", "numbers",
                              "synchronization", "thrust");
  check_program(name, "86", "-G");
  check_program(name, "90", "-lineinfo");
}

}  // namespace course::conformance
