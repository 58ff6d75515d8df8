// Builds the answer's libraries, and runs the trials of trials.py on them in PyTorch.
#pragma once

#include "grading/grading.hpp"
#include "grading/needs.hpp"
#include "support/files.hpp"

using namespace course::grading;

namespace {
namespace fs = std::filesystem;
namespace support = course::support;

/// Links objects into the file of the scratch folder that bridge.py loads.
void link_library(const std::string& file, const std::vector<std::string>& objects) {
  fs::create_directory(scratch_folder() / "out");
  std::vector<std::string> argv{"nvcc",   "-shared", "--no-device-link", "-cudart",
                                "shared", "-o",      "out/" + file};
  argv.insert(argv.end(), objects.begin(), objects.end());
  const auto linked = run_tool(argv);
  REQUIRE_OR_SAY(linked.ok(), "{} does not link:\n{}", file, first_lines(linked.out, 8));
}

/// earlier.cu and the answers to lessons 20 to 22, each compiled alone so that it is cached alone.
std::vector<std::string> earlier_objects() {
  std::map<std::string, std::string> headers;
  std::vector<std::string> sources;
  for (const auto& entry : fs::directory_iterator(answer_folder())) {
    const fs::path name = entry.path().filename();
    if (name.stem() == "swiglu") continue;
    if (name.extension() == ".cu") sources.push_back(name);
    if (name.extension() == ".hpp" || name.extension() == ".cuh")
      headers[name] = answer_text(name.string());
  }
  const std::string common = checks_folder() / "../../../common";
  std::vector<std::string> objects;
  for (const std::string& source : sources) {
    auto files = headers;
    files[source] = answer_text(source);
    // PTX alone is quick to make, and every GPU that can run lesson 22 takes it.
    const Built built = build_cached({"nvcc", "-std=c++20", "-lineinfo", "-arch=compute_80",
                                      "-Xcompiler=-fPIC", "-I" + common, "-c", source, "-o", "a.o"},
                                     files);
    REQUIRE_OR_SAY(built.outcome.ok(), "{}, from lessons 20 to 22, does not compile:\n{}", source,
                   first_lines(built.outcome.out, 8));
    objects.push_back(built.folder / "a.o");
  }
  return objects;
}

enum class Libraries { swiglu, both };

/// Gives the remark of the trial, if it passes.
std::string run_trial(const std::string& name, Libraries libraries) {
  link_library("libswiglu.so", {answer_folder() / "swiglu.cu.o"});
  if (libraries == Libraries::both) {
    REQUIRE_OR_SAY(!support::contains(answer_text("borrowed.txt"), "untouched"), "{}",
                   answer_text("borrowed.txt") + "This step runs on those lessons' kernels.");
    link_library("libearlier-sm_80-compute_80.so", earlier_objects());
  }
  const std::string python =
      on_gpu() ? "python3" : (needed_folder("pytorch") / "bin/python").string();
  const std::vector<std::string> argv{python, checks_folder() / "trials.py", name,
                                      std::to_string(seed()), on_gpu() ? "cuda" : "cpu"};
  const support::Environment environment{{"PYTHONHOME", std::nullopt},
                                         {"PYTHONPATH", std::nullopt},
                                         {"PYTHONNOUSERSITE", "1"},
                                         {"OMP_NUM_THREADS", "1"}};
  const auto outcome = on_gpu() ? run_tool(argv) : run_on({.environment = environment}, argv);
  const fs::path passed = scratch_folder() / "passed.txt",
                 failure = scratch_folder() / "failure.txt";
  std::string reason = fs::exists(failure) ? support::read_file(failure) : "";
  // The simulator's findings, and Python's last words if it crashed.
  if (!outcome.ok()) reason += "\n" + last_lines(outcome.out + outcome.err, 16);
  if (libraries == Libraries::both) reason += "\n\n" + answer_text("borrowed.txt");
  REQUIRE_OR_SAY(outcome.ok() && fs::exists(passed), "{}",
                 fs::exists(failure) ? reason : "Python did not end well." + reason);
  return support::read_file(passed);
}

}  // namespace
