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

void add_library(const Need& need, Provisions& provisions) {
  std::vector<std::string>& link_flags = provisions.link_flags;
  if (need.package.empty()) {
    // A stand-in has the real library's soname, so on a GPU the loader finds the real one.
    link_flags.push_back("-L" + grading::stand_in_folder(simulator_library()).string());
  } else {
    const auto [include, lib] = find_or_fetch(std::string(need.package));
    provisions.compile_flags.push_back("-I" + include.string());
    link_flags.insert(link_flags.end(),
                      {"-L" + lib.string(), "-Xlinker", "-rpath=" + lib.string()});
  }
  link_flags.push_back("-l" + std::string(need.library));
}

void add_environment(const Need& need, Provisions& provisions) {
  const std::vector<std::string> words = support::fields_of(need.package);
  provisions.environment[grading::folder_variable(need.name)] =
      fetch(words.front(), {words.begin() + 1, words.end()});
}

}  // namespace

std::span<const Need> known_needs() { return all_needs; }

Provisions provide(const std::vector<Need>& needs) {
  static std::mutex mutex;
  static std::map<std::string, Provisions> provided;
  std::string names;
  for (const Need& need : needs) names.append(need.name) += ' ';
  const std::scoped_lock guard(mutex);
  if (const auto found = provided.find(names); found != provided.end()) return found->second;

  Provisions provisions;
  for (const Need& need : needs) {
    (need.library.empty() ? add_environment : add_library)(need, provisions);
  }
  return provided[names] = provisions;
}

}  // namespace course::cli
