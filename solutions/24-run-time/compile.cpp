// Lesson 24, step 2: compile a string of CUDA C++ with NVRTC.
#include <stdexcept>

#include "check.hpp"
#include "filter.hpp"

// The option that asks for a cubin for the current GPU, such as "--gpu-architecture=sm_86".
static std::string architecture_option() {
  CUdevice device = 0;
  DRIVER_CHECK(cuCtxGetDevice(&device));
  int major = 0;
  int minor = 0;
  DRIVER_CHECK(cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device));
  DRIVER_CHECK(cuDeviceGetAttribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device));
  return "--gpu-architecture=sm_" + std::to_string(10 * major + minor);
}

static std::string log_of(nvrtcProgram program) {
  std::size_t bytes = 0;
  NVRTC_CHECK(nvrtcGetProgramLogSize(program, &bytes));
  std::string log(bytes, '\0');
  NVRTC_CHECK(nvrtcGetProgramLog(program, log.data()));
  return log;
}

static std::string cubin_of(nvrtcProgram program) {
  std::size_t bytes = 0;
  NVRTC_CHECK(nvrtcGetCUBINSize(program, &bytes));
  std::string cubin(bytes, '\0');
  NVRTC_CHECK(nvrtcGetCUBIN(program, cubin.data()));
  return cubin;
}

std::string compile(const std::string& source, std::vector<std::string> options) {
  options.push_back(architecture_option());
  std::vector<const char*> words;
  for (const std::string& option : options) words.push_back(option.c_str());

  nvrtcProgram program = nullptr;
  NVRTC_CHECK(nvrtcCreateProgram(&program, source.c_str(), "kernel.cu", 0, nullptr, nullptr));
  const bool compiled =
      nvrtcCompileProgram(program, static_cast<int>(words.size()), words.data()) == NVRTC_SUCCESS;
  const std::string product = compiled ? cubin_of(program) : log_of(program);
  NVRTC_CHECK(nvrtcDestroyProgram(&program));
  if (!compiled) throw std::runtime_error(product);
  return product;
}
