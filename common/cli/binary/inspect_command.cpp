// `course inspect`: what a binary embeds, and which image each GPU would run.
#include <fmt/format.h>

#include <stdexcept>

#include "cli/binary/inspection.hpp"
#include "cli/command.hpp"

namespace course::cli {
namespace {

class Inspect : public Command {
 public:
  void declare(Options& options) override {
    options.add("binary", file_, "An executable, object, library, .fatbin, .cubin or .ptx")
        .required = true;
    options.add("--device", device_, "Ask about one GPU only: sm_86, future, or gpu for your own");
    options.add("--driver", driver_, "The driver's CUDA version, as nvidia-smi shows it: 12.4");
    options.add("--all", everything_, "List every image and kernel, however many there are");
    options.add("--json", json_, "Print JSON");
  }

  ExitCode run() override {
    const auto gpus = device_.empty() ? all_target_gpus() : std::vector{find_target_gpu(device_)};
    const Inspection inspection = inspect_file(file_, gpus, driver_version());
    fmt::print(
        "{}", json_ ? inspection_as_json(inspection) : inspection_as_text(inspection, everything_));
    return ExitCode::pass;
  }

 private:
  [[nodiscard]] std::optional<int> driver_version() const {
    if (driver_.empty()) return std::nullopt;
    const auto version = binary::parse_cuda_version(driver_);
    if (!version) {
      throw std::runtime_error(
          fmt::format("`{}` is not a CUDA version. Give one such as 12.4", driver_));
    }
    return version;
  }

  std::string file_;
  std::string device_;
  std::string driver_;
  bool everything_ = false;
  bool json_ = false;
};

const Registration<Inspect> inspect_command(
    "inspect", "Show what a binary embeds, and which image each GPU would run");

}  // namespace
}  // namespace course::cli
