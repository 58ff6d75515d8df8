#include "calls.hpp"
#include "curve.hpp"
#include "grading/grading.hpp"
#include "grading/spread.hpp"

#include <cuda_runtime_api.h>

#include <algorithm>
#include <cmath>
#include <set>

using namespace course;
using namespace course::grading;

namespace {

constexpr std::string_view clamp_symbol = "_Z13clamp_to_unitf";

double curve_at(const std::vector<float>& c, double x) {
  return std::clamp(c[0] + x * (c[1] + x * (c[2] + x * c[3])), 0.0, 1.0);
}

// Each operation is off by at most 2^-24 of the sum of the terms' sizes, and clamping adds nothing.
// The longest way to a result is powf (4 ulp, which counts as 8), a product and three sums: 12.
Tolerance curve_tolerance(const std::vector<float>& c, double largest_x) {
  double terms = 0;
  for (int k = 0; k < coefficient_count; ++k) terms += std::abs(c[k]) * std::pow(largest_x, k);
  return {.absolute = 12 * 0x1p-24 * terms};
}

// With the coefficients `c` on the device, applies the curve to n values of up to this size.
void require_curve(const std::vector<float>& c, int n, float largest_x) {
  const auto values = random_floats(n, -largest_x, largest_x);
  std::vector<double> expected(values.size());
  std::ranges::transform(values, expected.begin(), [&](float x) { return curve_at(c, x); });
  const DeviceBuffer x(values), y(poisoned<float>(n));
  apply_curve(x.data(), y.data(), n);
  REQUIRE_THAT(y.read(), CloseTo(expected, curve_tolerance(c, largest_x)).named("y"));
}

// Over [-1, 1], such a curve falls below 0, rises above 1, and spends a while between them.
std::vector<float> steep_coefficients() {
  std::vector<float> c = random_floats(coefficient_count, 0.1F, 0.4F);
  c[1] += 1;
  return c;
}

// This one has coefficients below zero, and is still between 0 and 1 well outside [-1, 1].
std::vector<float> gentle_coefficients() {
  std::vector<float> c = random_floats(coefficient_count, -0.04F, -0.01F);
  c[0] += 0.6F;
  return c;
}

// The inputs are whole numbers up to 61, so this curve stays below 1.
void require_curve_in_sample(int n) {
  const std::vector<float> c{0x1p-3F, 0x1p-8F, 0x1p-14F, 0x1p-20F};
  set_coefficients(c.data());
  LargeProblem problem;
  const auto x = problem.input<float>("x", n);
  const auto y = problem.output<float>("y", n);
  problem.solve = [&] { apply_curve(x.data(), y.data(), n); };
  problem.expected = [&](std::size_t i) { return curve_at(c, x[i]); };
  require_spread(require_right_in_sample(problem), problem.data_bytes(), in_parallel);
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
  REQUIRE_OR_SAY(!run.launches().empty(),
                 "apply_curve launches no kernel.\nLaunch curve_kernel with cudaLaunchKernel, as "
                 "read_coefficients launches its kernel.");
  return run;
}

void require_calls_from_host_file(const std::vector<Call>& calls, std::string_view complaint) {
  for (const Call& call : calls) {
    REQUIRE_OR_SAY(!call.file.ends_with(".cu"), "{}", at_call(call, complaint));
  }
}

// The PTX of the kernels that apply_curve launches, and of the functions of kernels.cu that they
// call.
std::vector<binary::Instruction> code_of_curve() {
  std::set<std::string> wanted;
  for (const Call& call : observe_apply_curve().launches()) wanted.insert(call.launch->symbol);
  const auto images =
      binary::read_binary(answer_folder() / "kernels.cu.o").images_with(*wanted.begin());
  const auto ptx = std::ranges::find(images, binary::ImageKind::ptx, &binary::Image::kind);
  REQUIRE_OR_SAY(ptx != images.end(),
                 "This check reads PTX: keep compute_75 in architectures.txt.");

  std::vector<binary::Listing> unread = binary::list_image(*ptx);
  const auto is_wanted = [&](const binary::Listing& f) { return wanted.contains(f.symbol); };
  std::vector<binary::Instruction> code;
  for (auto next = std::ranges::find_if(unread, is_wanted); next != unread.end();
       next = std::ranges::find_if(unread, is_wanted)) {
    code.insert(code.end(), next->instructions.begin(), next->instructions.end());
    for (const auto& call : next->find("call")) {
      wanted.insert(call.operands.begin(), call.operands.end());
    }
    unread.erase(next);
  }
  return code;
}

bool calls_clamp(const binary::Instruction& instruction) {
  return instruction.is("call") && std::ranges::count(instruction.operands, clamp_symbol) > 0;
}

bool reads_constant_memory(const binary::Instruction& instruction) {
  return instruction.is("ld.const") || instruction.is("cvta.const");
}

}  // namespace

