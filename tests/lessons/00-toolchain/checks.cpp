#include "binary/compatibility.hpp"
#include "grading/grading.hpp"
#include "make_shell.hpp"
#include "report.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <cstring>
#include <optional>

using namespace course;
using namespace course::grading;

namespace {

// What cudaRuntimeGetVersion, below, answers in place of the truth.
std::optional<int> pretended_runtime_version;
// How many GPUs cudaGetDeviceCount, below, adds to those that there are.
int pretended_further_gpus = 0;

void require_success(std::string_view function, cudaError_t status) {
  REQUIRE_OR_SAY(status == cudaSuccess, "{} returned {}: {}.", function, cudaGetErrorName(status),
                 cudaGetErrorString(status));
}

cudaDeviceProp first_gpu() {
  cudaDeviceProp properties{};
  require_success("cudaGetDeviceProperties", cudaGetDeviceProperties(&properties, 0));
  return properties;
}

template <typename T>
void require_field(std::string_view field, const T& actual, const T& expected) {
  REQUIRE_OR_SAY(actual == expected, "device->{} is {}, but this GPU's is {}.", field, actual,
                 expected);
}

void require_version(std::string_view which, Version actual, int number) {
  const Version expected{number / 1000, number % 1000 / 10};
  REQUIRE_OR_SAY(actual.major == expected.major && actual.minor == expected.minor,
                 "The {}'s version came out as {}.{}, but it is {}.{}.\n"
                 "CUDA gives it as the number {}, which is 1000 * major + 10 * minor.",
                 which, actual.major, actual.minor, expected.major, expected.minor, number);
}

// An answer can be whole and right although one of these calls has failed.
bool is_relied_on(std::string_view function) {
  return function != "cudaSetDevice" && function != "cudaFree" &&
         !function.ends_with("Synchronize") && !function.ends_with("LastError");
}

// Makes each CUDA call of an exercise fail in turn, and requires that error back.
void require_errors_passed_on(std::string_view exercise, const std::function<cudaError_t()>& call,
                              const std::vector<std::string>& needed_calls) {
  simulator().reset();
  const Observation good_run = observe([&] { require_success(exercise, call()); });
  for (const std::string& function : needed_calls) {
    REQUIRE_OR_SAY(!good_run.named(function).empty(), "{} never calls {}.", exercise, function);
  }
  std::map<std::string, int> times_called;
  for (const Call& failing : good_run.calls) {
    if (!is_relied_on(failing.name)) continue;
    const int nth = ++times_called[failing.name];
    for (const cudaError_t error : {cudaErrorNoDevice, cudaErrorInitializationError}) {
      simulator().reset();
      simulator().inject_error(failing.name, nth, error);
      cudaError_t status = cudaSuccess;
      const bool returned = attempt([&] { status = call(); }).returned;
      REQUIRE_OR_SAY(
          returned && status == error,
          "{} failed with {}, yet {} {}.\n"
          "Return the status of a call that fails, since that call has not filled in its answer. "
          "Put `if (status != cudaSuccess) return status;` after it.",
          failing.name, cudaGetErrorName(error), exercise,
          returned ? fmt::format("returned {}", cudaGetErrorName(status)) : "ended the program");
    }
  }
}

// Two typed-in numbers are enough for the GPUs of the checks, so compile for one more.
void require_macro_in_device_code() {
  const Built built = build_cached(
      {"nvcc", "-std=c++20", "-I", course_include_folder(), "-arch=compute_87", "-ptx",
       "report.cu"},
      {{"report.cu", answer_text("report.cu")}, {"report.hpp", answer_text("report.hpp")}});
  REQUIRE_OR_SAY(built.outcome.ok(), "report.cu does not compile for compute_87:\n{}",
                 first_lines(built.outcome.out));
  const auto words =
      support::fields_of(support::read_file(built.folder / "report.ptx"), " \t\n,;{}");
  REQUIRE_OR_SAY(
      std::ranges::count(words, "870") > 0,
      "Compiled for compute_87, the kernel does not store 870.\n"
      "Have the kernel store __CUDA_ARCH__ itself, which is right for any architecture.");
}

// The step of `nvcc --dryrun` that runs a program, or nothing.
std::string step_of(const std::string& dry_run, const std::string& program) {
  for (const std::string& line : support::lines_of(dry_run)) {
    const auto words = support::split(support::replace_all(line, "\"", ""), ' ');
    if (words.size() > 1 && std::filesystem::path(words[1]).filename() == program) return line;
  }
  return "";
}

std::string dry_run() {
  const auto outcome = run_tool({"nvcc", "--dryrun", "-arch=sm_89", "-c", "report.cu"});
  REQUIRE_OR_SAY(outcome.ok(), "nvcc --dryrun failed:\n{}", last_lines(outcome.out));
  return outcome.out;
}

}  // namespace

