// The Makefile and the CMake project: each is really run, and what it builds is inspected and run.
#include "grading/grading.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

#include <algorithm>

using namespace course;
using namespace course::grading;
namespace fs = std::filesystem;

namespace {

using Files = std::map<std::string, std::string>;
using Words = std::vector<std::string>;

// One build file of the answer, with the starter's sources, so that a change to another of the
// answer's files neither breaks this build nor repeats it.
Files project(const std::string& build_file) {
  Files files{{build_file, answer_text(build_file)}};
  for (const char* name : {"brighten.cu", "brighten.hpp", "batch.cpp", "main.cpp"}) {
    files[name] = support::read_file(checks_folder() / "starter" / name);
  }
  return files;
}

std::string nvidia_smi(std::string_view capability) {
  return fmt::format(
      "#!/bin/sh\ncase \"$*\" in *noheader*) ;; *) echo compute_cap ;; esac\necho {}\n",
      capability);
}

enum class Flags { plain, for_simulator };

// Runs make on a machine whose nvidia-smi reports this compute capability.
Built make(const Words& arguments, Flags flags = Flags::plain,
           std::string_view capability = "8.9") {
  Files files = project("Makefile");
  files["bin/nvidia-smi"] = nvidia_smi(capability);
  Words argv{
      "env",
      "MAKEFLAGS=",  // Those of `make lesson-08` itself
      "MAKELEVEL=",
      flags == Flags::plain ? "NVCC_APPEND_FLAGS=" : "NVCC_APPEND_FLAGS=-lineinfo -cudart shared",
      "sh",
      "-c",
      "chmod +x bin/nvidia-smi && PATH=$PWD/bin:$PATH exec make \"$@\"",
      "make"};
  argv.insert(argv.end(), arguments.begin(), arguments.end());
  Built built = build_cached(argv, files);
  REQUIRE_OR_SAY(built.outcome.ok(), "`make {}` failed.\n{}", support::join(arguments, " "),
                 last_lines(built.outcome.out));
  return built;
}

fs::path made(const Built& built, const fs::path& file, std::string_view command) {
  REQUIRE_OR_SAY(fs::is_regular_file(built.folder / file), "`{}` did not make {}.", command,
                 file.string());
  return built.folder / file;
}

fs::path build_profile(const std::string& profile) {
  return made(make({"PROFILE=" + profile}, Flags::for_simulator), "out/" + profile + "/brighten",
              "make PROFILE=" + profile);
}

// Host flags leave no certain mark on a program, so these are looked for in make's commands.
void require_host_flag(const std::string& profile, const Words& spellings, std::string_view why) {
  const Words words =
      support::fields_of(make({"-n", "PROFILE=" + profile}).outcome.out, " \n\t,='\"");
  const std::string commands = " " + support::join(words, " ") + " ";
  const auto given = [&](const std::string& flag) {
    return support::contains(commands, " " + flag + " ");
  };
  REQUIRE_OR_SAY(std::ranges::any_of(spellings, given), "The {} profile lacks {}, {}.", profile,
                 spellings.front(), why);
}

void require_optimized_host(const std::string& profile, const std::string& level) {
  require_host_flag(profile, {level, "-O2", "-O3", "-O 2", "-O 3", "--optimize"},
                    "without which nvcc does not optimize the host's code");
}

// The images that hold the kernel are just these. Returns them.
std::vector<binary::Image> require_images(const fs::path& program, const Words& wanted,
                                          std::string_view advice) {
  const auto images = binary::read_binary(program).images_with("brighten_kernel");
  Words names;
  for (const binary::Image& image : images) names.push_back(image.name());
  const std::string holds = names.empty() ? "nothing" : support::listed(names);
  for (const std::string& name : wanted) {
    REQUIRE_OR_SAY(std::ranges::count(names, name) > 0, "The kernel lacks {}: it has {}.\n{}", name,
                   holds, advice);
  }
  for (const std::string& name : names) {
    REQUIRE_OR_SAY(std::ranges::count(wanted, name) > 0,
                   "The kernel has a needless {}: it should have only {}.\n{}", name,
                   support::listed(wanted), advice);
  }
  return images;
}

void require_fast_and_exact(const std::vector<binary::Image>& images) {
  for (const binary::Image& image : images) {
    REQUIRE_OR_SAY(!image.debug, "The kernel is built with -G, which turns its optimization off.");
    REQUIRE_OR_SAY(
        image.kind != binary::ImageKind::ptx || !support::contains(image.contents(), ".ftz"),
        "The kernel flushes tiny numbers to zero (.ftz in its PTX).\n"
        "-use_fast_math changes results, so it is no routine flag for a release.");
  }
}

void require_runs(const fs::path& program, const std::string& gpu,
                  const support::Environment& environment = {}) {
  const auto run = run_on({gpu, "", "", environment}, {program});
  REQUIRE_OR_SAY(run.ok() && support::contains(run.out, ": 0 0.25 0.5 1\n"),
                 "On a simulated {}, the program did not brighten its pixels.\n{}", gpu,
                 first_lines(run.out + run.err));
}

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

Built build_cmake_project() {
  Files files = project("CMakeLists.txt");
  files.merge(compilers_known_to_cmake());
  return cmake(
      "-DCMAKE_PLATFORM_INFO_INITIALIZED=1 -DCMAKE_EXECUTABLE_FORMAT=ELF "
      "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON",
      "cmake --build out -- --quiet", files);
}

}  // namespace

