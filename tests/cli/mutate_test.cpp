#include "cli/mutate/mutants.hpp"
#include "harness.hpp"

namespace course::test {
namespace {

Words names_of(const std::string& file, const std::string& solution,
               const std::string& starter = "") {
  Words names;
  for (const cli::Mutant& mutant : cli::mutants_of(file, solution, starter)) {
    names.push_back(mutant.name.substr(file.size() + 2));
  }
  return names;
}

}  // namespace

TEST_CASE("Operators, constants, conditions and statements are mutated") {
  CHECK(
      names_of("a.cu", "{\n  if (i < n) x[i] += 1.5f;\n  __syncthreads();\n  int y = 0xff;\n}\n") ==
      Words{"[drop if (i < n) x[i] += 1.5f;]", "if ([i < n -> true]) x[i] += 1.5f;",
            "if (i [< -> <=] n) x[i] += 1.5f;", "if (i < n) x[i] [+= -> =] 1.5f;",
            "if (i < n) x[i] += [1.5f -> 2.5f];", "[drop __syncthreads();]",
            "int y = [0xff -> 0xfe];"});
}

TEST_CASE("Comments, strings, directives, templates and pointers are not mutated") {
  CHECK(
      names_of("a.cu", "#pragma unroll 4\n// a + 1\n/* b - 2 */ const T<int>* p = f(\"c * 3\");\n")
          .empty());
}

TEST_CASE("Inline PTX loses its modifiers") {
  const Words names = names_of("a.cu", "{\n  asm(\"max.NaN.f32 %0;\" : \"=f\"(v.x));\n}\n");
  REQUIRE(names.size() == 3);
  CHECK(names[1] == "asm(\"max[drop .NaN].f32 %0;\" : \"=f\"(v.x));");
}

TEST_CASE("Of the starter's own lines, only launches are mutated") {
  const std::string program = "{\n  int a = b + c;\n  k<<<grid, block>>>(a);\n}\n";
  CHECK(names_of("a.cu", program, program) ==
        Words{"k<<<[grid -> 1], block>>>(a);", "k<<<[grid -> at most 65535 wide], block>>>(a);",
              "k<<<grid, [block -> 32]>>>(a);"});
}

TEST_CASE("Mutants of equal lines have different names, and each changes its own line") {
  const auto mutants = cli::mutants_of("a.cu", "{\n  f();\n  f();\n}\n", "");
  REQUIRE(mutants.size() == 2);
  CHECK(mutants[1].name == "a.cu: [drop f();] (2)");
  CHECK(mutants[1].line == 3);
  CHECK(mutants[1].text == "{\n  f();\n  \n}\n");
}

TEST_CASE("Only a change inside a function of the GPU alone keeps the host's code") {
  const auto keeps_host_code = [](const std::string& text) {
    const auto mutants = cli::mutants_of("a.cu", text, "");
    REQUIRE(mutants.size() == 1);
    return mutants.front().keeps_host_code;
  };
  CHECK(keeps_host_code("__global__ void k(int* p) { for (;;) { *p = 7; } }"));
  CHECK(keeps_host_code("struct S { __device__ int f() { return 7; } };"));
  CHECK_FALSE(keeps_host_code("__global__ void k() {} int f() { return 7; }"));
  CHECK_FALSE(keeps_host_code("__global__ void k(); int f() { return 7; }"));
  CHECK_FALSE(keeps_host_code("__global__ void __launch_bounds__(7) k() {}"));
  CHECK_FALSE(keeps_host_code("__host__ __device__ int f() { return 7; }"));
  CHECK_FALSE(keeps_host_code("constexpr __device__ int f() { return 7; }"));
  CHECK_FALSE(keeps_host_code("__device__ int table[] = {7};"));
}

TEST_CASE("A script or a sheet loses lines, flags and items") {
  CHECK(names_of("answers.txt", "# a - 1\nnvcc -c a.cu\ngpus = T4, A100\ncount = 3\n") ==
        Words{"[drop nvcc -c a.cu]", "nvcc [drop -c] a.cu", "[drop gpus = T4, A100]",
              "gpus = [drop T4], A100", "gpus = T4, [drop A100]", "[drop count = 3]",
              "count = [3 -> 4]"});
}

TEST_CASE("mutate reports killed and equivalent mutants") {
  const auto outcome = run_course({"mutate", "01", "--json", "--only", "[drop CUDA_CHECK(cudaDev"});
  const json lesson = json::parse(outcome.out).at("lessons").at(0);
  CHECK(outcome.ok());
  CHECK(lesson.at("mutants") == 1);
  CHECK(lesson.at("survivors").at(0).at("equivalent") == true);

  const auto killed = run_course({"mutate", "01", "--only", "a[i] [+ -> -] b[i]"});
  CHECK(killed.ok());
  CHECK_THAT(killed.out, ContainsSubstring("1 mutant: 1 fail a check"));
}

}  // namespace course::test
