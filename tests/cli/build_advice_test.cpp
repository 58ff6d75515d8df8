// The advice after a failed build, held to what the real tools print.
#include "cli/source/build_advice.hpp"

#include <fmt/format.h>

#include "harness.hpp"
#include "support/scan.hpp"
#include "toolchain/tools.hpp"

namespace course::test {
namespace {

/// Compiles a source in which each line with `// advice: WORDS` is wrong, and checks that the
/// advice on the errors at that line has those words.
void check_advice_by_line(const std::string& name, const std::string& source) {
  const support::ScratchFolder folder;
  support::write_file(folder.path() / name, source);
  const char* stage = name.ends_with(".cu") ? "-ptx" : "-c";
  const auto compiled = support::run(toolchain::nvcc({stage, "-std=c++20", name}, folder.path()));
  const auto errors = support::lines_of(compiled.out);
  const auto lines = support::lines_of(source);
  for (std::size_t index = 0; index < lines.size(); ++index) {
    const std::string expected(support::after(lines[index], "// advice: "));
    if (expected.empty()) continue;
    std::string advice;
    for (const auto& error : errors) {
      if (error.starts_with(fmt::format("{}({})", name, index + 1)) ||
          error.starts_with(fmt::format("{}:{}:", name, index + 1))) {
        advice += cli::advice_on_error(error);
      }
    }
    CAPTURE(lines[index]);
    CHECK_THAT(advice, ContainsSubstring(expected));
  }
}

std::string errors_of_run(const std::string& source, const std::string& flags, int code = 1) {
  const support::ScratchFolder folder;
  support::write_file(folder.path() / "a.cu", source);
  const auto outcome = run_course({"run", folder.path() / "a.cu", "--device=sim", "--nvcc", flags});
  CHECK(outcome.code == code);
  return unfolded(outcome.err);
}

}  // namespace

TEST_CASE("Common errors of the compilers each get their cure") {
  check_advice_by_line("a.cu", R"cu(
    __global__ int returns() { return 1; }  // advice: returns nothing
    __global__ void kernel(float* p, int n, short* s) {
      asm("ld.f32 %0, [%1];" : "=f"(p[1]) : "r"(p));  // advice: Use "l"
      asm("mov.b32 %0, 0;" : "=r"(p[2]));             // advice: "f" for a float
      __shared__ float tile[n];                       // advice: extern __shared__
      atomicAdd(s, 1);                                // advice: atomic_ref
      p[0] = __shfl_down(p[0], 1);                    // advice: _sync
    }
    texture<float, 1> old;  // advice: texture object
    int main() {
      kernel(nullptr, 0, nullptr);                  // advice: <<<blocks, threads>>>
      auto f = [] __device__(int y) { return y; };  // advice: --extended-lambda
    })cu");
  check_advice_by_line("b.cu", R"cu(
    int on_host(int x) { return x; }
    int host_variable;
    __global__ void kernel(int* p) {
      p[0] = on_host(1);     // advice: `on_host(int)` is compiled only for the CPU
      p[1] = host_variable;  // advice: `host_variable` exists only on the host
      cudaDeviceSynchronize();  // advice: cudaStreamTailLaunch
    })cu");
  check_advice_by_line("c.cpp", "__global__ void kernel() {}  // advice: ends in .cu\n");
}

TEST_CASE("A device function that is not in the file is named as written, with its cure") {
  const std::string source = R"(
    __device__ int cube(int);
    __global__ void kernel(int* p) { *p = cube(*p); }
    int main() {})";
  CHECK_THAT(errors_of_run(source, "-O1"), ContainsSubstring("calls `cube(int)`") &&
                                               ContainsSubstring("-rdc=true") &&
                                               !ContainsSubstring("_Z4cubei"));
  CHECK_THAT(errors_of_run(source, "-rdc=true"),
             ContainsSubstring("uses `cube(int)`, and none of the files defines it"));
}

TEST_CASE("Code for Hopper that is built for another GPU is told which option to give") {
  for (const std::string kernel : {
           R"(void __cluster_dims__(2) kernel() {})",
           R"(void kernel() { asm("barrier.cluster.arrive;"); })",
           R"(void kernel() { asm("wgmma.fence.sync.aligned;"); })",
           R"(void kernel() { __cuda_ptx_st_async_is_not_supported_before_SM_90__(); })",
       }) {
    const std::string source =
        "extern \"C\" __device__ void __cuda_ptx_st_async_is_not_supported_before_SM_90__();\n"
        "__global__ " +
        kernel;
    CHECK_THAT(errors_of_run(source, "-O1"),
               ContainsSubstring("--device sim:sm_90") && !ContainsSubstring("-rdc"));
  }
}

TEST_CASE("An architecture that the toolkit has dropped is told from one that it never had") {
  CHECK_THAT(errors_of_run("", "-arch=sm_35", 2), ContainsSubstring("dropped sm_35"));
  CHECK_THAT(errors_of_run("", "-arch=sm_99", 2), ContainsSubstring("does not know sm_99"));
}

}  // namespace course::test
