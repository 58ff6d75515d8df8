#include "cli/fetched.hpp"

#include <fmt/format.h>

#include <stdexcept>

#include "cli/places.hpp"
#include "support/process.hpp"
#include "support/text.hpp"
#include "toolchain/locate.hpp"

namespace course::cli {

std::filesystem::path fetch(const std::string& name, const std::vector<std::string>& more) {
  if (!in_checkout()) {
    throw std::runtime_error(fmt::format(
        "this needs `scripts/course fetch {}`, which only a checkout of the course has", name));
  }
  // The script prints the folder, and our stdin and stdout are for the user's program alone.
  support::Process script{
      .argv = {"bash", "-c", fmt::format("exec \"$@\" >&{}", support::channel_descriptor), "bash",
               course_root() / "scripts" / "course", "fetch", name},
      .input = "/dev/null",
      .streams = support::Streams::inherit,
      .with_channel = true};
  script.argv.insert(script.argv.end(), more.begin(), more.end());
  const support::Outcome outcome = support::run(script);
  if (!outcome.ok()) throw std::runtime_error("the program cannot run without those packages");
  return support::trim(outcome.channel);
}

LibraryFolders find_or_fetch(const std::string& name) {
  const LibraryFolders toolkit{toolchain::toolkit_include_folder(),
                               toolchain::toolkit_library_folder()};
  // NVIDIA's own installers keep CUPTI apart.
  const auto extras =
      std::filesystem::canonical(toolchain::toolkit_program("nvcc")).parent_path().parent_path() /
      "extras" / "CUPTI";
  for (const auto& folders : {toolkit, LibraryFolders{extras / "include", extras / "lib64"}}) {
    if (exists(folders.include / (name + ".h")) && exists(folders.lib / ("lib" + name + ".so"))) {
      return folders;
    }
  }
  const std::filesystem::path fetched = fetch(name);
  return {fetched / "include", fetched / "lib"};
}

std::filesystem::path fetched_link(const std::string& name) {
  return build_folder() / "fetched" / name;
}

}  // namespace course::cli
