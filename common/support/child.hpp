/// @file
/// A started child process, and the descriptors that lead to it. Used by process.cpp.
#pragma once

#include <sys/types.h>

#include "support/descriptor.hpp"
#include "support/process.hpp"

namespace course::support {

/// The child runs in a process group of its own, led by a keeper process. The keeper waits on a
/// pipe from us and kills the group when that closes, which the kernel does even after SIGKILL.
class Child {
 public:
  explicit Child(const Process& process);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  /// Signals the child and its descendants.
  void signal(int number) const;
  /// The status from waitpid(), once the child has ended.
  std::optional<int> poll_status();
  [[nodiscard]] double cpu_seconds() const;
  /// Cheap.
  [[nodiscard]] std::size_t own_memory() const;
  /// Reads all of /proc.
  [[nodiscard]] std::size_t group_memory() const;

  Descriptor out;
  Descriptor err;
  Descriptor channel;

 private:
  void start_keeper();
  void start(const Process& process);
  void stop();

  Descriptor lifeline_;
  pid_t keeper_ = 0;
  pid_t pid_ = 0;
};

}  // namespace course::support
