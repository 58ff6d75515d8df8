// `course run`: runs any CUDA program, built first if need be, and names its mistakes.
#include "cli/command.hpp"
#include "cli/device.hpp"
#include "cli/run/closed_libraries.hpp"
#include "cli/run/device_variables.hpp"
#include "cli/run/executable.hpp"
#include "cli/run/program.hpp"
#include "cli/run/python_script.hpp"
#include "support/files.hpp"
#include "support/typed.hpp"

namespace course::cli {
namespace {

class Run : public Command {
  void declare(Options& options) override {
    options
        .add("files", request_.files,
             "The .cu and .cpp files of one program, a built program, or a Python script")
        .required = true;
    request_.declare_program(options);
    request_.declare_run(options);
    request_.declare_findings(options);
  }

  ExitCode run() override {
    const InputKind kind = check_request(request_);
    const Devices devices = choose_devices(request_.device);
    const binary::Gpu* twin = devices.real ? twin_of(*devices.real) : devices.simulated;
    const binary::Gpu& gpu = twin != nullptr ? *twin : binary::default_gpu();
    // This fails early if it cannot write, and leaves no older report behind.
    if (!support::is_stream(request_.report_file)) {
      save_verdict({.ending = model::Ending::running}, request_.report_file);
    }

    RunVerdict verdict;
    switch (kind) {
      case InputKind::sources:
        verdict = build_and_run(gpu, devices.real);
        break;
      case InputKind::executable:
        verdict = run_and_judge(Executable(request_.files.front()), request_, gpu, devices.real);
        break;
      case InputKind::python_script:
        verdict = run_and_judge(PythonScript(request_), request_, gpu, devices.real);
        break;
    }
    if (request_.strict) fail_on_notes(verdict);
    save_verdict(verdict, request_.report_file);
    // What is not simulated has been named already.
    if (!verdict.message.empty() && verdict.ending != model::Ending::unsupported) {
      tell(verdict.message);
    }
    return verdict.code;
  }

  [[nodiscard]] RunVerdict build_and_run(const binary::Gpu& gpu,
                                         const std::optional<RealGpu>& real) const {
    const support::ScratchFolder scratch;
    const std::filesystem::path program = scratch.path() / "program";
    const support::Outcome build = build_program(
        request_.files, program_flags(support::flag_words(request_.nvcc_flags), gpu), program);
    if (!build.ok()) {
      const auto closed = closed_library_missed(build.out);
      if (closed && !real) return refuse_to_simulate({std::string(*closed)});
      return {ExitCode::wrong, model::Ending::compile_error, "the program does not build."};
    }
    RunVerdict verdict =
        run_and_judge(Executable(program, Origin::built_here), request_, gpu, real);
    add_warned_mistakes(verdict, device_variables_used_by_host(build.out, program));
    return verdict;
  }

  RunRequest request_;
};

const Registration<Run> run_command("run", "Build and run a CUDA program, and name its mistakes");

}  // namespace
}  // namespace course::cli