TEST_CASE_METHOD(Check, "dev: debuggable, for the GPU that nvidia-smi reports", "[dev][step:1]") {
  REQUIRE_OR_SAY(make({"-n", "PROFILE=dev"}).outcome.out !=
                     make({"-n", "PROFILE=dev"}, Flags::plain, "7.5").outcome.out,
                 "The commands stay the same when nvidia-smi reports another GPU.\n"
                 "Ask it with $(shell ...), so that any machine gets its own architecture.");
  const fs::path program = build_profile("dev");
  const auto images = binary::read_binary(program).images_with("brighten_kernel");
  const bool with_ptx = std::ranges::count(images, "compute_89", &binary::Image::name) > 0;
  require_images(program, with_ptx ? Words{"sm_89", "compute_89"} : Words{"sm_89"},
                 "Here nvidia-smi reported 8.9.");
  REQUIRE_OR_SAY(std::ranges::all_of(images, &binary::Image::debug),
                 "The kernel has no debug information. -g is for the host; the device's is -G.");
  require_host_flag("dev", {"-g", "--debug"}, "the host's debug information");
  require_runs(program, "sm_89");
}

TEST_CASE_METHOD(Check, "release: seven cubins, and PTX for the future",
                 "[release][step:1][slow]") {
  const fs::path program = build_profile("release");
  require_fast_and_exact(require_images(
      program, {"sm_75", "sm_80", "sm_86", "sm_89", "sm_90", "sm_100", "sm_120", "compute_120"},
      "Each image takes a -gencode, as in lesson 06. Only the newest is needed as PTX."));
  require_optimized_host("release", "-O3");
  for (const char* gpu : {"sm_75", "sm_90", "sm_120"}) {
    require_runs(program, gpu, {{"CUDA_DISABLE_PTX_JIT", "1"}});
  }
  require_runs(program, "future");
}

TEST_CASE_METHOD(Check, "ci: the oldest PTX alone", "[ci][step:1]") {
  const fs::path program = build_profile("ci");
  require_fast_and_exact(require_images(
      program, {"compute_75"}, "-arch=sm_NN makes a cubin and PTX; -arch=compute_NN, only PTX."));
  require_optimized_host("ci", "-O2");
  for (const char* gpu : {"sm_75", "sm_120"}) {
    require_runs(program, gpu, {{"CUDA_FORCE_PTX_JIT", "1"}});
  }
}

