/// \file
/// Lets system calls use watched memory.
///
/// A system call that is given a protected page does not fault: it fails with EFAULT, or stops
/// short. So a filter traps each call that is given an address in memory that may be watched, and
/// the handler makes the call with those pages held open. What the call has read or written then
/// counts as touched by the host.
#pragma once

#include "device/host/page_watch.hpp"

#include <vector>

namespace course::device {

/// Call this before `watch` first protects any of `memory`. False if there is no room for another
/// range, and then that memory must not be protected.
bool guard_system_calls_on(AddressRange memory, PageWatch& watch);

/// Whether an address is in such memory. It takes no lock.
bool is_guarded(const void* pointer);

/// Holds the buffers of one system call open for as long as it lives.
class OpenBuffers {
 public:
  explicit OpenBuffers(const SystemCall& call);
  ~OpenBuffers();
  OpenBuffers(const OpenBuffers&) = delete;
  OpenBuffers& operator=(const OpenBuffers&) = delete;

  /// Takes what the call returned, which says how much of its data it used, and returns it.
  long note_result(long result) { return result_ = result; }

 private:
  struct Buffer {
    AddressRange bytes;
    std::size_t data_before = SIZE_MAX;  ///< Its place in the call's data, unless it is no part
  };

  void open_object(const void* object);
  void open_data(const void* data, std::size_t bytes);
  void open_parts(const void* parts, std::size_t count);
  void open_message(const void* message);
  void open(Buffer buffer);

  std::vector<Buffer> buffers_;
  std::size_t data_bytes_ = 0;
  bool fills_ = false, returns_bytes_ = true;
  long result_ = 0;
};

/// Makes a call with its buffers held open. A failure gives the negative of its errno.
long make_system_call(const SystemCall& call);

}  // namespace course::device
