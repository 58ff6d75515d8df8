#include "calls.hpp"
#include "curve.hpp"
#include "grading/grading.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

#include <cuda_runtime_api.h>

#include <algorithm>

using namespace course;
using namespace course::grading;

namespace {

std::vector<float> curve(const std::vector<float>& c, std::vector<float> values) {
  for (float& x : values) x = std::clamp(c[0] + x * (c[1] + x * (c[2] + x * c[3])), 0.0F, 1.0F);
  return values;
}

// Over [-1, 1], such a curve falls below 0, rises above 1, and spends a while between them.
std::vector<float> steep_coefficients() {
  std::vector<float> c = random_floats(coefficient_count, 0.1F, 0.4F);
  c[1] += 1;
  return c;
}

std::vector<float> coefficients_as_a_kernel_sees_them() {
  const DeviceBuffer out(poisoned<float>(coefficient_count));
  read_coefficients(out.data());
  return out.read();
}

Observation observe_apply_curve() {
  const DeviceBuffer x(random_floats(300)), y(poisoned<float>(300));
  const Observation run = observe([&] { apply_curve(x.data(), y.data(), 300); });
  require_no_findings();
  REQUIRE_OR_SAY(!run.launches().empty(), "apply_curve launches no kernel.");
  return run;
}

// As `make shell` sets it.
std::string cuda_home() {
  if (const auto root = support::environment_variable("CUDAToolkit_ROOT")) return *root;
  const auto nvcc = support::find_program("nvcc");
  if (!nvcc) SKIP("It needs `nvcc` on PATH.");
  return std::filesystem::canonical(*nvcc).parent_path().parent_path();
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

}  // namespace

TEST_CASE_METHOD(Check, "the host finds the coefficients on the device", "[address][gpu]") {
  float* address = coefficients_on_device();
  REQUIRE_OR_SAY(address != nullptr, "coefficients_on_device returned a null pointer.");
  cudaPointerAttributes attributes{};
  REQUIRE(cudaPointerGetAttributes(&attributes, address) == cudaSuccess);
  REQUIRE_OR_SAY(attributes.type == cudaMemoryTypeDevice,
                 "coefficients_on_device returned a host address.\n"
                 "In host code, `coefficients` is only a stand-in for the array on the GPU. "
                 "cudaGetSymbolAddress turns it into the real address.");

  const auto values = random_floats(coefficient_count);
  REQUIRE(cudaMemcpy(address, values.data(), values.size() * sizeof(float),
                     cudaMemcpyHostToDevice) == cudaSuccess);
  show_on_failure([] { return "These values were copied to the address that you returned."; });
  REQUIRE_THAT(coefficients_as_a_kernel_sees_them(), EqualTo(values).named("coefficients"));
}

TEST_CASE_METHOD(Check, "a kernel reads back what set_coefficients stored", "[constants][gpu]") {
  const int round = GENERATE(1, 2);
  CASE("call {}", round);
  const auto values = random_floats(coefficient_count);
  set_coefficients(values.data());
  REQUIRE_THAT(coefficients_as_a_kernel_sees_them(), EqualTo(values).named("coefficients"));
}

TEST_CASE_METHOD(Check, "apply_curve gives the clamped polynomial", "[outputs][gpu]") {
  const int n = GENERATE(256, 0, 1, 255, 257, 1009);
  CASE("n = {}", n);
  const auto c = steep_coefficients();
  const auto values = random_floats(n);
  const DeviceBuffer x(values), y(poisoned<float>(n));
  set_coefficients(c.data());
  apply_curve(x.data(), y.data(), n);
  REQUIRE_THAT(y.read(), CloseTo(curve(c, values)).named("y"));
}

TEST_CASE_METHOD(Check, "host.cpp launches the kernel itself", "[launch]") {
  const Observation run = observe_apply_curve();
  REQUIRE_OR_SAY(run.copies(Direction::device_to_host).empty(),
                 "apply_curve copies data to the host. Leave the work to the kernel.");
  const Call launch = run.launches().front();
  REQUIRE_OR_SAY(!launch.file.ends_with(".cu"), "{}",
                 at_call(launch,
                         "the launch is in a .cu file. That works, but here the task is to launch "
                         "from host.cpp, with cudaLaunchKernel."));
}

TEST_CASE_METHOD(Check, "the kernel reads constant memory and calls into clamp.cu",
                 "[device-link]") {
  const std::string kernel = observe_apply_curve().launches().front().launch->symbol;
  const auto images = binary::read_binary(answer_folder() / "kernels.cu.o").images_with(kernel);
  const auto ptx = std::ranges::find(images, binary::ImageKind::ptx, &binary::Image::kind);
  REQUIRE_OR_SAY(ptx != images.end(),
                 "This check reads PTX: keep compute_75 in architectures.txt.");

  bool imports_clamp = false;
  for (const std::string& line : support::lines_of(ptx->contents())) {
    imports_clamp |= line.starts_with(".extern .func") && support::contains(line, "clamp_to_unit");
  }
  REQUIRE_OR_SAY(imports_clamp,
                 "kernels.cu never calls the clamp_to_unit of clamp.cu.\n"
                 "Declare it, without a body, and leave it to the device link to join the two.");
  REQUIRE_OR_SAY(support::contains(ptx->contents(), ".const .align"),
                 "The coefficients are not in constant memory. Define them with __constant__.");
}

TEST_CASE_METHOD(Check, "build.sh builds the program, with its kernels, for sm_86", "[script]") {
  std::map<std::string, std::string> files;
  for (const char* name :
       {"build.sh", "kernels.cu", "clamp.cu", "host.cpp", "main.cpp", "curve.hpp"}) {
    files[name] = answer_text(name);
  }
  files["course/cuda_check.hpp"] =
      support::read_file(checks_folder() / "../../../common/course/cuda_check.hpp");
  const Built built = build_cached({"env", "CUDA_HOME=" + cuda_home(), "sh", "build.sh"}, files);
  const std::string& output = built.outcome.out;
  REQUIRE_OR_SAY(built.outcome.ok(), "build.sh failed.\n{}\n{}", first_lines(output),
                 build_advice(output));
  const auto program = built.folder / "curve";
  REQUIRE_OR_SAY(std::filesystem::is_regular_file(program),
                 "build.sh made no program called curve.");
  REQUIRE_OR_SAY(!support::contains(output, "nvlink warning"),
                 "The link succeeded, but left the kernels out of the machine code:\n{}\n"
                 "The device link has an architecture too. Give it the same -arch as the objects.",
                 first_lines(output, 2));

  binary::Binary linked = binary::read_binary(program);
  std::erase_if(linked.fatbins, [](const binary::Fatbin& fatbin) { return fatbin.link_input; });
  REQUIRE_OR_SAY(linked.kind == binary::FileKind::executable, "curve is not a linked program.");
  const auto images = linked.images_with("read_kernel");
  REQUIRE_OR_SAY(std::ranges::count(images, "sm_86", &binary::Image::name) > 0,
                 "curve holds no sm_86 machine code for the kernels.\n"
                 "Give -arch=sm_86 to each nvcc command, and look with: cuobjdump -lelf curve");
}

TEST_CASE_METHOD(Check, "embeds sm_75, sm_86 and compute_75 PTX", "[architectures]") {
  REQUIRE_THAT(exercise_binary(), Embeds({"sm_75", "sm_86", "compute_75"}));
}
