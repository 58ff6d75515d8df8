/// @file
/// Starts a program of checks, one process for each check, and reads what became of it.
#pragma once

#include <atomic>
#include <filesystem>
#include <string>
#include <vector>

#include "binary/gpus.hpp"
#include "cli/exercise/exercise.hpp"
#include "cli/exercise/result.hpp"
#include "support/process.hpp"

namespace course::cli {

/// A check as its name and tags describe it.
struct CheckPlan {
  std::string id;
  std::string name;
  int step = 0;
  bool on_simulator = true;
  bool on_gpu = false;
  bool on_any_gpu = false;  ///< It runs even on a GPU that the exercise is not for.
  bool slow = false;
  std::vector<std::string> machines;  ///< "sm_90,CUDA_FORCE_PTX_JIT=1"
};

/// Builds the checks of several exercises side by side, which is quicker than one by one.
void prepare_checks(const std::vector<Exercise>& exercises);

/// Builds the exercise's checks and lists them. No answer is involved, so none can change the list.
std::vector<CheckPlan> list_checks(const Exercise& exercise);

struct CheckRun {
  std::filesystem::path program;
  support::Environment environment;  ///< Chooses the device
  std::uint64_t seed = 0;
  std::string only_case;
  double time_limit = 0;
  bool reuse = false;  ///< Takes the verdict of an identical earlier run
  const std::atomic<bool>* cancel = nullptr;
};

/// One of CheckPlan::machines.
struct CheckMachine {
  const binary::Gpu* gpu = nullptr;
  support::Environment environment;
  std::string label;  ///< As in CheckResult::machine
};
CheckMachine check_machine(const std::string& tag);

/// How the check with this id is started.
support::Process check_process(const Exercise& exercise, const CheckRun& run,
                               const std::string& id);

/// Sets the status, message and case of `result`.
void run_check(const Exercise& exercise, const CheckRun& run, CheckResult& result);

}  // namespace course::cli
