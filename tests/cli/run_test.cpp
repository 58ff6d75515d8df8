#include "cli/run/closed_libraries.hpp"
#include "cli/run/missing_flags.hpp"
#include "cli/run/program.hpp"
#include "harness.hpp"
#include "support/encoding.hpp"

namespace course::test {
namespace {

struct ProgramRun {
  support::Outcome run(const Words& more, const fs::path& file = "fixtures/program.cu") const {
    Words arguments{"run", file, "--report", folder.path() / "report.json"};
    arguments.insert(arguments.end(), more.begin(), more.end());
    return run_course(arguments);
  }
  [[nodiscard]] json report() const {
    return json::parse(support::read_file(folder.path() / "report.json"));
  }

  support::ScratchFolder folder;
};

std::string flags_for(const std::string& user_flags) {
  return support::join(
      cli::program_flags(support::split_words(user_flags), *binary::find_gpu("sm_89")), " ");
}

}  // namespace

TEST_CASE_METHOD(ProgramRun, "A program's output is untouched, and its profile goes to stderr") {
  const auto outcome = run({"--device", "sim:sm_90", "--profile", "--", "fine", "a b", "--json"});
  CHECK(outcome.code == 0);
  CHECK(outcome.out == "9.0 [a b] [--json]");
  CHECK(report().at("findings").empty());
  // 32 threads write 4 bytes each, 32 bytes apart.
  CHECK_THAT(unfolded(outcome.err), ContainsSubstring("writes 128 bytes, and moves 32 sectors"));
}

TEST_CASE_METHOD(ProgramRun, "A finding is reported with its file and line") {
  CHECK(run({"--", "overrun"}).code == 1);
  const json findings = report().at("findings");
  REQUIRE(findings.size() == 1);
  CHECK(findings[0].at("kind") == "out-of-bounds");
  CHECK(findings[0].at("locations")[0] == json{{"file", "fixtures/program.cu"}, {"line", 6}});
}

TEST_CASE_METHOD(ProgramRun, "A program's own status 3 does not mean that it was not simulated") {
  const auto outcome = run({"--nvcc", "-O1 -arch=native", "--", "status-3"});
  CHECK(outcome.code == 1);
  CHECK_THAT(outcome.err, ContainsSubstring("exited with status 3"));
}

TEST_CASE_METHOD(ProgramRun, "An endless kernel is stopped at the time limit") {
  const auto outcome = run({"--timeout", "1", "--", "spin"});
  CHECK(outcome.code == 1);
  CHECK(report().at("ending") == "time-limit");
  CHECK_THAT(report().at("message").get<std::string>(), ContainsSubstring("the kernel spin"));
}

TEST_CASE_METHOD(ProgramRun, "A program that calls the driver runs, with or without -lcuda") {
  support::write_file(folder.path() / "a.cpp",
                      "#include <cuda.h>\nint main() { return cuInit(0); }\n");
  for (const char* flags : {"-lcuda", "-O1"}) {
    CHECK(run({"--device", "sim", "--nvcc", flags}, folder.path() / "a.cpp").code == 0);
  }
}

TEST_CASE_METHOD(ProgramRun, "A program that needs cuDNN is not simulated, and is not wrong") {
  support::write_file(folder.path() / "a.cpp",
                      "extern \"C\" int cudnnGetVersion();\nint main() { cudnnGetVersion(); }\n");
  const auto outcome = run({"--device", "sim"}, folder.path() / "a.cpp");
  CHECK(outcome.code == 3);
  CHECK_THAT(outcome.err, ContainsSubstring("does not simulate cuDNN"));
}

TEST_CASE_METHOD(ProgramRun, "Host code that sets a variable of the GPU is a finding") {
  support::write_file(folder.path() / "a.cu", R"(
    __constant__ const int limits[] = {1, 2};
    namespace settings { __device__ int gain; }
    int main(int count, char**) {
      settings::gain = limits[count];
    })");
  CHECK(run({"--device", "sim"}, folder.path() / "a.cu").code == 1);
  const json findings = report().at("findings");
  REQUIRE(findings.size() == 1);
  CHECK(findings[0].at("kind") == "invalid-pointer");
  CHECK(findings[0].at("locations")[0].at("line") == 5);
  CHECK_THAT(findings[0].at("message"), ContainsSubstring("writes settings::gain"));
}

TEST_CASE_METHOD(ProgramRun,
                 "Beside a GPU a program runs once, unless both devices are asked for") {
  const fs::path log = folder.path() / "log";
  support::write_file(folder.path() / "a.cpp", R"(
    #include <cstdio>
    #include <cstdlib>
    int main(int, char** arguments) {
      std::fputs(std::getenv("COURSE_SIM_GPU") ? "sim " : "gpu ", std::fopen(arguments[1], "a"));
    })");
  const auto runs_on = [&](const std::string& device) {
    fs::remove(log);
    const auto outcome = run_course({"run", folder.path() / "a.cpp", "--device", device, "--", log},
                                    {{"LD_LIBRARY_PATH", COURSE_MOCK_DRIVER_FOLDER}});
    CHECK(outcome.code == 0);
    CHECK_THAT(unfolded(outcome.err), ContainsSubstring("Mock GPU"));
    return support::read_file(log);
  };
  CHECK(runs_on("auto") == "sim ");
  CHECK(runs_on("gpu") == "gpu ");
  CHECK(runs_on("both") == "gpu sim ");
}

TEST_CASE_METHOD(ProgramRun, "A note fails a run only under --strict") {
  support::write_file(folder.path() / "a.cpp", R"(
    #include <cuda_runtime.h>
    int main() {
      char on_host[4096];
      void* unwritten;
      cudaMalloc(&unwritten, sizeof on_host);
      cudaMemcpy(on_host, unwritten, sizeof on_host, cudaMemcpyDeviceToHost);
      cudaFree(unwritten);
    })");
  CHECK(run({"--device", "sim"}, folder.path() / "a.cpp").code == 0);
  CHECK(run({"--device", "sim", "--strict"}, folder.path() / "a.cpp").code == 1);
  CHECK(report().at("findings").empty());
  CHECK(report().at("notes").at(0).at("kind") == "unwritten-copy");
}

TEST_CASE("A build that misses a closed library is told from one that misses anything else") {
  using cli::closed_library_missed;
  CHECK(closed_library_missed("a.cu:1: fatal error: cusparse.h: No such file") == "cuSPARSE");
  CHECK(closed_library_missed("a.cu:1: fatal error: nvml.h: No such file") == "NVML");
  CHECK(closed_library_missed("ld: cannot find -lcufft: No such file") == "cuFFT");
  CHECK_FALSE(closed_library_missed("a.cu:1: fatal error: cuda_runtim.h: No such file"));
  CHECK_FALSE(closed_library_missed("ld: a.cu: undefined reference to `cube(int)'"));
  CHECK_FALSE(closed_library_missed("ld: a.cu: undefined reference to `cufft_helper(int)'"));
}

TEST_CASE("nvcc's messages show which packages and flags a build lacks") {
  using Lacks = std::vector<cli::Lack>;
  using cli::lacks_of_build;
  const auto without_header = [](const std::string& name) {
    return lacks_of_build("a.cu:1:10: fatal error: " + name + ": No such file or directory");
  };
  CHECK(without_header("cublas_v2.h") == Lacks{{"headers", {"-lcublas"}}});
  CHECK(without_header("curand_kernel.h") == Lacks{{"headers"}});
  CHECK(without_header("nvrtc.h") == Lacks{{"nvrtc", {"-lnvrtc"}}});
  CHECK(without_header("mine.h").empty());
  CHECK(lacks_of_build("a.cu:3: undefined reference to `cuInit'\n"
                       "a.cu:4: undefined reference to `cuMemAlloc_v2'\n"
                       "a.cu:5: undefined reference to `cublasLtMatmul'\n") ==
        Lacks{{"", {"-lcuda"}}, {"", {"-lcublasLt"}}});
  CHECK(lacks_of_build("a.cu:3: undefined reference to `cuSquare(int)'").empty());
  CHECK(lacks_of_build("ptxas fatal : Unresolved extern function '_Z4cubei'").empty());
}

TEST_CASE_METHOD(ProgramRun, "A program is C++20, unless it or the user needs C++17") {
  const fs::path file = folder.path() / "a.cpp";
  const auto standard_of = [&](const std::string& code, const Words& options = {}) {
    support::write_file(
        file, "#include <cstdio>\n" + code + R"(int main() { std::printf("%ld", __cplusplus); })");
    return run(options, file).out;
  };
  CHECK(standard_of("") == "202002");
  CHECK(standard_of("int concept;") == "201703");
  CHECK(standard_of("", {"--nvcc", "-DUNUSED", "--nvcc", "-std=c++17", "--nvcc", "-O1"}) ==
        "201703");
}

TEST_CASE_METHOD(ProgramRun, "A compile error is a wrong program") {
  support::write_file(folder.path() / "a b.cu", "#error not today\n");
  const auto outcome = run({}, folder.path() / "a b.cu");
  CHECK(outcome.code == 1);
  CHECK_THAT(outcome.err, ContainsSubstring("not today"));
  CHECK(report().at("ending") == "compile-error");
}

TEST_CASE_METHOD(ProgramRun, "Sources and headers may be saved in any way that an answer may") {
  const auto save = [&](const char* name, std::wstring_view text, const char* encoding) {
    support::write_file(folder.path() / name, support::encode(text, encoding));
    return folder.path() / name;
  };
  save("more headers/one.hpp", L"#pragma once\rconstexpr int\u00A0one = 1;\r", "UTF-8");
  const fs::path header = save("fill.cuh",
                               L"\uFEFF#include \"one.hpp\"\r\n"
                               L"__global__ void fill(int* p) {\r\n"
                               L"  p[threadIdx.x] = one;\r\n}\r\n",
                               "UTF-16BE");
  const fs::path source = save("src/a.cu",
                               LR"(#include <cstdio>
    #include "../fill.cuh"
    #include "../more headers/one.hpp"
    int main() {
      std::printf("%s:%d 1)"
                               L"\u00A0"
                               LR"(000", __FILE__, __LINE__);
      int* p;
      cudaMalloc(&p, 4);
      fill<<<1, 2>>>(p);
      cudaFree(p);
    })",
                               "UTF-16");
  const std::string flags = "-I " + support::shell_quote((folder.path() / "more headers").string());

