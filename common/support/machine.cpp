#include "support/machine.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/statvfs.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <fstream>
#include <future>
#include <mutex>
#include <shared_mutex>
#include <system_error>
#include <thread>

#include "support/descriptor.hpp"
#include "support/text.hpp"

namespace course::support {
namespace fs = std::filesystem;
namespace {

// What must be free for a result to count. Each is more than the largest build of a lesson takes.
constexpr std::size_t needed_disk_bytes = 32U << 20;
constexpr std::size_t needed_files = 256;
constexpr std::size_t needed_descriptors = 256;
constexpr int needed_processes = 32;
// Address space. Work that spoke of a shortage must have had all that our own limits allow it.
constexpr std::size_t needed_memory_bytes = std::size_t{1} << 30;
constexpr std::size_t ample_memory_bytes = std::size_t{4} << 30;

// A shell, and nvcc, exit with this plus the number of the signal that ended their child.
constexpr int signal_status = 128;

// As the C library, shells, make, GCC, nvcc and the simulator word them in the C locale.
constexpr std::array fault_words{"No space left",
                                 "quota exceeded",
                                 "Input/output error",
                                 "Read-only file system",
                                 "Too many open files",
                                 "Resource temporarily unavailable",
                                 "Cannot fork",
                                 "failed to map segment",
                                 "Cannot allocate memory",
                                 "out of memory",
                                 "memory exhausted",
                                 "Memory allocation failure",
                                 "bad_alloc",
                                 "more memory than this computer has",
                                 "Killed",
                                 "Terminated",
                                 "died due to signal",
                                 "terminated with signal"};

bool is_sent_from_outside(int signal) {
  constexpr std::array signals{SIGKILL, SIGTERM, SIGINT, SIGHUP, SIGXCPU};
  return std::ranges::count(signals, signal) > 0;
}

void require_no_disk_error(int error, const fs::path& folder) {
  if (error == 0) return;
  const std::string cause = std::generic_category().message(error);
  if (error != ENOSPC && error != EDQUOT) {
    throw MachineFault(
        fmt::format("cannot write a build's files in {} ({})", folder.string(), cause));
  }
  throw MachineFault(fmt::format(
      "the disk is full: grading needs {} free in {} ({}). Free some space and run the command "
      "again",
      byte_size(needed_disk_bytes), folder.string(), cause));
}

// A quota or a failing disk shows only when the room is taken. That is slow on some file systems,
// and could starve work that runs beside it.
int error_from_taking_room(const fs::path& folder) {
  std::string path = folder / "room-XXXXXX";
  const Descriptor file(mkostemp(path.data(), O_CLOEXEC));
  if (file.get() < 0) return errno;
  unlink(path.c_str());
  if (const int error = posix_fallocate(file.get(), 0, needed_disk_bytes)) return error;
  return fsync(file.get()) == 0 ? 0 : errno;
}

void require_limit(decltype(RLIMIT_FSIZE) resource, std::size_t needed, std::string_view flag) {
  rlimit limit{};
  if (getrlimit(resource, &limit) != 0 || limit.rlim_cur >= needed) return;
  throw MachineFault(
      fmt::format("`ulimit {}` is too low for grading. Raise it and run the command again", flag));
}

void require_memory(std::size_t bytes) {
  void* const pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (pages == MAP_FAILED) {
    throw MachineFault(fmt::format(
        "the machine is short of memory: grading cannot allocate {}. Raise `ulimit -v` and "
        "`ulimit -d`, or close other programs, and run the command again",
        byte_size(bytes)));
  }
  munmap(pages, bytes);
}

// A thread counts against the same limits as a process.
void require_processes() {
  std::vector<std::jthread> threads;
  std::promise<void> release;  // Its destructor lets the threads end.
  const std::shared_future<void> released = release.get_future();
  try {
    for (int i = 0; i < needed_processes; ++i)
      threads.emplace_back([released] { released.wait(); });
  } catch (const std::system_error&) {
    throw MachineFault(fmt::format(
        "the machine cannot start {} more processes. Raise `ulimit -u` or the container's limit, "
        "or close other programs, and run the command again",
        needed_processes));
  }
}

// How many processes the kernel has killed for want of memory, in a container or outside one.
long out_of_memory_kills() {
  std::ifstream counters("/proc/vmstat");
  std::string name;
  long count = 0;
  while (counters >> name >> count) {
    if (name == "oom_kill") return count;
  }
  return 0;
}

// First runs share the machine, and a second run has it alone. Whoever waits for the machine holds
// the turnstile, so that new first runs cannot keep a second run waiting.
template <typename Lock>
Lock take_machine(std::shared_mutex& machine, std::mutex& turnstile) {
  const std::scoped_lock waiting(turnstile);
  return Lock(machine);
}

}  // namespace

bool hints_at_machine_fault(std::string_view text) {
  return std::ranges::any_of(fault_words, [&](const char* words) { return contains(text, words); });
}

Suspicion suspicion_from_signal(const Outcome& outcome) {
  if (outcome.ending != Ending::signalled) return Suspicion::none;
  if (outcome.code == SIGKILL) return Suspicion::killed;
  return is_sent_from_outside(outcome.code) ? Suspicion::hinted : Suspicion::none;
}

Suspicion suspicion_from_tool(const Outcome& outcome) {
  const int child_signal = outcome.ending == Ending::exited ? outcome.code - signal_status : 0;
  if (child_signal == SIGKILL && contains(outcome.out, "Killed")) return Suspicion::killed;
  const bool hinted = is_sent_from_outside(child_signal) || hints_at_machine_fault(outcome.out);
  return std::max(suspicion_from_signal(outcome), hinted ? Suspicion::hinted : Suspicion::none);
}

bool has_room(const fs::path& folder) {
  struct statvfs disk{};
  if (statvfs(folder.c_str(), &disk) != 0) return true;  // A folder that is not made yet.
  // A file system that does not count its blocks or its files reports a total of 0.
  return (disk.f_blocks == 0 || disk.f_bavail * disk.f_frsize >= needed_disk_bytes) &&
         (disk.f_files == 0 || disk.f_favail >= needed_files);
}

void rule_out_machine_fault(std::string_view subject, const std::vector<fs::path>& folders,
                            const std::function<Trial()>& work) {
  static std::shared_mutex machine;
  static std::mutex turnstile;
  const auto probe_after = [&](const Trial& trial) {
    // Even after a success: a tool that ignores a failed write leaves half a file, and exits with
    // 0.
    for (const auto& folder : folders) require_no_disk_error(has_room(folder) ? 0 : ENOSPC, folder);
    if (!trial.failed && trial.suspicion == Suspicion::none) return;
    require_limit(RLIMIT_FSIZE, needed_disk_bytes, "-f");
    require_limit(RLIMIT_NOFILE, needed_descriptors, "-n");
    require_memory(trial.suspicion == Suspicion::none ? needed_memory_bytes : ample_memory_bytes);
    if (trial.suspicion == Suspicion::none) return;
    for (const auto& folder : folders) {
      require_no_disk_error(error_from_taking_room(folder), folder);
    }
    require_processes();
  };

  auto shared = take_machine<std::shared_lock<std::shared_mutex>>(machine, turnstile);
  const Trial first = work();
  shared.unlock();
  if (first.suspicion == Suspicion::none) return probe_after(first);

  const auto alone = take_machine<std::unique_lock<std::shared_mutex>>(machine, turnstile);
  probe_after(first);
  const long kills_before = out_of_memory_kills();
  const Trial second = work();
  probe_after(second);
  if (second.suspicion == Suspicion::killed ||
      (second.suspicion == Suspicion::hinted && out_of_memory_kills() > kills_before)) {
    throw MachineFault(fmt::format(
        "{} was killed from outside, and again when it was run once more. The usual cause is too "
        "little memory: close other programs, or give the container more, and run the command "
        "again",
        subject));
  }
}

}  // namespace course::support
