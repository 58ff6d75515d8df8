#include "binary/nvidia_tools.hpp"

#include "binary/bytes.hpp"
#include "binary/text.hpp"

#include <fmt/format.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <system_error>
#include <vector>

namespace course::binary {
namespace {

/// A file with no name, so that nothing is left behind however the program ends.
class MemoryFile {
 public:
  explicit MemoryFile(std::string_view bytes = {})
      : descriptor_(memfd_create("course", MFD_CLOEXEC)) {
    if (descriptor_ < 0 ||
        pwrite(descriptor_, bytes.data(), bytes.size(), 0) != std::ssize(bytes)) {
      const std::string reason = std::generic_category().message(errno);
      close(descriptor_);
      throw Error("cannot make a temporary file: " + reason);
    }
  }
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;
  ~MemoryFile() { close(descriptor_); }

  [[nodiscard]] int descriptor() const { return descriptor_; }
  [[nodiscard]] std::string contents() const {
    return std::string(map_file(fmt::format("/proc/self/fd/{}", descriptor_)).view);
  }

 private:
  int descriptor_;
};

/// The one from the toolkit that the course was built with, else whichever is on the PATH.
std::string toolkit_program(const std::string& name) {
  const std::string beside_nvcc = COURSE_TOOLKIT_BIN "/" + name;
  return access(beside_nvcc.c_str(), X_OK) == 0 ? beside_nvcc : name;
}

struct ToolOutput {
  bool ok = false;
  std::string out;
  std::string err;
};

/// Runs a tool of the toolkit with these options, on a file that holds `bytes`. The simulator
/// calls this inside a learner's program, which support::run would have to fork.
ToolOutput run_on_bytes(const std::string& tool, std::vector<std::string> words,
                        std::string_view bytes) {
  const MemoryFile input(bytes);
  const MemoryFile output;
  const MemoryFile errors;
  words.insert(words.begin(), toolkit_program(tool));
  words.emplace_back("/proc/self/fd/0");
  std::vector<char*> arguments(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i) arguments[i] = words[i].data();

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, input.descriptor(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output.descriptor(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, errors.descriptor(), STDERR_FILENO);
  pid_t child = 0;
  // An empty environment keeps a preloaded simulator out of the tool.
  const std::array<char*, 1> environment{};
  const int failure =
      posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environment.data());
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) {
    throw Error(fmt::format("cannot run {} ({}). It is part of the CUDA toolkit: try make doctor",
                            tool, std::generic_category().message(failure)));
  }

  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return {status == 0, output.contents(), errors.contents()};
}

}  // namespace

std::string disassemble(std::string_view cubin) {
  const ToolOutput listing =
      run_on_bytes("nvdisasm", {"--print-code", "--print-line-info-inline"}, cubin);
  if (!listing.ok) throw Error(fmt::format("nvdisasm failed: {}", trim(listing.err)));
  return listing.out;
}

std::optional<std::string> mistake_in_ptx(std::string_view ptx, const std::string& gpu) {
  const ToolOutput verdict =
      run_on_bytes("ptxas", {"-O0", "--disable-warnings", "-arch=" + gpu, "-o", "/dev/null"}, ptx);
  // A complaint with no line is about the command: a GPU that this ptxas does not know, say.
  const std::size_t start = verdict.err.find("line ");
  if (verdict.ok || start == std::string::npos) return std::nullopt;
  std::string mistake = verdict.err.substr(start, verdict.err.find('\n', start) - start);
  if (mistake.find("Unsupported .version") != std::string::npos) return std::nullopt;
  return mistake;
}

}  // namespace course::binary
