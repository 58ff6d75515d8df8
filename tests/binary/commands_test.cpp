// `course inspect`, `explain` and `table`, run as a user runs them.
#include <fmt/format.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <nlohmann/json.hpp>

#include "support/files.hpp"
#include "support/scan.hpp"
#include "support/text.hpp"
#include "toolkit.hpp"

namespace course::tests {
namespace {

using Catch::Matchers::ContainsSubstring;

nlohmann::json inspected(const std::filesystem::path& file, Names flags = {},
                         const support::Environment& environment = {}) {
  flags.insert(flags.begin(), {"inspect", file, "--json"});
  const auto outcome = run_course(flags, environment);
  CAPTURE(outcome.err);
  REQUIRE(outcome.ok());
  return nlohmann::json::parse(outcome.out);
}

nlohmann::json choices_for(const std::filesystem::path& file, const std::string& device,
                           const support::Environment& environment = {}) {
  return inspected(file, {"--device", device}, environment).at("gpus").at(0).at("choices");
}

void check_refused(const Names& arguments, const std::string& cause, int code = 2) {
  const auto outcome = run_course(arguments);
  CAPTURE(arguments);
  CHECK(outcome.ending == support::Ending::exited);
  CHECK(outcome.code == code);
  CHECK(outcome.out.empty());
  CHECK_THAT(outcome.err, ContainsSubstring(cause));
}

}  // namespace

TEST_CASE("inspect names each image once, in every kind of file") {
  const auto [flags, kind] = GENERATE(table<std::string, std::string>({
      {"-arch=sm_80", "executable"},
      {"-c -arch=sm_80", "object file"},
      {"-shared -Xcompiler -fPIC -arch=sm_80", "shared library"},
      {"-fatbin -arch=sm_80 --compress-mode=none", "fatbin"},
  }));
  const auto report = inspected(built_with(flags));
  CHECK(report.at("kind") == kind);
  CHECK(report.at("cubins").get<Names>() == Names{"sm_80"});
  CHECK(report.at("ptx").get<Names>() == Names{"compute_80"});
}

TEST_CASE("inspect says what a GPU runs, and the link's empty cubin has no say") {
  const auto program = built_with("-arch=sm_80");
  CHECK(choices_for(program, "sm_86").at(0).at("image") == "sm_80");
  CHECK(choices_for(program, "sm_75").at(0).at("error") == "cudaErrorNoKernelImageForDevice");
  for (const char* device : {"sm_90", "sim:sm_90", "H100", "sm_103", "future"}) {
    const auto choices = choices_for(program, device);
    REQUIRE(choices.size() == 1);
    CHECK(choices.at(0).at("image") == "compute_80");
    CHECK(choices.at(0).at("jit") == true);
  }
  CHECK(choices_for(program, "sm_90", {{"CUDA_DISABLE_PTX_JIT", "1"}}).at(0).at("error") ==
        "cudaErrorJitCompilationDisabled");
  CHECK(inspected(program, {"--device=sm_90", "--driver=12.4"})["gpus"][0]["runs"] == false);
}

TEST_CASE("inspect shows when only some of a file's kernels run on a GPU") {
  const auto file = saved_as(
      "mixed.fatbin", support::read_file(built_with("-fatbin -arch=compute_80 -code=sm_80")) +
                          support::read_file(built_with("-fatbin -arch=compute_80")));
  CHECK(inspected(file, {"--device=sm_86"})["gpus"][0]["runs"] == true);
  CHECK(inspected(file, {"--device=sm_90"})["gpus"][0]["runs"] == false);
  CHECK(choices_for(file, "sm_90").size() == 2);
  CHECK_THAT(run_course({"inspect", file, "--device=sm_90"}).out, ContainsSubstring("Only the"));

  const auto on_turing = choices_for(file, "sm_75");
  REQUIRE(on_turing.size() == 1);
  CHECK(on_turing.at(0).at("fatbins") == 2);
  CHECK(on_turing.at(0).at("reason") == "no image fits 7.5");
}

TEST_CASE("inspect shows an -rdc object that is left out when the driver links PTX") {
  saved_as("with-ptx.o", support::read_file(built_with("-c -arch=sm_80 -rdc=true")));
  saved_as("bare.cu", "__global__ void bare() {}\n");
  output_of({"nvcc", "-dc", "-arch=compute_80", "-code=sm_80", "bare.cu"});
  output_of({"nvcc", "-arch=sm_80", "with-ptx.o", "bare.o", "-o", "partial"});
  CHECK(inspected("partial", {"--device=sm_86"})["gpus"][0]["runs"] == true);
  const auto on_hopper = inspected("partial", {"--device=sm_90"})["gpus"][0];
  CHECK(on_hopper.at("runs") == false);
  CHECK(on_hopper.at("choices").at(0).at("image") == "compute_80");
  CHECK(on_hopper.at("choices").at(1).at("error") == "cudaErrorSymbolNotFound");
  CHECK(inspected(built_with("-arch=compute_80 -rdc=true"),
                  {"--device=sm_90"})["gpus"][0]["runs"] == true);
}

TEST_CASE("inspect's text fits the page and names kernels, GPUs and reasons") {
  saved_as("program", support::read_file(built_with("-arch=sm_80")));
  const auto text = run_course({"inspect", "program"}).out;
  for (const char* part : {"twice", "RTX 3090", "also runs on later 8.x", "compute_80 JIT"}) {
    CHECK_THAT(text, ContainsSubstring(part));
  }
  for (const auto& line : support::lines_of(text)) CHECK(line.size() <= 80);
}

TEST_CASE("a program with no device code is no error") {
  const auto report = inspected(COURSE_PROGRAM);
  CHECK(report.at("cubins") == nlohmann::json::array());
  CHECK(report.at("ptx") == nlohmann::json::array());
}

TEST_CASE("inspect names the cause when it cannot read a file") {
  const std::string object = support::read_file(built_with("-c -arch=sm_80"));
  check_refused({"inspect", "absent"}, "No such file");
  check_refused({"inspect", "."}, "it is a folder");
  check_refused({"inspect", "/dev/zero"}, "not a regular file");
  check_refused({"inspect", saved_as("empty", "")}, "it is empty");
  check_refused({"inspect", program_source("small.cu")}, "it is not an executable");
  check_refused({"inspect", saved_as("cut", object.substr(0, object.size() / 2)), "--json"}, "cut");
  check_refused({"inspect", saved_as("whole", object), "--device=sm_x"}, "is not a GPU");
  check_refused({"inspect", "whole", "--driver=new"}, "is not a CUDA version");
}

TEST_CASE("inspect holds a program to what a driver of the given version can do") {
  const auto program = built_with("-arch=sm_80");
  const auto cubin = built_with("-cubin -arch=sm_80");
  const auto outcome = [](const std::filesystem::path& file, const std::string& device, int major,
                          int minor) {
    const auto version = fmt::format("--driver={}.{}", major, minor);
    const auto choice = inspected(file, {"--device", device, version})["gpus"][0]["choices"][0];
    return choice.at(choice.at("image").is_null() ? "error" : "image").get<std::string>();
  };
  const int toolkit = std::stoi(std::string(support::after(output_of({"nvcc", "-V"}), "release ")));
  CHECK(outcome(program, "sm_86", toolkit, 0) == "sm_80");
  CHECK(outcome(cubin, "sm_86", toolkit, 0) == "sm_80");
  CHECK(outcome(program, "sm_86", toolkit - 1, 4) == "cudaErrorInsufficientDriver");
  CHECK(outcome(cubin, "sm_86", toolkit - 1, 4) == "cudaErrorInvalidKernelImage");

  const auto old_ptx = saved_as("old.ptx", ".version 6.0\n.target sm_60\n.entry k() { ret; }\n");
  CHECK(outcome(old_ptx, "sm_90", 11, 8) == "compute_60");
  CHECK(outcome(old_ptx, "sm_90", 11, 7) == "cudaErrorNoDevice");
  CHECK(outcome(old_ptx, "sm_120", 12, 4) == "cudaErrorNoDevice");
  CHECK(outcome(old_ptx, "sm_61", 13, 0) == "compute_60");
  CHECK(outcome(old_ptx, "sm_61", 13, 1) == "cudaErrorNoDevice");
}

TEST_CASE("inspect refuses a cubin or a PTX file that is cut short, or that ptxas refuses") {
  const std::string cubin = support::read_file(built_with("-cubin -arch=sm_80"));
  for (const std::size_t lost : {1, 56, 200}) {
    check_refused({"inspect", saved_as("lost.cubin", cubin.substr(0, cubin.size() - lost))},
                  "cut short");
  }
  const std::string ptx = support::read_file(built_with("-ptx -arch=sm_80"));
  CHECK(inspected(saved_as("whole.ptx", ptx), {"--device=sm_86"})["gpus"][0]["runs"] == true);
  for (const std::size_t end : {ptx.find(".entry") + 4, ptx.find(".param") + 9,
                                ptx.find("ld.param") + 12, ptx.rfind('}')}) {
    check_refused({"inspect", saved_as("lost.ptx", ptx.substr(0, end))}, "damaged");
  }
  check_refused({"inspect", saved_as("typo.ptx", support::replace_all(ptx, "ret;", "rte;"))},
                "not valid PTX");
}

TEST_CASE("inspect shows a symbol that expands without bound as it is") {
  // Each parameter is a pair of the one before it, so the name doubles 34 times.
  std::string symbol = "_Z1k1PIiiE";
  for (const char earlier : std::string_view("0123456789ABCDEFGHIJKLMNOPQRSTUVWX")) {
    symbol += fmt::format("S_IS{0}_S{0}_E", earlier);
  }
  const auto file =
      saved_as("crafted.ptx", fmt::format(".version 7.0\n.target sm_80\n.entry _Z1ai() {{ ret; }}\n"
                                          ".entry {}() {{ ret; }}\n",
                                          symbol));
  const auto kernels = inspected(file)["images"][0]["kernels"];
  CHECK(kernels.at(0).at("name") == "a(int)");
  CHECK(kernels.at(1).at("name") == symbol);
  CHECK_THAT(run_course({"inspect", file}).out, ContainsSubstring(symbol));
}

TEST_CASE("inspect names a template whose symbol is too long for the demangler") {
  const auto file = saved_as(
      "long.ptx",
      fmt::format(".version 7.0\n.target sm_80\n.entry _ZN3lib4gemmIJ{}EEEvv() {{ ret; }}\n",
                  std::string(1100, 'i')));
  CHECK(inspected(file)["images"][0]["kernels"].at(0).at("name") == "lib::gemm<...>");
}

TEST_CASE("explain puts each instruction under its source line, with resources and glosses") {
  const std::string name = "a $(file) é.cu";
  saved_as(name, support::read_file(program_source("varied.cu")));
  const auto outcome = run_course({"explain", name, "--arch", "sm_90", "--kernel", "reverse"});
  CAPTURE(outcome.err);
  REQUIRE(outcome.ok());
  const auto from = outcome.out.find("// inlined");
  REQUIRE(from != std::string::npos);
  const auto section = outcome.out.substr(from, outcome.out.find(" | ", from) - from);
  CHECK_THAT(section, ContainsSubstring("mul.f32") && ContainsSubstring("FMUL"));
  CHECK_THAT(outcome.out, ContainsSubstring("256 bytes of shared memory") &&
                              ContainsSubstring("float multiply") && !ContainsSubstring("crowded"));
}

TEST_CASE("explain tells spills from an indexed array") {
  const auto text =
      run_course({"explain", program_source("varied.cu"), "--nvcc", "-maxrregcount=24"}).out;
  CHECK_THAT(text, ContainsSubstring("160 bytes of local memory per thread; spills: 0 bytes"));
  const auto crowded = text.substr(text.find("crowded("), 200);
  CHECK_THAT(crowded, ContainsSubstring("24 registers") && !ContainsSubstring("spills: 0"));
}

TEST_CASE("explain tells a wrong program from a wrong command") {
  saved_as("broken.cu", "__global__ void k() {\n  nonsense;\n}\n");
  check_refused({"explain", "broken.cu"}, "broken.cu(2)", 1);
  check_refused({"explain", "absent.cu"}, "absent.cu");
  check_refused({"explain", program_source("small.cu"), "--arch=sm_20"}, "Unsupported gpu");
  check_refused({"explain", "small.cu", "--kernel=thrice"}, "It has twice");
}

TEST_CASE("table prints Markdown") {
  CHECK_THAT(run_course({"table", "gpus"}).out, ContainsSubstring("| `sm_86` | RTX 3090 | Ampere"));
  CHECK_THAT(run_course({"table", "sass"}).out, ContainsSubstring("| `FFMA` |"));
  CHECK_THAT(run_course({"table", "ptx"}).out, ContainsSubstring("| `ld.global` |"));
  check_refused({"table", "other"}, "gpus, sass or ptx");
}

}  // namespace course::tests
