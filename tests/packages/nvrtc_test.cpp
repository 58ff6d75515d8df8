// Kernels that NVRTC compiles from strings.
#include "reported_run.hpp"

namespace course::test {

TEST_CASE("A finding in a source string names and quotes its line, however the code is loaded") {
  const ReportedRun run({"programs/nvrtc.cpp", "--device", "sim:sm_86", "--",
                         GENERATE("ptx", "cubin", "linked", "opened")});
  CHECK(run.out == "62\n");
  CHECK(run.listed("findings") == Words{"out-of-bounds nvrtc.cpp:3"});
  CHECK_THAT(run.err, ContainsSubstring("3 | out[threadIdx.x + 1] = twice(threadIdx.x);"));
}

}  // namespace course::test