  const auto outcome = run({"--nvcc", flags}, source);
  CHECK(outcome.out == source.string() + ":5 1\u00A0000");
  CHECK_THAT(outcome.err, ContainsSubstring("3 | p[threadIdx.x] = one;"));
  CHECK_THAT(unfolded(outcome.err), ContainsSubstring("allocated at a.cu:7"));
  const json place = report().at("findings").at(0).at("locations").at(0);
  CHECK(fs::equivalent(place.at("file").get<std::string>(), header));
  CHECK(place.at("line") == 3);

  CHECK_THAT(run_course({"explain", header, "--nvcc", flags}).out,
             ContainsSubstring("\n3 | p[threadIdx.x] = one;"));
}

TEST_CASE_METHOD(ProgramRun, "A full-width space in a program is named with its line") {
  support::write_file(folder.path() / "a.cpp", "int main() {\n\u3000return 0;\n}\n");
  const auto outcome = run({}, folder.path() / "a.cpp");
  CHECK(outcome.code == 1);
  CHECK_THAT(unfolded(outcome.err), ContainsSubstring("a.cpp:2: column 1 has a full-width space"));
}

TEST_CASE_METHOD(ProgramRun, "A program that builds is told of a swallowed line, and of no name") {
  support::write_file(folder.path() / "a.cpp",
                      "int main() {  // \x94\\\n  return 1;\n}\nint データ;\n");
  const auto outcome = run({}, folder.path() / "a.cpp");
  CHECK(outcome.code == 0);
  CHECK_THAT(unfolded(outcome.err),
             ContainsSubstring("a.cpp:1: this comment swallows") && !ContainsSubstring("a.cpp:4"));
}

