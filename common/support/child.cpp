#include "support/child.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <ctime>
#include <fstream>
#include <stdexcept>
#include <system_error>

namespace course::support {
namespace {

[[noreturn]] void throw_errno(const std::string& what) {
  throw std::system_error(errno, std::generic_category(), what);
}

struct Pipe {
  Descriptor read;
  Descriptor write;
};

// Both ends lie above the descriptors that the child rearranges.
Pipe make_pipe() {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) throw_errno("cannot make a pipe");
  const Pipe low{Descriptor(ends[0]), Descriptor(ends[1])};
  Pipe high{Descriptor(fcntl(ends[0], F_DUPFD_CLOEXEC, channel_descriptor + 1)),
            Descriptor(fcntl(ends[1], F_DUPFD_CLOEXEC, channel_descriptor + 1))};
  if (high.read.get() < 0 || high.write.get() < 0) throw_errno("cannot make a pipe");
  return high;
}

void close_descriptors_from(int first) {
#ifdef SYS_close_range
  if (syscall(SYS_close_range, first, ~0U, 0) == 0) return;
#endif
  for (int number = first; number < 4096; ++number) ::close(number);
}

std::vector<std::string> changed_environment(const Environment& changes) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string text = *entry;
    if (!changes.contains(text.substr(0, text.find('=')))) entries.push_back(text);
  }
  for (const auto& [name, value] : changes) {
    if (value) entries.push_back(name + "=" + *value);
  }
  return entries;
}

std::vector<char*> c_strings(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (auto& text : strings) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

void set_limit(int resource, rlim_t value) {
  const rlimit limit{value, value};
  setrlimit(static_cast<decltype(RLIMIT_CORE)>(resource), &limit);
}

void reap(pid_t pid) {
  while (waitpid(pid, nullptr, 0) < 0 && errno == EINTR) {
  }
}

std::size_t resident_bytes(pid_t pid) {
  std::ifstream statm("/proc/" + std::to_string(pid) + "/statm");
  std::size_t total_pages = 0;
  std::size_t resident_pages = 0;
  statm >> total_pages >> resident_pages;
  return resident_pages * static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
}

}  // namespace

Child::Child(const Process& process) {
  try {
    // Only the terminal's foreground group may read from it, so such a child stays in ours.
    if (process.streams != Streams::inherit || isatty(STDIN_FILENO) == 0) start_keeper();
    start(process);
  } catch (...) {
    stop();
    throw;
  }
}

Child::~Child() { stop(); }

void Child::stop() {
  signal(SIGKILL);
  if (pid_ > 0) reap(pid_);
  if (keeper_ > 0) reap(keeper_);
}

void Child::start_keeper() {
  Pipe lifeline = make_pipe();
  keeper_ = fork();
  if (keeper_ < 0) throw_errno("cannot start a process");
  if (keeper_ == 0) {
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, nullptr);
    if (setpgid(0, 0) != 0) _exit(1);
    dup2(lifeline.read.get(), STDIN_FILENO);
    close_descriptors_from(STDOUT_FILENO);
    char byte = 0;
    while (read(STDIN_FILENO, &byte, 1) > 0) {
    }
    kill(-getpid(), SIGKILL);
    _exit(0);
  }
  setpgid(keeper_, keeper_);
  lifeline_ = std::move(lifeline.write);
}

void Child::start(const Process& process) {
  std::vector<std::string> arguments = process.argv;
  const std::string& name = arguments.at(0);
  const auto program = name.find('/') == std::string::npos ? find_program(name) : name;
  if (!program) throw std::runtime_error("cannot find `" + name + "` on PATH");
  std::vector<std::string> environment = changed_environment(process.environment);
  const auto argv = c_strings(arguments);
  const auto envp = c_strings(environment);

  const bool captured = process.streams != Streams::inherit;
  Pipe out_pipe = captured ? make_pipe() : Pipe{};
  Pipe err_pipe = process.streams == Streams::capture ? make_pipe() : Pipe{};
  Pipe channel_pipe = process.with_channel ? make_pipe() : Pipe{};
  Pipe failure = make_pipe();
  const pid_t parent = getpid();

  pid_ = fork();
  if (pid_ < 0) throw_errno("cannot start " + name);
  if (pid_ == 0) {  // Other threads may hold locks: only async-signal-safe calls from here.
    if (keeper_ > 0) setpgid(0, keeper_);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent) _exit(127);
    if (captured) {
      dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
      dup2(out_pipe.write.get(), STDOUT_FILENO);
      dup2((process.streams == Streams::merge ? out_pipe : err_pipe).write.get(), STDERR_FILENO);
      set_limit(RLIMIT_CORE, 0);
    }
    if (!process.input.empty())
      dup2(open(process.input.c_str(), O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    if (process.with_channel) dup2(channel_pipe.write.get(), channel_descriptor);
    if (process.file_size_limit > 0) set_limit(RLIMIT_FSIZE, process.file_size_limit);
    if (process.folder.empty() || chdir(process.folder.c_str()) == 0) {
      execve(program->c_str(), argv.data(), envp.data());
    }
    const int error = errno;
    _exit(write(failure.write.get(), &error, sizeof error) < 0 ? 126 : 127);
  }

  failure.write.close();
  int error = 0;
  if (TEMP_FAILURE_RETRY(read(failure.read.get(), &error, sizeof error)) > 0) {
    throw std::system_error(error, std::generic_category(), "cannot start " + name);
  }
  out = std::move(out_pipe.read);
  err = std::move(err_pipe.read);
  channel = std::move(channel_pipe.read);
}

void Child::signal(int number) const {
  if (keeper_ > 0) kill(-keeper_, number);
  const bool outside_group = pid_ > 0 && getpgid(pid_) != keeper_;
  if (outside_group) kill(pid_, number);
}

std::optional<int> Child::poll_status() {
  int status = 0;
  // The simulator starts ptxas from a user's program. If that ignores SIGCHLD or reaps every child
  // itself, waitpid() fails once the child has ended, and its status is lost.
  if (waitpid(pid_, &status, WNOHANG) == 0) return std::nullopt;
  pid_ = 0;
  return status;
}

double Child::cpu_seconds() const {
  clockid_t clock = 0;
  timespec used{};
  if (clock_getcpuclockid(pid_, &clock) != 0 || clock_gettime(clock, &used) != 0) return 0;
  return static_cast<double>(used.tv_sec) + 1e-9 * static_cast<double>(used.tv_nsec);
}

std::size_t Child::own_memory() const { return resident_bytes(pid_); }

std::size_t Child::group_memory() const {
  std::size_t bytes = 0;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/proc", ignored)) {
    const auto pid = static_cast<pid_t>(std::strtol(entry.path().filename().c_str(), nullptr, 10));
    if (pid > 0 && pid != keeper_ && (pid == pid_ || getpgid(pid) == keeper_)) {
      bytes += resident_bytes(pid);
    }
  }
  return bytes;
}

}  // namespace course::support