TEST_CASE_METHOD(Check, "the targets cubin, inspect, size, test-jit and clean",
                 "[targets][step:1]") {
  const auto cubin = binary::read_binary(made(make({"cubin"}), "out/brighten.cubin", "make cubin"));
  REQUIRE_OR_SAY(cubin.kind == binary::FileKind::cubin &&
                     cubin.names(binary::ImageKind::cubin) == Words{"sm_86"},
                 "out/brighten.cubin is not a cubin for sm_86. Use -cubin and -arch.");

  // The other targets act on a program that is already there, which make is told not to rebuild.
  const std::string name = "out/release/brighten";
  const fs::path program = scratch_folder() / name;
  const auto run = [&](const std::string& target) {
    return run_tool({"make", "-s", "-o", name, "PROFILE=release", target},
                    {{"CUDA_FORCE_PTX_JIT", std::nullopt}, {"MAKEFLAGS", std::nullopt}});
  };
  const auto printed_by = [&](const std::string& target) {
    const auto outcome = run(target);
    REQUIRE_OR_SAY(outcome.ok(), "`make {}` failed.\n{}", target, last_lines(outcome.out));
    return outcome.out;
  };
  support::write_file(program, support::read_file(answer_folder() / "brighten.cu.o"));
  const std::string listing = printed_by("inspect");
  REQUIRE_OR_SAY(support::contains(listing, ".cubin") || support::contains(listing, "elf code"),
                 "`make inspect` does not list the program's cubins.");
  REQUIRE_OR_SAY(support::contains(listing, ".ptx") || support::contains(listing, "ptx code"),
                 "`make inspect` does not list the program's PTX: -lelf leaves that out.");
  REQUIRE_OR_SAY(support::contains(printed_by("size"), std::to_string(fs::file_size(program))),
                 "`make size` does not print the size of {} in bytes.", name);

  support::write_file(program, "#!/bin/sh\necho \"ran with <$CUDA_FORCE_PTX_JIT>\"\nexit 1\n");
  fs::permissions(program, fs::perms::owner_all);
  const auto test = run("test-jit");
  REQUIRE_OR_SAY(support::contains(test.out, "ran with <"), "`make test-jit` does not run {}.",
                 name);
  REQUIRE_OR_SAY(support::contains(test.out, "ran with <1>"),
                 "`make test-jit` runs the program without CUDA_FORCE_PTX_JIT=1.\n"
                 "Each line of a recipe has its own shell, so set it on the same line.");
  REQUIRE_OR_SAY(!test.ok(), "`make test-jit` succeeds even when the program fails.");

  printed_by("clean");
  REQUIRE_OR_SAY(!fs::exists(program), "`make clean` leaves {} behind.", name);
  REQUIRE_OR_SAY(fs::exists(scratch_folder() / "brighten.cu"), "`make clean` removes the sources.");
}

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

  const fs::path library = made(built, "out/libkernels.a", "cmake --build");
  REQUIRE_OR_SAY(!binary::read_binary(library).images_with("brighten_kernel").empty(),
                 "The library `kernels` does not hold the kernel of brighten.cu.");
  const fs::path program = made(built, "out/brighten", "cmake --build");
  require_images(program, {"sm_80", "sm_90", "compute_90"},
                 "In CMAKE_CUDA_ARCHITECTURES, 80 is a cubin and PTX, and 80-real the cubin "
                 "alone. A default must be set before project(), which otherwise picks its own.");
  const auto commands =
      support::lines_of(support::read_file(built.folder / "out/compile_commands.json"));
  REQUIRE_OR_SAY(std::ranges::any_of(commands,
                                     [](const std::string& line) {
                                       return support::contains(line, "brighten.cu") &&
                                              support::contains(line, "++20");
                                     }),
                 "brighten.cu is not compiled as C++20. CUDA has its own CMAKE_CUDA_STANDARD.");
  REQUIRE_OR_SAY(support::contains(support::read_file(program), "libcudart.so"),
                 "The program has its own copy of the runtime, which the simulator cannot stand in "
                 "for. That is a sound choice, but here link CUDA::cudart.");
  for (const char* gpu : {"sm_86", "future"}) require_runs(program, gpu);
}
