// The CMake project. It is really built, and its program is inspected and run.
#include "built_program.hpp"

using namespace shipping;

namespace {

// Runs CMake's configure step with these further options, and then `afterwards`.
Built cmake(const std::string& options, const std::string& afterwards, const Files& files) {
  const std::string script = fmt::format(
      "cmake -S . -B out -G Ninja -DCMAKE_CUDA_FLAGS=-lineinfo -DCMAKE_CUDA_RUNTIME_LIBRARY=Shared "
      "{} >/dev/null && {}",
      options, afterwards);
  return build_cached({"env", "-u", "CUDAARCHS", "sh", "-c", script}, files);
}

// What CMake finds out about the compilers, which takes it twice as long as the build. It writes
// one file for each language, and reads that back where a project enables the language. That is
// also where it would have picked an architecture, so the file for CUDA is made to do the same.
Files compilers_known_to_cmake() {
  const std::string version = run_tool({"cmake", "--version"}).out;  // A part of the cache's key
  const Built probe = cmake("", "true", {{"version.txt", version}, {"CMakeLists.txt", R"cmake(
cmake_minimum_required(VERSION 3.25)
project(probe LANGUAGES CXX CUDA)
file(APPEND "${CMAKE_BINARY_DIR}/CMakeFiles/${CMAKE_VERSION}/CMakeCUDACompiler.cmake" "
if(\"\${CMAKE_CUDA_ARCHITECTURES}\" STREQUAL \"\")
  set(CMAKE_CUDA_ARCHITECTURES ${CMAKE_CUDA_ARCHITECTURES} CACHE STRING \"\")
endif()
")
)cmake"}});
  REQUIRE_OR_SAY(probe.outcome.ok(), "CMake cannot use nvcc here. Try `make doctor`.\n{}",
                 first_lines(probe.outcome.out));
  Files files;
  for (const auto& entry : fs::recursive_directory_iterator(probe.folder / "out/CMakeFiles")) {
    if (entry.path().extension() != ".cmake") continue;
    files[entry.path().lexically_relative(probe.folder)] = support::read_file(entry);
  }
  return files;
}

Built cmake_project(const std::string& options, const std::string& afterwards) {
  Files files = project("CMakeLists.txt");
  files.merge(compilers_known_to_cmake());
  return cmake(
      "-DCMAKE_PLATFORM_INFO_INITIALIZED=1 -DCMAKE_EXECUTABLE_FORMAT=ELF "
      "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON " +
          options,
      afterwards, files);
}

// The simulator can stand in only for the shared runtime, so CUDA::cudart_static is pointed at
// that.
Built build_cmake_project() {
  return cmake_project("", R"sh(
if grep -q 'libcudart_static' out/build.ninja; then
  shared=$(sed -n 's/^CUDA_cudart_LIBRARY:FILEPATH=//p' out/CMakeCache.txt)
  cmake -S . -B out "-DCUDA_cudart_static_LIBRARY=$shared" >/dev/null
fi && cmake --build out -- --quiet)sh");
}

// The command that compiles one of the sources.
std::string compile_command(const Built& built, const std::string& source) {
  Words commands =
      support::lines_of(support::read_file(built.folder / "out/compile_commands.json"));
  std::erase_if(commands, [&](const std::string& line) {
    return !support::contains(line, "\"command\":") || !support::contains(line, source + ".o");
  });
  REQUIRE_OR_SAY(commands.size() == 1,
                 "{} is compiled {}. It belongs to one target, and `brighten` links `kernels`.",
                 source, support::counted(commands.size(), "time"));
  return commands[0];
}

void require_library_under_plain_program(const Built& built) {
  const fs::path library = made(built, "out/libkernels.a", "cmake --build");
  REQUIRE_OR_SAY(!binary::read_binary(library).images_with("brighten_kernel").empty(),
                 "The library `kernels` does not hold the kernel of brighten.cu.");
  const std::string members = support::read_file(library);
  REQUIRE_OR_SAY(
      support::contains(members, "batch.cpp.o") && !support::contains(members, "main.cpp.o"),
      "The library `kernels` should hold batch.cpp, and leave main.cpp to the program.");
  REQUIRE_OR_SAY(support::contains(compile_command(built, "brighten.cu"), "++20"),
                 "brighten.cu is not compiled as C++20. CUDA has its own CMAKE_CUDA_STANDARD.");
  REQUIRE_OR_SAY(!support::contains(compile_command(built, "main.cpp"), " -x cu "),
                 "main.cpp is compiled as CUDA. The program should be plain C++.");
}

void require_users_choice() {
  const Built configured = cmake_project("-DCMAKE_CUDA_ARCHITECTURES=75-real", "true");
  REQUIRE_OR_SAY(configured.outcome.ok(),
                 "CMake fails with -DCMAKE_CUDA_ARCHITECTURES=75-real.\n{}",
                 first_lines(configured.outcome.out));
  const std::string command = compile_command(configured, "brighten.cu");
  REQUIRE_OR_SAY(support::contains(command, "sm_75") && !support::contains(command, "sm_80") &&
                     !support::contains(command, "sm_90"),
                 "A user who gives -DCMAKE_CUDA_ARCHITECTURES=75-real still gets your choice.\n"
                 "Set yours inside if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES).");
}

}  // namespace

TEST_CASE_METHOD(Check, "CMake builds a kernel library under a C++ main", "[cmake][step:2][slow]") {
  const Built built = build_cmake_project();
  const std::string& output = built.outcome.out;
  std::string_view advice;
  if (support::contains(output, "CUDA::cudart")) {
    advice = "CUDA::cudart exists only after find_package(CUDAToolkit).";
  } else if (support::contains(output, "cuda_runtime_api.h")) {
    advice = "A .cpp file gets CUDA's headers from CUDA::cudart. Link it PUBLIC to pass them on.";
  } else if (support::contains(output, "undefined reference")) {
    advice = "CMake ignores .cu files unless CUDA is among the project's languages.";
  }
  // A compiler's own message comes after the long command that CMake repeats.
  Words lines = support::lines_of(output);
  std::erase_if(lines, [](const std::string& line) { return line.size() > 200; });
  REQUIRE_OR_SAY(built.outcome.ok(), "The CMake project does not build.\n{}\n{}",
                 first_lines(support::join(lines, "\n")), advice);

  require_library_under_plain_program(built);
  const fs::path program = made(built, "out/brighten", "cmake --build");
  require_images(program, {"sm_80", "sm_90", "compute_90"},
                 "In CMAKE_CUDA_ARCHITECTURES, 80 is a cubin and PTX, and 80-real the cubin "
                 "alone. A default must be set before project(), which otherwise picks its own.");
  REQUIRE_OR_SAY(support::contains(support::read_file(program), "libcudart.so"),
                 "The program has its own copy of the runtime, which the simulator cannot stand in "
                 "for. That is a sound choice, but here link CUDA::cudart.");
  for (const char* gpu : {"sm_86", "future"}) require_runs(program, gpu);
  require_users_choice();
}