// A program has one runtime, whose version could be typed in. The answer's calls come here first.
cudaError_t cudaRuntimeGetVersion(int* version) {
  auto* const real =
      reinterpret_cast<decltype(&cudaRuntimeGetVersion)>(dlsym(RTLD_NEXT, "cudaRuntimeGetVersion"));
  const cudaError_t status = real(version);
  if (status == cudaSuccess && pretended_runtime_version) *version = *pretended_runtime_version;
  return status;
}

// The simulator has one GPU, and a count that is typed in would pass there.
extern "C" cudaError_t cudaGetDeviceCount(int* count) {
  auto* const real =
      reinterpret_cast<decltype(&cudaGetDeviceCount)>(dlsym(RTLD_NEXT, "cudaGetDeviceCount"));
  const cudaError_t status = real(count);
  if (status == cudaSuccess) *count += pretended_further_gpus;
  return status;
}

TEST_CASE_METHOD(Check, "describes each of three GPUs",
                 "[device][gpu][on:sm_75][on:sm_86][on:sm_90]") {
  pretended_further_gpus = GENERATE(0, 2);
  if (pretended_further_gpus > 0) {
    show_on_failure([] {
      return "Here cudaGetDeviceCount counted two more GPUs. Describe the first, device 0.";
    });
  }
  int count = -1;
  Device device{.name = {}, .major = -1, .minor = -1, .multiprocessors = -1, .memory_bytes = 0};
  std::ranges::fill_n(device.name, 40, '?');  // Shows a name that was copied without its end
  require_success("describe_device", describe_device(&count, &device));

  int expected_count = 0;
  require_success("cudaGetDeviceCount", cudaGetDeviceCount(&expected_count));
  REQUIRE_OR_SAY(count == expected_count, "*count is {}, but this machine has {}.", count,
                 support::counted(expected_count, "GPU"));
  const cudaDeviceProp gpu = first_gpu();
  const std::string name(device.name, strnlen(device.name, sizeof device.name));
  REQUIRE_OR_SAY(name == gpu.name, "device->name is \"{}\", but this GPU's is \"{}\".", name,
                 gpu.name);
  require_field("major", device.major, gpu.major);
  require_field("minor", device.minor, gpu.minor);
  require_field("multiprocessors", device.multiprocessors, gpu.multiProcessorCount);
  require_field("memory_bytes", device.memory_bytes, gpu.totalGlobalMem);
}

TEST_CASE_METHOD(Check, "passes on the error of a call that fails", "[status]") {
  int number = 0;
  Device device{};
  Version driver{};
  Version runtime{};
  require_errors_passed_on("describe_device", [&] { return describe_device(&number, &device); },
                           {"cudaGetDeviceCount", "cudaGetDeviceProperties"});
  require_errors_passed_on("read_versions", [&] { return read_versions(&driver, &runtime); }, {});
  require_errors_passed_on("read_architecture", [&] { return read_architecture(&number); }, {});
}

TEST_CASE_METHOD(Check, "tells the driver's version from the runtime's",
                 "[versions][gpu][on:sm_86,COURSE_SIM_DRIVER=13.2]"
                 "[on:sm_86,COURSE_SIM_DRIVER=14.1]") {
  pretended_runtime_version = GENERATE(as<std::optional<int>>{}, std::nullopt, 12080, 11070);
  Version driver{-1, -1};
  Version runtime{-1, -1};
  require_success("read_versions", read_versions(&driver, &runtime));
  int number = 0;
  require_success("cudaDriverGetVersion", cudaDriverGetVersion(&number));
  require_version("driver", driver, number);
  if (pretended_runtime_version) {
    show_on_failure(
        [] { return "Here cudaRuntimeGetVersion answered as an older runtime would."; });
  }
  require_success("cudaRuntimeGetVersion", cudaRuntimeGetVersion(&number));
  require_version("runtime", runtime, number);
}

