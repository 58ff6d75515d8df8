#include "toolchain/cache.hpp"

#include <fmt/format.h>

#include <stdexcept>

#include "support/cache.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "toolchain/locate.hpp"
#include "toolchain/tools.hpp"

namespace course::toolchain {
namespace fs = std::filesystem;
namespace {

std::string version_of(const fs::path& compiler) {
  const support::Process process = tool({compiler, "--version"}, {});
  const support::Outcome outcome = run_compiler(process);
  if (outcome.ok()) return outcome.out;
  throw std::runtime_error(fmt::format("`{} --version` {}:\n{}", compiler.string(),
                                       support::describe_ending(process, outcome),
                                       support::first_lines(outcome.out)));
}

// Each part has its size before it, so that two different recipes never read the same.
std::string key_of(const Recipe& recipe) {
  std::string key = fmt::format("\n{} {}", recipe.other_inputs.size(), recipe.other_inputs);
  for (const auto& word : recipe.argv) key += fmt::format("\n{} {}", word.size(), word);
  for (const auto& [name, text] : recipe.files) {
    key += fmt::format("\n{} {}\n{}", name, text.size(), text);
  }
  return key;
}

}  // namespace

const std::string& compiler_versions() {
  static const std::string versions =
      version_of(toolkit_program("nvcc")) + version_of(host_compiler());
  return versions;
}

fs::path Cache::entry(const Recipe& recipe,
                      const std::function<bool(const fs::path&)>& build) const {
  return support::cache_entry(folder, versions + key_of(recipe), [&](const fs::path& fresh) {
    support::write_files(fresh, recipe.files);
    return build(fresh);
  });
}

}  // namespace course::toolchain
