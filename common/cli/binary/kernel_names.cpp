#include "cli/binary/kernel_names.hpp"

#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <system_error>

#include "binary/names.hpp"

namespace course::cli {
namespace {

// The longest names of real template libraries are some tens of kilobytes, and take a millisecond.
constexpr std::size_t longest_name = std::size_t{256} << 10;
constexpr itimerval time_for_one_name{.it_value = {.tv_usec = 200'000}};

// The demangler cannot be interrupted, so a child process tries the symbols first. The timer's
// signal ends that process, and the count that it has reached stays behind in shared memory.
std::size_t count_harmless(const std::set<std::string>& symbols) {
  void* const shared =
      mmap(nullptr, sizeof(std::size_t), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  const pid_t child = shared == MAP_FAILED ? -1 : fork();
  if (child < 0) throw std::system_error(errno, std::generic_category(), "cannot start a process");
  volatile auto& count = *static_cast<std::size_t*>(shared);
  if (child == 0) {
    std::signal(SIGVTALRM, SIG_DFL);
    for (const std::string& symbol : symbols) {
      setitimer(ITIMER_VIRTUAL, &time_for_one_name, nullptr);
      if (binary::demangle(symbol).size() > longest_name) break;
      count = count + 1;
    }
    _exit(0);
  }
  waitpid(child, nullptr, 0);
  const std::size_t harmless = count;
  munmap(shared, sizeof(std::size_t));
  return harmless;
}

}  // namespace

std::map<std::string, std::string> demangle_within_limits(const std::set<std::string>& symbols) {
  const std::size_t harmless = count_harmless(symbols);
  std::map<std::string, std::string> names;
  for (const std::string& symbol : symbols) {
    names.emplace(symbol, names.size() < harmless ? binary::demangle(symbol) : symbol);
  }
  return names;
}

}  // namespace course::cli
