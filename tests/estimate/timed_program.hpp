// A program of kernels/, built for the simulator as record.sh builds it for a GPU.
#pragma once

#include <filesystem>

#include "recorded.hpp"
#include "toolchain/tools.hpp"

namespace course::test {

class TimedProgram {
 public:
  explicit TimedProgram(const std::string& name) : built_(folder_.path() / name) {
    namespace fs = std::filesystem;
    const fs::path root = COURSE_ROOT, lessons = root / "tests/lessons";
    const std::string lesson = name.substr(name.rfind('_') + 1);
    for (const fs::path& files : {lessons / lesson / "starter", root / "solutions" / lesson}) {
      if (fs::exists(files))
        fs::copy(files, folder_.path(),
                 fs::copy_options::recursive | fs::copy_options::overwrite_existing);
    }
    std::vector<std::string> flags{"-std=c++20", "-gencode=arch=compute_90a,code=compute_90a",
                                   "-cudart=shared"};
    for (const fs::path& headers :
         {root, root / "common", folder_.path(), lessons / "14-occupancy/starter",
          lessons / "16-matmul/starter", lessons / "17-tensor-cores/starter"})
      flags.push_back("-I" + headers.string());
    const fs::path driver = fs::path(COURSE_SIMULATOR).parent_path() / "simulated";
    flags.insert(flags.end(),
                 {"-o", built_, root / "tests/estimate/kernels" / (name + ".cu"),
                  "-L" + driver.string(), "-lcuda", "-Xlinker=-rpath," + driver.string()});
    const support::Outcome compiled = support::run(toolchain::nvcc(flags, folder_.path()));
    INFO(compiled.out);
    REQUIRE(compiled.ok());
  }

  [[nodiscard]] estimate::Estimate estimate_of(const std::string& one_case,
                                               const std::string& gpu = "h200") const {
    INFO(one_case);
    return only_kernel(profile_of({built_, one_case}, {{model::env::gpu, gpu}})).estimate;
  }

 private:
  support::ScratchFolder folder_;
  std::string built_;
};

}  // namespace course::test