TEST_CASE_METHOD(ProgramRun, "A name that nvcc's shell would expand never reaches it") {
  const fs::path file = folder.path() / GENERATE("a$b.cu", "a`b`.cu", "a\"b/c.cu", "a,b.cu");
  support::write_file(file, "int main() {}\n");
  const auto outcome = run({}, file);
  CHECK(outcome.code == 2);
  CHECK_THAT(outcome.err, ContainsSubstring("nvcc cannot take"));
}

TEST_CASE_METHOD(ProgramRun, "On an H100, a program has sm_90a with no flag or with its -arch") {
  const fs::path file = folder.path() / "a.cu";
  support::write_file(file, R"(
    __global__ void kernel() { asm volatile("wgmma.fence.sync.aligned;"); }
    int main() { kernel<<<1, 128>>>(); return cudaDeviceSynchronize(); })");
  CHECK(run({"--device", "sim:sm_90"}, file).code == 0);
  CHECK(run({"--device", "sim:sm_90a", "--nvcc", "-arch=sm_90a"}, file).code == 0);
  CHECK(run({"--device", "sim:H100", "--nvcc", "-arch sm_90a"}, file).code == 0);
  const auto plain = run({"--device", "sim:sm_90", "--nvcc", "-arch=sm_90"}, file);
  CHECK(plain.code == 1);
  CHECK_THAT(unfolded(plain.err), ContainsSubstring("exists only in sm_90a"));
}

TEST_CASE("The user's flags for nvcc win, except those that would lose the program") {
  CHECK_THAT(flags_for(""), ContainsSubstring("-arch=sm_89") && ContainsSubstring("-lineinfo"));
  CHECK_THAT(flags_for("-gencode arch=compute_75,code=sm_75"), !ContainsSubstring("sm_89"));
  CHECK_THAT(flags_for("-arch native"), ContainsSubstring("-arch sm_89"));
  CHECK_THAT(flags_for("-G"), !ContainsSubstring("-lineinfo"));
  CHECK_THAT(flags_for("-o mine --cudart=static"),
             !ContainsSubstring("mine") && !ContainsSubstring("static"));
  CHECK_THROWS_WITH(flags_for("-ptx"), ContainsSubstring("no program to run"));
}

}  // namespace course::test
