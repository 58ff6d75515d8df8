#include "device/code/ptxas.hpp"

#include "support/scan.hpp"
#include "support/text.hpp"
#include "toolchain/tools.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

namespace course::device {
namespace {

/// Those of the options that the program was built with which change registers or frames.
std::vector<std::string> options_that_matter(std::string_view recorded) {
  constexpr std::string_view switches[] = {
      "g", "device-debug", "dont-merge-basicblocks", "return-at-end", "c", "compile-only"};
  constexpr std::string_view with_value[] = {"maxrregcount", "O", "opt-level", "fmad"};
  std::vector<std::string> kept;
  bool is_value = false;
  for (const std::string& word : support::fields_of(recorded)) {
    const std::size_t dashes = std::min(word.find_first_not_of('-'), word.size());
    const std::string_view option = std::string_view(word).substr(dashes);
    const std::string_view name = support::before_any(option, "=0123456789");
    const bool has_value = std::ranges::count(with_value, name) != 0;
    if (is_value || has_value || std::ranges::count(switches, option) != 0) kept.push_back(word);
    is_value = has_value && name == option;
  }
  return kept;
}

/// What `ptxas -v` prints, or nothing if it fails.
std::string ptxas_statistics(const std::vector<std::string>& options, const std::string& ptx) {
  const support::Outcome outcome = toolchain::run_on_bytes("ptxas", options, ptx);
  return outcome.ok() ? outcome.out + outcome.err : std::string();
}

/// The number that comes before `unit` in a line such as "Used 24 registers, 8 bytes smem".
std::optional<int> figure_before(std::string_view line, std::string_view unit) {
  const std::size_t end = line.find(unit);
  if (end == line.npos || end == 0) return std::nullopt;
  std::string_view figure = line.substr(line.rfind(' ', end - 1) + 1);
  return support::take_number(figure);
}

/// ptxas may have compiled other kernels too.
void read_statistics(std::string_view printed, std::string_view symbol, CompiledKernel& kernel) {
  std::string function;
  for (const std::string_view line : support::split_views(printed, '\n')) {
    if (const auto name = support::after(line, "Function properties for "); !name.empty())
      function = support::trim_view(name);
    if (const auto bytes = figure_before(line, " bytes stack frame"))
      kernel.frames[function] = *bytes;
    if (function != symbol) continue;
    if (const auto count = figure_before(line, " registers")) kernel.registers = *count;
    if (const auto bytes = figure_before(line, " bytes cumulative stack size"))
      kernel.stack_bytes = *bytes;
  }
}

}  // namespace

std::string cubin_with_ptx_lines(const binary::PtxText& ptx,
                                 const binary::Architecture& architecture,
                                 std::vector<std::string> options) {
  std::ranges::copy(options_that_matter(ptx.ptxas_options), std::back_inserter(options));
  options.insert(options.end(), {"-lineinfo", "--disable-warnings",
                                 "-arch=" + architecture.sm_name(), "-o", "/proc/self/fd/1"});
  support::Outcome outcome = toolchain::run_on_bytes("ptxas", options, ptx.text);
  if (!outcome.ok()) throw std::runtime_error(outcome.err);
  return std::move(outcome.out);
}

std::optional<CompiledKernel> Ptxas::compile(const std::vector<binary::PtxText>& module,
                                             const std::string& kernel,
                                             const binary::Architecture& architecture) {
  CompiledKernel compiled;
  const bool needs_linking = module.size() > 1;
  for (std::size_t index = 0; index < module.size(); ++index) {
    const auto& [text, recorded_options] = module[index];
    std::vector<std::string> options = options_that_matter(recorded_options);
    const bool is_debug = std::ranges::any_of(options, [](const std::string& option) {
      return option == "-g" || option == "--device-debug";
    });
    options.insert(options.end(), {"-v", "--disable-warnings", "-arch=" + architecture.sm_name(),
                                   "-o", "/dev/null"});
    // In a debug build ptxas compiles every kernel, whichever is named. One run then serves all.
    if (needs_linking || !is_debug)
      options.push_back(needs_linking ? "--compile-only" : "--entry=" + kernel);
    const auto [printed, is_new] = printed_.try_emplace({index, options});
    try {
      if (is_new) printed->second = ptxas_statistics(options, text);
    } catch (const std::runtime_error&) {
      return std::nullopt;
    }
    if (printed->second.empty()) return std::nullopt;
    read_statistics(printed->second, kernel, compiled);
  }
  if (needs_linking) compiled.registers = compiled.stack_bytes = 0;
  compiled.stack_bytes = std::max(compiled.stack_bytes, compiled.frames[kernel]);
  return compiled;
}

}  // namespace course::device
