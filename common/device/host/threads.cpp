#include "device/host/threads.hpp"

#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <string>
#include <utility>

namespace course::device {
namespace {

/// Locks, condition variables, semaphores and joins all wait in the futex call, whose fourth
/// argument is the time limit.
bool waits_for_another_thread(const std::filesystem::path& task) {
  FILE* const file = std::fopen((task / "syscall").c_str(), "re");
  if (file == nullptr) return false;
  long number = 0;
  unsigned long time_limit = 0;
  const bool is_in_call = std::fscanf(file, "%ld %*x %*x %*x %lx", &number, &time_limit) == 2;
  std::fclose(file);
  return is_in_call && number == SYS_futex && time_limit == 0;
}

/// Linux lists a thread for a moment after it has been joined. The ninth field of `stat` holds the
/// kernel's flags for it, and the second is its name, in parentheses.
bool has_ended(const std::filesystem::path& task) {
  constexpr unsigned exiting = 4;
  std::string fields;
  std::getline(std::ifstream(task / "stat"), fields, '\0');
  unsigned flags = exiting;
  std::sscanf(fields.c_str() + (fields.rfind(')') + 1), " %*c %*d %*d %*d %*d %*d %u", &flags);
  return (flags & exiting) != 0;
}

}  // namespace

void ignore_stop_requests() {
  sigset_t stop_requests;
  sigemptyset(&stop_requests);
  sigaddset(&stop_requests, SIGTERM);
  sigaddset(&stop_requests, SIGINT);
  pthread_sigmask(SIG_BLOCK, &stop_requests, nullptr);
}

bool HostThreads::set_passive(bool passive) {
  thread_local bool is_passive = false;
  if (std::exchange(is_passive, passive) == passive) return passive;
  const std::lock_guard lock(mutex_);
  if (passive) {
    passive_.insert(gettid());
  } else {
    passive_.erase(gettid());
  }
  return !passive;
}

HostThreads::Others HostThreads::others() const {
  const std::lock_guard lock(mutex_);
  std::error_code error;
  Others others = Others::none;
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task", error)) {
    const int id = std::stoi(task.path().filename());
    if (id == gettid() || passive_.contains(id)) continue;
    if (waits_for_another_thread(task)) {
      others = Others::blocked;
    } else if (!has_ended(task)) {
      return Others::active;
    }
  }
  return error ? Others::active : others;
}

}  // namespace course::device
