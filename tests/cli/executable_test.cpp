// `course run` on a program that is built already, and on files that are no program.
#include <elf.h>

#include "harness.hpp"
#include "toolchain/tools.hpp"

namespace course::test {
namespace {

void expect_refusal(const Words& arguments, int code, const std::string& words) {
  const auto outcome = run_course(arguments);
  CHECK(outcome.code == code);
  CHECK_THAT(unfolded(outcome.err), ContainsSubstring(words));
}

fs::path write_program(const fs::path& file, const std::string& bytes) {
  support::write_file(file, bytes, false);
  fs::permissions(file, fs::perms::owner_all);
  return file;
}

}  // namespace

TEST_CASE("A built program runs as it is, or is told how to rebuild") {
  const support::ScratchFolder folder;
  const auto nvcc = [&](const std::string& arguments) {
    REQUIRE(support::run(toolchain::nvcc(support::split_words(arguments), folder.path())).ok());
  };
  support::write_file(folder.path() / "a.cu", R"(
    __global__ void fill(int* values) { values[threadIdx.x] = 1; }
    int main(int count, char**) {
      int* values;
      cudaMalloc(&values, 4 * sizeof(int));
      fill<<<1, 3 + count>>>(values);
      return cudaFree(values);
    })");
  nvcc("-c a.cu");
  nvcc("a.o -cudart shared -o shared");
  nvcc("a.o -o static");
  nvcc("a.cu -cudart shared -gencode arch=compute_86,code=sm_86 -o without-ptx");
  const fs::path shared = folder.path() / "shared";

  CHECK(run_course({"run", shared}).code == 0);
  const auto overrun = run_course({"run", shared, "--", "one more thread"});
  CHECK(overrun.code == 1);
  CHECK_THAT(overrun.err, ContainsSubstring("out-of-bounds") && ContainsSubstring("-lineinfo"));
  expect_refusal({"run", folder.path() / "static"}, 3, "Rebuild with `nvcc -cudart shared");
  expect_refusal({"run", folder.path() / "without-ptx"}, 3, "without their PTX");

  const auto needing = [&](const std::string& old_library, const std::string& library) {
    return write_program(folder.path() / "changed",
                         support::replace_all(support::read_file(shared), old_library, library));
  };
  expect_refusal({"run", needing("libcudart.so.1", "libcudart.so.9")}, 3, "another version");
  expect_refusal({"run", needing("libc.so.6", "libq.so.6")}, 2, "needs libq.so.6");
}

TEST_CASE("dlsym's RTLD_NEXT starts from its caller, though the simulator stands in front of it") {
  const support::ScratchFolder folder;
  // The simulator comes next after the program, and so has the malloc that everyone uses.
  support::write_file(folder.path() / "a.cpp", R"(
    #include <dlfcn.h>
    int main() { return dlsym(RTLD_NEXT, "malloc") != dlsym(RTLD_DEFAULT, "malloc"); })");
  CHECK(run_course({"run", folder.path() / "a.cpp", "--nvcc", "-ldl"}).code == 0);
}

TEST_CASE("Neither `plain` nor a run on a GPU has the simulator's folders on the loader's path") {
  const std::string ours = (cli::build_folder() / "lib").string();
  const auto plain = run_course({"shell", "-c", "plain printenv LD_LIBRARY_PATH"},
                                {{"LD_LIBRARY_PATH", "/opt/mine"}});
  CHECK_THAT(plain.out, ContainsSubstring("/opt/mine") && !ContainsSubstring(ours));

  const auto on_gpu = run_course(
      {"run", support::find_program("printenv").value(), "--device", "gpu", "--",
       "LD_LIBRARY_PATH"},
      {{"LD_LIBRARY_PATH", COURSE_MOCK_DRIVER_FOLDER ":" + ours + "/simulated:" + ours}});
  CHECK(on_gpu.out == COURSE_MOCK_DRIVER_FOLDER "\n");
}

TEST_CASE("A file that cannot be run gets a message that says what it is") {
  const support::ScratchFolder folder;
  const fs::path file = folder.path() / "file";
  const std::string program = support::read_file(support::find_program("true").value());
  std::string foreign = program;
  foreign[offsetof(Elf64_Ehdr, e_machine)] = static_cast<char>(EM_RISCV);

  expect_refusal({"run", write_program(file, foreign)}, 2, "built for another processor");
  expect_refusal({"run", write_program(file, program.substr(0, 200))}, 2, "cut short");
  expect_refusal({"run", write_program(file, "#!/bin/sh\n")}, 2, "is a script");
  expect_refusal({"run", write_program(file, "")}, 2, "is neither a source file");
  expect_refusal({"run", folder.path()}, 2, "is a folder");

  write_program(file, program);
  expect_refusal({"run", file, "--nvcc", "-G"}, 2, "is built already");
  expect_refusal({"run", file, "--with", "scipy"}, 2, "for a Python script");
  expect_refusal({"run", file, "fixtures/program.cu"}, 2, "runs alone");
  fs::permissions(file, fs::perms::owner_read);
  expect_refusal({"run", file}, 2, "chmod +x");
}

TEST_CASE("A package that the simulator cannot serve is refused before anything is fetched") {
  const support::ScratchFolder folder;
  support::write_file(folder.path() / "a.py", "");
  expect_refusal({"run", "--with", "cupy=13", folder.path() / "a.py"}, 3, "not simulate CuPy");
}

}  // namespace course::test
