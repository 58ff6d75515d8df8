#include "cli/exercise/needs.hpp"

#include <array>
#include <map>
#include <mutex>

#include "cli/fetched.hpp"
#include "cli/places.hpp"
#include "grading/machine.hpp"
#include "grading/needs.hpp"
#include "support/text.hpp"

namespace course::cli {
namespace {

constexpr auto all_needs = std::to_array<Need>({
    {.name = "driver", .library = "cuda"},
    {.name = "nvrtc", .package = "nvrtc", .library = "nvrtc"},
    {.name = "pytorch", .package = "python pytorch-cpu"},
});

std::filesystem::path package_folder(const Need& need) {
  static std::mutex mutex;
  static std::map<std::string_view, std::filesystem::path> folders;
  const std::scoped_lock guard(mutex);
  if (!folders.contains(need.name)) {
    const std::vector<std::string> words = support::fields_of(need.package);
    folders[need.name] = fetch(words.front(), {words.begin() + 1, words.end()});
  }
  return folders[need.name];
}

}  // namespace

std::span<const Need> known_needs() { return all_needs; }

Provisions provide(const std::vector<Need>& needs) {
  Provisions provisions;
  auto& [compile_flags, link_flags, environment] = provisions;
  for (const Need& need : needs) {
    const std::string library = "-l" + std::string(need.library);
    if (need.package.empty()) {
      // A stand-in has the real library's soname, so on a GPU the loader finds the real one.
      const std::string stand_ins = grading::stand_in_folder(simulator_library());
      link_flags.insert(link_flags.end(), {"-L" + stand_ins, library});
      continue;
    }
    const std::string folder = package_folder(need);
    environment[grading::folder_variable(need.name)] = folder;
    if (need.library.empty()) continue;
    compile_flags.insert(compile_flags.end(), {"-isystem", folder + "/include"});
    link_flags.insert(link_flags.end(),
                      {"-L" + folder + "/lib", library, "-Xlinker", "-rpath=" + folder + "/lib"});
  }
  return provisions;
}

}  // namespace course::cli