TEST_CASE_METHOD(Check, "the host finds the coefficients on the device", "[address][gpu]") {
  if (!on_gpu()) {
    require_calls_from_host_file(observe(coefficients_on_device).calls,
                                 "this call is in a .cu file. That works, but here the task is to "
                                 "declare the array in host.cpp, and find it from there.");
  }
  float* address = coefficients_on_device();
  REQUIRE_OR_SAY(address != nullptr,
                 "coefficients_on_device returned a null pointer.\nDeclare the array with extern, "
                 "and ask cudaGetSymbolAddress for its address on the device.");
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
  if (on_gpu()) return;

  const auto others = random_floats(coefficient_count);
  require_calls_from_host_file(observe([&] { set_coefficients(others.data()); }).calls,
                               "this call is in a .cu file. That works, but here the task is to "
                               "copy the coefficients from host.cpp.");
  std::uint64_t readers = 0;
  for (const Call& call : observe(coefficients_as_a_kernel_sees_them).launches()) {
    readers += threads_of(*call.launch);
  }
  REQUIRE_OR_SAY(readers == 1,
                 "read_coefficients must have one GPU thread copy them, and it launches {}.",
                 readers);
}

TEST_CASE_METHOD(Check, "apply_curve gives the clamped polynomial", "[outputs][gpu]") {
  const int n = GENERATE(256, 0, 1, 255, 257, 1009, 10007, from_range(large_sizes));
  CASE("n = {}", n);
  if (n >= large_sizes.front()) {
    if (!on_gpu()) require_curve_in_sample(n);
    return;
  }
  const auto steep = steep_coefficients();
  set_coefficients(steep.data());
  require_curve(steep, n, 1);
  const auto gentle = gentle_coefficients();
  set_coefficients(gentle.data());
  require_curve(gentle, n, 3);
}

TEST_CASE_METHOD(Check, "host.cpp launches the kernel itself", "[launch]") {
  const Observation run = observe_apply_curve();
  REQUIRE_OR_SAY(run.copies(Direction::device_to_host).empty(),
                 "apply_curve copies data to the host. Leave the work to the kernel.");
  require_calls_from_host_file(run.launches(),
                               "the launch is in a .cu file. That works, but here the task is to "
                               "launch from host.cpp, with cudaLaunchKernel.");
}

TEST_CASE_METHOD(Check, "the kernel reads constant memory and calls into clamp.cu",
                 "[device-link]") {
  const auto code = code_of_curve();
  REQUIRE_OR_SAY(std::ranges::any_of(code, calls_clamp),
                 "The kernel never calls the clamp_to_unit of clamp.cu.\n"
                 "Declare it, without a body, and leave it to the device link to join the two.");
  REQUIRE_OR_SAY(std::ranges::any_of(code, reads_constant_memory),
                 "The kernel reads nothing from constant memory.\n"
                 "Define the coefficients with __constant__, and have the kernel read that array.");
}

TEST_CASE_METHOD(Check, "embeds sm_75, sm_86 and compute_75 PTX", "[architectures]") {
  REQUIRE_THAT(exercise_binary(), Embeds({"sm_75", "sm_86", "compute_75"}));
}
