// `course run` on Python scripts.
#include "reported_run.hpp"

namespace course::test {

TEST_CASE("A script builds a kernel library and calls it, and pointers in ints are not lost") {
  const ReportedRun run({"scripts/with_numpy.py", "--", "0"});
  CHECK(run.code == 0);
  CHECK(run.out == "sum 9900\n");
  CHECK(run.listed("notes") == Words{"leak scale.cu:20"});
}

TEST_CASE("A finding in a kernel that a script calls has the kernel's line") {
  const ReportedRun run({"scripts/with_numpy.py", "--", "1"});
  CHECK(run.code == 1);
  CHECK(run.listed("findings") == Words{"out-of-bounds scale.cu:4"});
}

TEST_CASE("A call that a script makes itself has the script's line") {
  const ReportedRun run({"scripts/runtime_calls.py"});
  CHECK(run.code == 1);
  CHECK(run.listed("findings") == Words{"out-of-bounds runtime_calls.py:10"});
}

TEST_CASE("A finding in a child process counts, whatever runs after it") {
  const auto run = run_text("a.py", R"(
import ctypes, subprocess, sys
subprocess.run([sys.executable, "scripts/runtime_calls.py"])
ctypes.CDLL("libcudart.so").cudaDeviceSynchronize())");
  CHECK(run.code == 1);
  CHECK(run.listed("findings") == Words{"out-of-bounds runtime_calls.py:10"});
}

TEST_CASE("PyTorch's CPU tensors serve as the reference") {
  const ReportedRun run({"--with", "torch", "scripts/with_torch.py"});
  CHECK(run.code == 0);
  CHECK(run.out == "equal True\n");
}

TEST_CASE("cuda.bindings compiles and launches a kernel, and a finding has the kernel's line") {
  const ReportedRun right({"scripts/with_bindings.py", "--with", "cuda-python", "--", "0"});
  CHECK(right.code == 0);
  CHECK(right.out == "sum 9900\n");
  const ReportedRun wrong({"scripts/with_bindings.py", "--with", "cuda-bindings", "--", "1"});
  CHECK(wrong.listed("findings") == Words{"out-of-bounds scale.cu:4"});
}

TEST_CASE("A script that wants PyTorch's GPU is not simulated, however it ends without one") {
  const std::string line = GENERATE("torch.ones(2).cuda()", "assert torch.cuda.is_available()",
                                    "print('GPU' if torch.cuda.is_available() else 'skipped')");
  const auto run = run_text("a.py", "import torch\n" + line, {"--with", "pytorch"});
  CHECK(run.code == 3);
  CHECK_THAT(run.err, ContainsSubstring("Keep the tensors on the CPU"));
}

TEST_CASE("A missing package is told from one that is not simulated, and from a mistake") {
  CHECK(run_text("a.py", "import cupy").code == 3);
  CHECK(run_text("a.py", "import numpy\nnumpy.zeros(2)[2]").code == 1);
  CHECK(run_text("a.py", "import numpy.linalgebra").code == 1);
  const auto missing = run_text("a.py", "from cuda.bindings import driver");
  CHECK(missing.code == 2);
  CHECK_THAT(unfolded(missing.err), ContainsSubstring("--with cuda-bindings"));
}

}  // namespace course::test
