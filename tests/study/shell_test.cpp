#include "learner.hpp"
#include "terminal.hpp"

namespace course::testing {

TEST_CASE_METHOD(Learner, "in the shell, nvcc and ./a.out work as typed, and it names its flags") {
  support::write_file(root / "hello.cu", R"(#include <cstdio>
__global__ void hello(int* nowhere) { printf("hello from %d\n", 40 + 2); if (nowhere) *nowhere = 1; }
int main(int argc, char**) { hello<<<1, 1>>>((int*)(argc * 16L - 16)); return cudaDeviceSynchronize(); })");
  auto shell = command({"shell"});
  shell.environment["HOME"] = root.string();
  Terminal terminal(shell);
  CHECK_THAT(terminal.read_until("(cuda) "),
             ContainsSubstring("-lineinfo -g -cudart shared") && ContainsSubstring("plain nvcc"));
  terminal.type("nvcc hello.cu && ./a.out; echo status $?\n");
  CHECK_THAT(terminal.read_until("status 0"), ContainsSubstring("hello from 42"));
  terminal.type("./a.out wrongly; echo status $?\n");
  CHECK_THAT(terminal.read_until("status 1"), ContainsSubstring("hello.cu:2: invalid-pointer"));
  support::write_file(root / "Makefile", "hint-02:\n\t@echo made $@ at the top\n");
  terminal.type("cd lessons/02-bounds; make hint-02\n");
  terminal.read_until("made hint-02 at the top");
  terminal.type("false; exit\n");
  CHECK(terminal.wait_for_end() == 0);
}

TEST_CASE_METHOD(Learner, "plain takes away the flags, the simulator and its nvidia-smi") {
  const auto outcome = course({"shell", "-c", "plain env"});
  CHECK_THAT(outcome.out,
             ContainsSubstring("CUDA_HOME=") && !ContainsSubstring("NVCC_APPEND_FLAGS") &&
                 !ContainsSubstring("libcourse-cudart") && !ContainsSubstring("shell/simulated"));
}

TEST_CASE_METHOD(Learner, "a choice among real GPUs holds for plain commands alone") {
  auto shell =
      command({"shell", "-c", "env | grep -c ^CUDA_VISIBLE; plain env | grep ^CUDA_VISIBLE"});
  shell.environment["CUDA_VISIBLE_DEVICES"] = "1";
  CHECK(support::run(shell).out == "0\nCUDA_VISIBLE_DEVICES=1\n");
}

TEST_CASE_METHOD(Learner, "the shell's nvidia-smi follows the simulated GPU") {
  const std::string query = "nvidia-smi --query-gpu=compute_cap --format=csv,noheader";
  CHECK(course({"shell", "--device", "sim:sm_90", "-c", query + "; COURSE_SIM_GPU=sm_75 " + query})
            .out == "9.0\n7.5\n");
}

}  // namespace course::testing
