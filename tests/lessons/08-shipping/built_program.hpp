/// @file
/// What the checks of the Makefile and of the CMake project both ask of a build.
#pragma once

#include "grading/grading.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

#include <algorithm>

namespace shipping {

using namespace course;
using namespace course::grading;
namespace fs = std::filesystem;

using Files = std::map<std::string, std::string>;
using Words = std::vector<std::string>;

// One build file of the answer, with the starter's sources, so that a change to another of the
// answer's files neither breaks this build nor repeats it.
inline Files project(const std::string& build_file) {
  Files files{{build_file, answer_text(build_file)}};
  for (const char* name : {"brighten.cu", "brighten.hpp", "batch.cpp", "main.cpp"}) {
    files[name] = support::read_file(checks_folder() / "starter" / name);
  }
  return files;
}

inline fs::path made(const Built& built, const fs::path& file, std::string_view command) {
  REQUIRE_OR_SAY(fs::is_regular_file(built.folder / file), "`{}` did not make {}.", command,
                 file.string());
  return built.folder / file;
}

// The images that hold the kernel are just these. Returns them.
inline std::vector<binary::Image> require_images(const fs::path& program, const Words& wanted,
                                                 std::string_view advice) {
  const auto images = binary::read_binary(program).images_with("brighten_kernel");
  Words names;
  for (const binary::Image& image : images) names.push_back(image.name());
  const std::string holds = names.empty() ? "nothing" : support::listed(names);
  for (const std::string& name : wanted) {
    REQUIRE_OR_SAY(std::ranges::count(names, name) > 0, "The kernel lacks {}: it has {}.\n{}", name,
                   holds, advice);
  }
  for (const std::string& name : names) {
    REQUIRE_OR_SAY(std::ranges::count(wanted, name) > 0,
                   "The kernel has a needless {}: it should have only {}.\n{}", name,
                   support::listed(wanted), advice);
  }
  return images;
}

inline void require_runs(const fs::path& program, const std::string& gpu,
                         const support::Environment& environment = {}) {
  const auto run = run_on({gpu, "", "", environment}, {program});
  REQUIRE_OR_SAY(run.ok() && support::contains(run.out, ": 0 0.25 0.5 1\n"),
                 "On a simulated {}, the program did not brighten its pixels.\n{}", gpu,
                 first_lines(run.out + run.err));
}

}  // namespace shipping
