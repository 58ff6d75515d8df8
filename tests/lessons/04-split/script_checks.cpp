// What build.sh builds, and which compiler it gives each file to.
#include "grading/grading.hpp"
#include "make_shell.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <array>

using namespace course;
using namespace course::grading;

namespace {

constexpr std::array host_files{"host.cpp", "main.cpp"};

// Added to a .cpp file, this leaves a line in the program's .comment section that says who compiled
// the file, however the script calls its compilers and whatever becomes of the objects.
std::string signature(std::string_view file) {
  return fmt::format(R"(

#ifdef __NVCC__
asm(".ident \"{0} by nvcc\"");
#else
asm(".ident \"{0} by the host compiler\"");
#endif
)",
                     file);
}

Built run_build_script() {
  std::map<std::string, std::string> files;
  for (const char* name :
       {"build.sh", "kernels.cu", "clamp.cu", "curve.hpp", "architectures.txt"}) {
    files[name] = answer_text(name);
  }
  for (const char* name : host_files) files[name] = answer_text(name) + signature(name);
  return run_as_in_make_shell("build.sh", files);
}

// What to try for the errors that this build usually meets.
std::string_view build_advice(const std::string& output) {
  const auto says = [&](std::string_view words) { return support::contains(output, words); };
  if (says("Unresolved extern function") || says("undefined reference to `coefficients'")) {
    return "Code in one file can name a device function or variable of another only if the .cu "
           "files are compiled with -rdc=true.";
  }
  if (says("cuda_runtime") && says("No such file")) {
    return "g++ does not know where CUDA's headers are. Give it -I\"$CUDA_HOME/include\".";
  }
  if (says("__cudaRegisterLinkedBinary")) {
    return "There was no device link. Link with nvcc, or give g++ the object of `nvcc -dlink`.";
  }
  if (says("undefined reference to `cuda") || says("undefined reference to `__cuda")) {
    return "The CUDA runtime is not linked. nvcc adds it by itself; g++ needs -lcudart.";
  }
  return "Try it in `make shell`, with: sh build.sh";
}

void require_host_code_from_host_compiler(const std::filesystem::path& program) {
  const std::string bytes = support::read_file(program);
  for (const std::string file : host_files) {
    REQUIRE_OR_SAY(!support::contains(bytes, file + " by nvcc"),
                   "build.sh gives {} to nvcc.\n"
                   "That works, but the task is to keep the host code with its usual compiler. "
                   "Compile the .cpp files with g++ -c, and link their objects.",
                   file);
    REQUIRE_OR_SAY(support::contains(bytes, file + " by the host compiler"),
                   "curve does not hold the code of {}. Link all four objects.", file);
  }
}

bool has_linked_kernels(const binary::Fatbin& fatbin) {
  return fatbin.device_linked && std::ranges::any_of(fatbin.images, [](const binary::Image& image) {
           return image.name() == "sm_86" && !image.kernels().empty();
         });
}

}  // namespace

TEST_CASE_METHOD(Check, "build.sh builds the program, with its kernels, for sm_86",
                 "[script][slow]") {
  const Built built = run_build_script();
  const std::string& output = built.outcome.out;
  REQUIRE_OR_SAY(built.outcome.ok(), "build.sh failed.\n{}\n{}", first_lines(output),
                 build_advice(output));
  const auto program = built.folder / "curve";
  REQUIRE_OR_SAY(std::filesystem::is_regular_file(program),
                 "build.sh made no program called curve.\nIts last command must link the four "
                 "objects, with -o curve.");
  REQUIRE_OR_SAY(
      support::read_file(program).starts_with("\177ELF") &&
          binary::read_binary(program).kind == binary::FileKind::executable,
      "curve is not a linked program.\nLeave -c and -dlink out of the command that makes it.");
  require_host_code_from_host_compiler(program);

  if (std::ranges::any_of(binary::read_binary(program).fatbins, has_linked_kernels)) return;
  REQUIRE_OR_SAY(!support::contains(output, "nvlink warning : SM Arch"),
                 "The link succeeded, but left the kernels out of the machine code:\n{}\n"
                 "The device link has an architecture too. Give it the same -arch as the objects.",
                 first_lines(output, 2));
  fail(
      "curve holds no linked sm_86 machine code for the kernels.\n"
      "Compile them with -rdc=true, give -arch=sm_86 to each nvcc command, and look with: "
      "cuobjdump -lelf curve");
}
