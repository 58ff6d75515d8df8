#include "binary/nvidia_tools.hpp"

#include "binary/error.hpp"
#include "support/text.hpp"
#include "toolchain/tools.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

namespace course::binary {
namespace {

support::Outcome run_nvidia_tool(const std::string& name, const std::vector<std::string>& options,
                                 std::string_view bytes) {
  try {
    return toolchain::run_on_bytes(name, options, bytes);
  } catch (const std::runtime_error& error) {
    throw Error(fmt::format("cannot run {} ({}). It is part of the CUDA toolkit: try make doctor",
                            name, error.what()));
  }
}

}  // namespace

std::string disassemble(std::string_view cubin) {
  const support::Outcome listing =
      run_nvidia_tool("nvdisasm", {"--print-code", "--print-line-info-inline"}, cubin);
  if (!listing.ok()) throw Error(fmt::format("nvdisasm failed: {}", support::trim(listing.err)));
  return listing.out;
}

std::optional<std::string> mistake_in_ptx(std::string_view ptx, const std::string& gpu) {
  const support::Outcome verdict = run_nvidia_tool(
      "ptxas", {"-O0", "--disable-warnings", "-arch=" + gpu, "-o", "/dev/null"}, ptx);
  // A complaint with no line is about the command: a GPU that this ptxas does not know, say.
  const std::size_t start = std::min(verdict.err.find("line "), verdict.err.find("Unresolved "));
  if (verdict.ok() || start == std::string::npos) return std::nullopt;
  std::string mistake = verdict.err.substr(start, verdict.err.find('\n', start) - start);
  if (mistake.find("Unsupported .version") != std::string::npos) return std::nullopt;
  return mistake;
}

}  // namespace course::binary