TEST_CASE_METHOD(Check, "the kernel reports the __CUDA_ARCH__ that ran",
                 "[kernel][gpu][on:sm_86][on:sm_89][on:sm_75][on:sm_90]") {
  const cudaDeviceProp gpu = first_gpu();
  const binary::Fatbin fatbin{.images = exercise_binary().images_with("report_architecture"),
                              .member = ""};
  REQUIRE_OR_SAY(!fatbin.images.empty(), "There is no kernel called report_architecture.");
  const auto choice = binary::select_image(fatbin, {gpu.major * 10 + gpu.minor},
                                           binary::Driver::from_environment());
  REQUIRE_OR_SAY(choice.image,
                 "Nothing in the program can run on compute capability {}.{}.\n"
                 "Add a line to architectures.txt that gives this GPU code to run. The lesson's "
                 "section \"Which code runs\" says what fits which GPU.",
                 gpu.major, gpu.minor);

  int architecture = -1;
  require_success("read_architecture", read_architecture(&architecture));
  const int expected = 10 * choice.image->architecture.number;
  REQUIRE_OR_SAY(architecture == expected,
                 "The kernel reported {}, but its __CUDA_ARCH__ is {}.\n"
                 "This GPU has compute capability {}.{}, and runs the code compiled for {}.",
                 architecture, expected, gpu.major, gpu.minor, choice.image->name());
  if (on_gpu()) return;

  const Observation run = observe([&] { read_architecture(&architecture); });
  REQUIRE_OR_SAY(!run.launches().empty(),
                 "read_architecture launches no kernel. Only the kernel knows its __CUDA_ARCH__.");
  require_macro_in_device_code();
  note(fmt::format("A simulated {}.{} ran {}, and reported {}.", gpu.major, gpu.minor,
                   choice.image->name(), architecture));
}

TEST_CASE_METHOD(Check, "embeds sm_75, sm_86 and compute_75 PTX", "[architectures]") {
  REQUIRE_THAT(exercise_binary(),
               Embeds({"sm_75", "sm_86", "compute_75"}).kernel("report_architecture"));
}

TEST_CASE_METHOD(Check, "answers.txt names the stages of nvcc", "[stages]") {
  const std::string steps = dry_run();
  const auto require_stage = [&](std::string_view key, const std::string& program,
                                 std::string_view clue) {
    const Entry entry = sheet_entry("answers.txt", key);
    const std::string given = std::filesystem::path(support::lowercase(entry.value)).filename();
    if (given == program) return;
    if (step_of(steps, given).empty()) {
      entry.reject(fmt::format("No step of `nvcc --dryrun` runs {}. Give the program's name alone.",
                               entry.value));
    }
    entry.reject(fmt::format("nvcc does run {}, but for another job. {}", given, clue));
  };
  require_stage("makes_ptx", "cicc", "Find the step with a .ptx file after its -o.");
  require_stage("makes_cubin", "ptxas", "Find the step with a .cubin file after its -o.");
  require_stage("makes_fatbin", "fatbinary", "Find the step that takes in both of those files.");

  const Entry entry = sheet_entry("answers.txt", "cuda_arch");
  if (!support::contains(steps, fmt::format("-D__CUDA_ARCH__={} ", entry.number()))) {
    entry.reject("nvcc gives it another number. Look for -D__CUDA_ARCH__= in its steps.");
  }
  SUCCEED();
}

TEST_CASE_METHOD(Check, "answers.txt says which drivers run a program", "[drivers]") {
  const auto require_answer = [](std::string_view key, std::string_view right,
                                 std::string_view clue) {
    const Entry entry = sheet_entry("answers.txt", key);
    const std::string given = support::lowercase(entry.value);
    if (given != "yes" && given != "no") entry.reject("Answer yes or no.");
    if (given != right) entry.reject(clue);
  };
  require_answer(
      "runs_on_13_0", "yes",
      "This driver is newer than the toolkit. Do programs stop working when a driver is upgraded?");
  require_answer("runs_on_12_2", "yes",
                 "The number in nvidia-smi is not a hard ceiling. Compare the driver's major "
                 "version, which is the part before the dot, with the toolkit's.");
  require_answer("runs_on_11_8", "no",
                 "This driver is older than the toolkit. That works only if both have the same "
                 "major version, which is the part before the dot.");
  SUCCEED();
}
