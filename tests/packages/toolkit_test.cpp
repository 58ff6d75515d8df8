// Programs that need parts of the toolkit which are fetched on first use.
#include "cli/fetched.hpp"
#include "reported_run.hpp"

namespace course::test {

// Philox4x32-10 of a zero counter and key, from the known answers of Random123.
constexpr const char* first_of_philox = "6627e8d5\n";

TEST_CASE("cuRAND's device API, NVTX and the profiler's header need no flags, and allow them") {
  const ReportedRun run({"programs/headers.cu", "--nvcc", GENERATE("", "-lcurand -lnvToolsExt")});
  CHECK(run.code == 0);
  CHECK(run.out == first_of_philox);
}

TEST_CASE("A mistake that shows inside a fetched header has the line of the call") {
  const ReportedRun run({"programs/headers.cu", "--", "one state too few"});
  CHECK(run.listed("findings") == Words{"out-of-bounds headers.cu:12"});
}

TEST_CASE("why names cuBLAS for the elements that it wrote last, and the kernel for the others") {
  const auto scaled = run_course({"why", "programs/scaled.cu", "out[20]"});
  CHECK(support::contains(scaled.out, "out[20] is 21"));
  CHECK(support::contains(scaled.out, "computed by cublasSscal"));
  const auto filled = run_course({"why", "programs/scaled.cu", "out[5]"});
  CHECK(support::contains(filled.out, "out[5] is 7"));
  CHECK(support::contains(filled.out, "scaled.cu:4"));
}

TEST_CASE("cuRAND's host API is not simulated") {
  const auto run = run_text("a.cpp", R"(
    #include <curand.h>
    int main() {
      curandGenerator_t generator;
      return curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT);
    })");
  CHECK(run.code == 3);
  CHECK_THAT(run.err, ContainsSubstring("does not simulate cuRAND's host API"));
}

TEST_CASE("A program finds cuBLAS, NVRTC and the driver with no flags") {
  const ReportedRun run({"programs/libraries.cpp"});
  CHECK(run.code == 0);
  CHECK(run.out == "0 0 0 0\n");
}

TEST_CASE("In the shell, nvcc and its programs find what has been fetched") {
  cli::fetch("headers");
  cli::fetch("nvrtc");
  const support::ScratchFolder folder;
  const auto outcome = run_course(
      {"shell", "-c",
       R"(nvcc programs/libraries.cpp -lcuda -lnvrtc -lcublas -lcublasLt -o "$OUT" && "$OUT")"},
      {{"OUT", folder.path() / "a.out"}});
  CHECK(outcome.out == "0 0 0 0\n");
}

TEST_CASE("A built program meets the stand-ins, even if its RPATH leads to other libraries") {
  const support::ScratchFolder folder;
  support::write_file(folder.path() / "a.cpp",
                      "#include <cuda.h>\nint main() { return cuInit(0); }");
  support::write_file(folder.path() / "other.cpp", "extern \"C\" int cuInit(int) { return 100; }");
  support::Process build =
      course_process({"shell", "-c",
                      "nvcc -shared other.cpp -o libcuda.so.1 && "
                      "nvcc a.cpp -lcuda -Xlinker=--disable-new-dtags,-rpath,$PWD"});
  build.folder = folder.path();
  REQUIRE(support::run(build).ok());
  CHECK(ReportedRun({folder.path() / "a.out"}).code == 0);
}

}  // namespace course::test
