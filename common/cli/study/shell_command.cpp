// `course shell`: a shell in which nvcc and ./a.out work with no GPU.
#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "cli/command.hpp"
#include "cli/device.hpp"
#include "cli/study/shell.hpp"

namespace course::cli {
namespace {

std::string simulator_greeting(const binary::Gpu& gpu, bool has_real_gpu) {
  return fmt::format(
      "Programs in this shell run on a simulated {} ({}).\n"
      "For that, nvcc adds the flags {}.\n\n"
      "  nvcc hello.cu && ./a.out       build and run; mistakes are named on stderr\n"
      "  COURSE_SIM_GPU=sm_90 ./a.out   run on another simulated GPU\n"
      "  plain nvcc hello.cu            add no flags: true sizes, but it needs a GPU\n{}",
      gpu.name, gpu.architecture.sm_name(), flags_for_simulator,
      has_real_gpu ? "  plain ./a.out                  run on your own GPU\n" : "");
}

class Shell : public Command {
  void declare(Options& options) override {
    options.add("--device", device_, "sim (the default), sim:sm_90, or gpu");
    options.add("-c,--command", command_, "Run this line of bash, and leave");
  }

  ExitCode run() override {
    const Devices devices = choose_devices(device_);
    // The lessons' commands build for the simulated GPU, so `auto` stays on it too.
    const binary::Gpu* simulated = devices.simulated;
    if (simulated == nullptr && device_ != "gpu" && device_ != "both")
      simulated = &binary::default_gpu();
    for (const auto& [name, value] : shell_environment(simulated)) {
      value ? setenv(name.c_str(), value->c_str(), 1) : unsetenv(name.c_str());
    }
    if (!device_.empty()) setenv("COURSE_DEVICE", device_.c_str(), 1);

    if (command_.empty()) {
      fmt::print(
          stderr,
          "{}  make lesson-05, course ...     work from any folder; see course help\n"
          "  course fetch headers           for cuBLAS, cuRAND and NVTX; or: fetch nvrtc\n"
          "  exit                           leave\n\n",
          simulated != nullptr
              ? simulator_greeting(*simulated, devices.real.has_value())
              : fmt::format("Programs in this shell run on your {}.\nnvcc adds no flags.\n\n",
                            devices.real->name));
      execlp("bash", "bash", "--rcfile", (shell_folder() / "bashrc.sh").c_str(), nullptr);
    } else {
      execlp("bash", "bash", "-c", command_.c_str(), nullptr);
    }
    throw std::system_error(errno, std::generic_category(), "cannot start bash");
  }

  std::string device_;
  std::string command_;
};

const Registration<Shell> shell_command("shell", "A shell where nvcc and ./a.out work with no GPU");

}  // namespace
}  // namespace course::cli
