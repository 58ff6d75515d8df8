/// \file
/// Which arguments of Linux's system calls point to the caller's memory.
#pragma once

#include <cstdint>
#include <span>

namespace course::device {

struct SystemCallShape {
  /// Where the data is that the call moves in bulk.
  enum class Data : std::uint8_t {
    none,
    buffer,    ///< An address, and its length in the next argument
    parts,     ///< An array of iovec, and its length in the next argument
    message,   ///< A msghdr
    messages,  ///< An array of mmsghdr, and its length in the next argument
  };

  long number = 0;
  unsigned pointers = 0;  ///< Bit n is set if argument n is an address
  Data data = Data::none;
  unsigned data_argument = 0;
  bool fills = false;  ///< It writes that data, where other calls read it
};

/// It leaves out the calls that a signal handler cannot make on a thread's behalf: those that start
/// a thread or a program, or change the signal mask.
std::span<const SystemCallShape> system_call_shapes();

}  // namespace course::device
