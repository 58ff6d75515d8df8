// The answer is linked with --wrap=exit and the like, so its calls of them come here.
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <csetjmp>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <exception>

#include "grading/check.hpp"
#include "grading/session.hpp"

namespace course::grading {
namespace {

constexpr int abort_status = 134;  // What a shell shows for SIGABRT

// exit() is declared not to throw, so the way back is a jump. Like exit(), it runs no destructor.
thread_local std::jmp_buf* way_back = nullptr;
thread_local int given_status = 0;

void leave_attempt(int status) {
  given_status = status;
  if (way_back != nullptr) std::longjmp(*way_back, 1);
}

class CapturedOutput {
 public:
  CapturedOutput() { redirect(file_, file_); }
  CapturedOutput(const CapturedOutput&) = delete;
  CapturedOutput& operator=(const CapturedOutput&) = delete;
  ~CapturedOutput() {
    redirect(out_, err_);
    for (const int descriptor : {file_, out_, err_}) close(descriptor);
  }

  [[nodiscard]] std::string text() const {
    std::fflush(nullptr);
    std::string all;
    std::array<char, 4096> piece{};
    ssize_t count = 0;
    while ((count = pread(file_, piece.data(), piece.size(), std::ssize(all))) > 0) {
      all.append(piece.data(), static_cast<std::size_t>(count));
    }
    return all;
  }

 private:
  static void redirect(int out, int err) {
    std::fflush(nullptr);
    dup2(out, STDOUT_FILENO);
    dup2(err, STDERR_FILENO);
  }

  int file_ = memfd_create("printed", 0);
  int out_ = dup(STDOUT_FILENO);
  int err_ = dup(STDERR_FILENO);
};

bool returns(const std::function<void()>& code) {
  std::jmp_buf here;
  way_back = &here;
  if (setjmp(here) != 0) return false;
  try {
    code();
    return true;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
  } catch (...) {
    std::fputs("It threw an exception.\n", stderr);
  }
  given_status = abort_status;
  return false;
}

}  // namespace

Attempt attempt(const std::function<void()>& code) {
  const CapturedOutput output;
  std::jmp_buf* const outer = way_back;
  const bool returned = returns(code);
  way_back = outer;
  return {returned, returned ? 0 : given_status, output.text()};
}

extern "C" {

[[noreturn]] void __wrap_exit(int status) {
  leave_attempt(status);
  std::exit(status);
}

[[noreturn]] void __wrap__Exit(int status) { __wrap_exit(status); }
[[noreturn]] void __wrap_quick_exit(int status) { __wrap_exit(status); }

[[noreturn]] void __wrap_abort() {
  leave_attempt(abort_status);
  std::fflush(nullptr);
  std::abort();
}

[[noreturn]] void __wrap___assert_fail(const char* condition, const char* file, unsigned line,
                                       const char* /*function*/) {
  std::fprintf(stderr, "%s:%u: assertion `%s` failed\n", file, line, condition);
  __wrap_abort();
}

// `course` takes SIGKILL for a fault of the machine, so it must hear when the answer sends it.
int __wrap_kill(pid_t process, int signal) {
  if (signal == SIGKILL && (process == 0 || process == getpid())) {
    session::end_with(protocol::Kind::failure, "Your code killed its own process with SIGKILL.");
  }
  return static_cast<int>(syscall(SYS_kill, process, signal));
}

int __wrap_raise(int signal) {
  return signal == SIGKILL ? __wrap_kill(0, signal) : pthread_kill(pthread_self(), signal);
}

}  // extern "C"

}  // namespace course::grading
